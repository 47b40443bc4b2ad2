#pragma once

#include <functional>
#include <map>
#include <set>

#include "ddsweep/analysis/claims.hpp"

namespace ddsweep {

/// A positive number for each seed. Dividing keeps the seeds that both sides have.
struct BySeed {
  /// Notes a seed that has no number to give, and says whether this is one.
  bool leaves_out(const Record& record);
  void add(const BySeed& other);
  [[nodiscard]] BySeed only(const std::function<bool(Index)>& keeps) const;

  friend BySeed operator/(const BySeed& top, const BySeed& bottom);

  std::map<Index, double> logs;
  std::set<Index> failed;
  std::map<Index, std::string> caveats;
};

/// Seed by seed, over the seeds that both have.
BySeed geometric_mean(const BySeed& first, const BySeed& second);

Evidence weigh(std::string statistic, const BySeed& ratios, bool predicted_above, double bound = 1);

}  // namespace ddsweep
