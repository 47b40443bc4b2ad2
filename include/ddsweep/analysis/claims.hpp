// The predictions of Sa-Couto et al. as checks. Each is one or more ratios, taken within each seed
// at widths that the grid fixes before any result is seen. docs/ddtool.md lists them.
#pragma once

#include <string>
#include <vector>

#include "ddsweep/analysis/frame.hpp"

namespace ddsweep {

enum class Verdict : std::uint8_t { kSupported, kContradicted, kInconclusive, kNotTested };

std::string_view verdict_name(Verdict verdict);

/// A ratio's geometric mean over seeds, against the bound that the prediction sets.
struct Evidence {
  std::string statistic;
  bool predicted_above = false;
  double bound = 1;
  double estimate = kNotMeasured;
  double low = kNotMeasured;  ///< the 95% interval; NaN with one seed
  double high = kNotMeasured;
  Index seeds = 0;
  Verdict verdict = Verdict::kInconclusive;
};

struct Claim {
  std::string id;
  std::string prediction;
  Verdict verdict = Verdict::kNotTested;
  std::string source{};  ///< the results and the cells that were used
  std::vector<Evidence> evidence{};
  std::string advice{};  ///< what would test it, or settle it
};

/// Resolved cells that differ only in the axes of [sweep], under the names of their files.
struct Experiment {
  std::string name;
  Frame frame;
};

/// One for each combination of the other axes, in a frame of one model and data set.
std::vector<Experiment> split_experiments(const std::string& name, Frame frame);

/// Each prediction, once for each experiment that tests it, or once as not tested.
std::vector<Claim> check_claims(std::span<const Experiment> experiments);

/// Descriptions of one experiment's least regularised curve. NaN where there is nothing to find.
struct Findings {
  std::string source;
  double threshold = kNotMeasured;
  double peak_width = kNotMeasured;
  double peak_test_mse = kNotMeasured;
  double zero_error_width = kNotMeasured;     ///< the least with no training example misclassified
  double interpolation_width = kNotMeasured;  ///< the least with a vanishing training loss
  /// Of weight norm and test loss, by rank, over all cells.
  double norm_correlation = kNotMeasured;
  double norm_correlation_past_threshold = kNotMeasured;
};

Findings find_features(const Experiment& experiment);

}  // namespace ddsweep
