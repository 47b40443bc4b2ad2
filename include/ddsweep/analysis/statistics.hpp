#pragma once

#include <span>
#include <vector>

#include "ddsweep/analysis/frame.hpp"

namespace ddsweep {

/// With pandas' conventions: the deviation divides by count - 1, and quartiles interpolate. What
/// there are too few values for is NaN.
struct Statistics {
  Index count = 0;
  double mean = kNotMeasured;
  double deviation = kNotMeasured;
  double median = kNotMeasured;
  double lower_quartile = kNotMeasured;
  double upper_quartile = kNotMeasured;
};

Statistics summarise(std::vector<double> values);

/// Over the seeds that have the metric.
Statistics summarise(Point point, Name metric);

/// Half the width of Student's 95% interval for the mean.
double margin_of_mean(const Statistics& summary);

/// The least-squares slope of y on x.
double slope(std::span<const double> x, std::span<const double> y);

/// Spearman's correlation, with ties at their mean rank.
double rank_correlation(std::span<const double> x, std::span<const double> y);

}  // namespace ddsweep
