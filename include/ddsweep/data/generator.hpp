#pragma once

#include <string>
#include <vector>

#include "ddsweep/job/cell.hpp"

namespace ddsweep {

/// The recipe of `data.source = gaussian`.
struct Generator {
  Index dimension = 100;
  double noise = 0.5;
  double spectrum = 0;
  double signal = 0;
  std::string teacher = "linear";
  Index teacher_width = 0;
  bool has_sign_labels = false;

  /// With the values that a cell has.
  [[nodiscard]] Generator at(const Cell& cell) const;

  /// Of each input. Their mean is 1.
  [[nodiscard]] std::vector<double> variances() const;
  /// What each input adds to the variance of a linear teacher's signal. Their sum is 1.
  [[nodiscard]] std::vector<double> signal_shares() const;

  bool operator==(const Generator&) const = default;
  void serialize(auto& archive) {
    archive(dimension, noise, spectrum, signal, teacher, teacher_width, has_sign_labels);
  }
};

}  // namespace ddsweep
