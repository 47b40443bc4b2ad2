#pragma once

#include "ddsweep/analysis/claims.hpp"
#include "ddsweep/analysis/completion.hpp"
#include "ddsweep/analysis/thresholds.hpp"

namespace ddsweep {

/// A description of one least regularised curve. NaN where there is nothing to find.
struct Findings {
  /// A point of the curve.
  struct Place {
    double along = kNotMeasured;
    double width = kNotMeasured;
  };

  std::string source;
  std::string axis{};
  std::string metric{};     ///< in words
  std::string statistic{};  ///< the one that the figure draws
  Index points = 0;
  double first = kNotMeasured;  ///< the ends of the curve
  double last = kNotMeasured;
  bool rises_in_capacity = true;
  Threshold threshold{};
  Place peak{};
  double peak_height = kNotMeasured;
  Place interpolation{};  ///< the one with least capacity that interpolates
  Place zero_error{};     ///< and that with no training example misclassified
  bool has_training_loss = false;
  bool has_training_error = false;
  Troubles troubles{};    ///< of its cells
  Index lost_points = 0;  ///< where failures leave the statistic no value
  /// Of weight norm and test loss, by rank, over all cells of the experiment.
  double norm_correlation = kNotMeasured;
  double norm_correlation_past_threshold = kNotMeasured;
};

/// Along each of width, samples and epoch that varies.
std::vector<Findings> find_features(const Experiment& experiment);

}  // namespace ddsweep
