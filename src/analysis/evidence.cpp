#include "analysis/evidence.hpp"

#include <cmath>

#include <fmt/format.h>

#include "ddsweep/analysis/statistics.hpp"

namespace ddsweep {
namespace {

BySeed combined(const BySeed& first, double first_power, const BySeed& second,
                double second_power) {
  BySeed both = first;
  both.add(second);
  both.logs.clear();
  for (const auto& [seed, log] : first.logs) {
    if (!second.logs.contains(seed)) continue;
    both.logs[seed] = first_power * log + second_power * second.logs.at(seed);
  }
  return both;
}

std::string left_out_text(const BySeed& ratios) {
  std::vector<std::string> parts;
  if (!ratios.failed.empty()) parts.push_back(fmt::format("{} failed", ratios.failed.size()));
  if (!ratios.caveats.empty()) {
    parts.push_back(fmt::format("in {} {}", ratios.caveats.size(), ratios.caveats.begin()->second));
  }
  return join(parts);
}

}  // namespace

bool BySeed::leaves_out(const Record& record) {
  if (record.failed()) failed.insert(record.cell.seed());
  if (record.has_caveat()) caveats[record.cell.seed()] = record.details->reason;
  return !record.measured() || record.has_caveat();
}

BySeed BySeed::only(const std::function<bool(Index)>& keeps) const {
  BySeed kept = *this;
  std::erase_if(kept.logs, [&](const auto& entry) { return !keeps(entry.first); });
  std::erase_if(kept.failed, std::not_fn(keeps));
  std::erase_if(kept.caveats, [&](const auto& entry) { return !keeps(entry.first); });
  return kept;
}

void BySeed::add(const BySeed& other) {
  logs.insert(other.logs.begin(), other.logs.end());
  failed.insert(other.failed.begin(), other.failed.end());
  caveats.insert(other.caveats.begin(), other.caveats.end());
}

BySeed operator/(const BySeed& top, const BySeed& bottom) { return combined(top, 1, bottom, -1); }

BySeed geometric_mean(const BySeed& first, const BySeed& second) {
  return combined(first, 0.5, second, 0.5);
}

Evidence weigh(std::string statistic, const BySeed& ratios, bool predicted_above, double bound) {
  constexpr double kLeastEffect = 1.01;  // seeds that agree on 1.0001 have shown nothing
  constexpr Index kSeedsForEachLost = 10;
  std::vector<double> logs;
  for (const auto& [seed, log] : ratios.logs) logs.push_back(log);
  const Statistics summary = summarise(logs);
  const double margin = margin_of_mean(summary);
  Evidence evidence{.statistic = std::move(statistic),
                    .predicted_above = predicted_above,
                    .bound = bound,
                    .estimate = std::exp(summary.mean),
                    .low = std::exp(summary.mean - margin),
                    .high = std::exp(summary.mean + margin),
                    .seeds = summary.count,
                    .failed = std::ssize(ratios.failed),
                    .left_out = left_out_text(ratios)};
  const bool is_above = evidence.low > bound * kLeastEffect;
  if (kSeedsForEachLost * (evidence.failed + std::ssize(ratios.caveats)) > summary.count) {
    evidence.doubt = "too many seeds are left out for the others to speak for them";
  } else if (is_above || evidence.high < bound / kLeastEffect) {
    evidence.verdict = is_above == predicted_above ? Verdict::kSupported : Verdict::kContradicted;
  } else if (evidence.high / evidence.low < kLeastEffect * kLeastEffect) {
    evidence.doubt = "the two sides are within 1% of each other, or are both near zero";
  } else {
    evidence.doubt = "add seeds, which narrow the interval";
  }
  return evidence;
}

}  // namespace ddsweep
