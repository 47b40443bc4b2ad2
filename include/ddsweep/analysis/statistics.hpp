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

/// Over the seeds that have the metric. One that diverged has an infinite loss, error and norm, so
/// that the survivors cannot stand for it.
Statistics summarise(Point point, Name metric);

/// What figures draw and findings describe: the median and quartiles, or the mean and its standard
/// error.
struct Band {
  double centre;
  double low;
  double high;
  Index seeds;
};

Band band_of(Point point, Name metric, bool mean);

/// "median of 3 to 5 seeds", or "one seed".
std::string statistic_text(std::string_view statistic, Index least_seeds, Index most_seeds);

/// Half the width of Student's 95% interval for the mean.
double margin_of_mean(const Statistics& summary);

/// The least-squares slope of y on x.
double slope(std::span<const double> x, std::span<const double> y);

/// Spearman's correlation, with ties at their mean rank.
double rank_correlation(std::span<const double> x, std::span<const double> y);

}  // namespace ddsweep
