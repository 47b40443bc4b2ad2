// The predictions of Sa-Couto et al. as checks. Each is one or more ratios, taken within each seed
// at places that its own test loss has no say in. docs/ddtool.md lists them.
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
  Index failed = 0;        ///< further seeds
  std::string left_out{};  ///< those, and the seeds with a caveat, in words
  Verdict verdict = Verdict::kInconclusive;
  std::string doubt{};    ///< why it is inconclusive
  bool is_aside = false;  ///< reported, but no part of the claim's verdict
};

struct Claim {
  std::string id;
  std::string prediction;
  Verdict verdict = Verdict::kNotTested;
  std::string source{};  ///< the results and the cells that were used
  std::vector<Evidence> evidence{};
  std::string advice{};  ///< what would test it, or settle it
};

/// Cells that differ only in the axes of [sweep] and those that move with them, under the names of
/// their files.
struct Experiment {
  std::string name;
  Frame frame;
  std::optional<Frame> history{};  ///< the same cells' snapshots, if `frame` does not have them
};

/// One for each combination of the other axes, in a frame of one model and data set.
std::vector<Experiment> split_experiments(const std::string& name, Frame frame);

/// Each prediction, once for each of the `own` experiments and axes that test it, or once as not
/// tested. One prediction compares them with others among `all`.
std::vector<Claim> check_claims(std::span<const Experiment> own, std::span<const Experiment> all);

/// "test loss" for test_mse.
std::string metric_words(Name main_metric);

}  // namespace ddsweep
