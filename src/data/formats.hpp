// One reader for each kind of source.
#pragma once

#include <optional>
#include <string>

#include "data/reading.hpp"
#include "ddsweep/core/random.hpp"

namespace ddsweep {

/// A text file's content, with "\n" line ends, under the name that messages use.
struct TextFile {
  std::string name;
  std::string text;
};

TextFile read_text_file(const Path& path);

/// `what` is such as "a Parquet file".
[[noreturn]] void refuse_format(const Path& path, std::string_view what);

Reading read_tables(const TextFile& train, const std::optional<TextFile>& test,
                    const DataSettings& settings);

bool is_libsvm(std::string_view text);
/// Without the labels, and with `count` columns from the index `first`.
Table libsvm_inputs(std::string_view text, Index first, Index count);
Reading read_libsvm(const TextFile& train, const std::optional<TextFile>& test,
                    const DataSettings& settings);

/// Whether `path` is a folder, or a .npy, .npz, IDX or HDF5 file.
bool holds_arrays(const Path& path);
Reading read_arrays(const Path& path, const DataSettings& settings);

/// Gives a reading the labels in the files that data.label and data.test_label name.
void read_label_files(const DataSettings& settings, Reading& reading);

Dataset make_mnist1d(DataSettings settings);

Dataset make_gaussian(const DataSettings& settings);
Dataset generate(const Generator& generator, Index test_samples);

/// Examples of the Gaussian teacher; a larger count starts with the same ones.
Examples gaussian_examples(const Generator& generator, Index seed, Purpose purpose, Index count);

}  // namespace ddsweep
