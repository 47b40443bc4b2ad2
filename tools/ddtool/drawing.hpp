#pragma once

#include <string>

#include "figure.hpp"

namespace ddsweep {

enum class PictureFormat : std::uint8_t { kSvg, kPng, kPdf };

/// A script, data included, that draws the figure at its printed size. It writes to `output` or, if
/// that is empty, to standard output.
std::string gnuplot_script(const Figure& figure, PictureFormat format, const std::string& output);

/// The figure in Braille dots, `columns` characters wide.
std::string terminal_drawing(const Figure& figure, int columns, bool colour);

}  // namespace ddsweep
