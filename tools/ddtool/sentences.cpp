#include "sentences.hpp"

#include <cmath>

#include <fmt/format.h>

#include "ddsweep/analysis/statistics.hpp"
#include "labels.hpp"

namespace ddsweep {
namespace {

std::string place_text(const Findings& found, double place) {
  return fmt::format("{} {:.7g}", found.axis, place);
}

std::string peak_text(const Findings& found) {
  const std::string line = fmt::format("{} ({})", found.metric, found.statistic);
  if (found.points < 3) return "too few widths, sample counts or epochs to find a peak";
  if (std::isnan(found.peak.along)) {
    return fmt::format("{} has no peak from {} to {:.7g}", line, place_text(found, found.first),
                       found.last);
  }
  return fmt::format("{} peaks at {}, at {}", line, place_text(found, found.peak.along),
                     value_label(found.peak_height));
}

std::string threshold_text(const Findings& found) {
  const auto [nominal, place, is_reached, is_by_error] = found.threshold;
  if (is_by_error) {
    return fmt::format("the threshold is at {}, where the training error first vanishes",
                       place_text(found, place));
  }
  const std::string count =
      fmt::format("as many parameters as targets at {}", place_text(found, nominal));
  if (std::isnan(place)) return "the model interpolates in every cell, though it has only " + count;
  if (place < found.first || place > found.last) {
    return fmt::format("the grid misses the threshold, which is at {}", place_text(found, place));
  }
  if (!is_reached && !std::isnan(found.interpolation.along)) {
    return "the model interpolates only far from where it has " + count;
  }
  if (!is_reached) {
    return "the model never interpolates, so it has no threshold, though it has " + count;
  }
  if (place == nominal) {
    return fmt::format("the threshold is at {}, with as many parameters as targets",
                       place_text(found, place));
  }
  return fmt::format("the threshold is at {}, where the model interpolates, though it has {}",
                     place_text(found, place), count);
}

std::string training_text(const Findings& found) {
  const auto clause = [&](const Findings::Place& place, const char* holds, const char* never) {
    if (std::isnan(place.along)) return std::string(never);
    return fmt::format("{} {} {}", holds, found.rises_in_capacity ? "from" : "up to",
                       place_text(found, place.along));
  };
  std::vector<std::string> parts;
  if (found.has_training_loss) {
    parts.push_back(clause(found.interpolation, "interpolates", "never interpolates"));
  }
  if (found.has_training_error) {
    parts.push_back(
        clause(found.zero_error, "has no training error", "always has training errors"));
  }
  return "the median seed " + join(parts, ", and ");
}

}  // namespace

std::string evidence_text(const Evidence& evidence) {
  const std::string interval = std::isnan(evidence.low)
                                   ? "no interval"
                                   : fmt::format("95% interval {} to {}", value_label(evidence.low),
                                                 value_label(evidence.high));
  const std::string value =
      evidence.seeds == 0
          ? "no value"
          : fmt::format("{} ({}, {})", value_label(evidence.estimate),
                        statistic_text("geometric mean", evidence.seeds, evidence.seeds), interval);
  return fmt::format(
      "{}: {}; predicted {} {:.3g}{}{}", evidence.statistic, value,
      evidence.predicted_above ? "above" : "below", evidence.bound,
      evidence.is_aside ? fmt::format(", which is {}", verdict_name(evidence.verdict)) : "",
      evidence.left_out.empty() ? "" : "; seeds left out: " + evidence.left_out);
}

std::vector<std::string> findings_text(const Findings& found) {
  std::vector<std::string> lines{peak_text(found)};
  if (!std::isnan(found.threshold.is_by_error ? found.threshold.place : found.threshold.nominal)) {
    lines.push_back(threshold_text(found));
  }
  if (found.has_training_loss || found.has_training_error) lines.push_back(training_text(found));
  Index failed = 0;
  for (const auto& [reason, tally] : found.troubles.failures) failed += tally.count;
  if (failed > 0) {
    const std::string lost =
        fmt::format(", which leaves {} without a value", counted(found.lost_points, "point"));
    lines.push_back(fmt::format("{} of this curve failed{}; a diverged seed counts as the worst",
                                counted(failed, "cell"), found.lost_points > 0 ? lost : ""));
  }
  for (const auto& [reason, tally] : found.troubles.caveats) {
    lines.push_back(fmt::format("in {} of this curve, {}", counted(tally.count, "cell"), reason));
  }
  if (!std::isnan(found.norm_correlation)) {
    const double past = found.norm_correlation_past_threshold;
    lines.push_back(fmt::format(
        "rank correlation of weight norm with test loss: {:.2f} over all cells{}",
        found.norm_correlation,
        std::isnan(past)
            ? ""
            : fmt::format(", {:.2f} with at least as many parameters as targets", past)));
  }
  return lines;
}

std::string subject_text(const Settings& job) {
  for (const char* key : {"model.command", "model.function"}) {
    if (job.contains(key)) return fmt::format("{}, {}", job.at(*kKind), job.at(key));
  }
  return job.at(*kKind) + (job.contains(*kSource) ? " on " + job.at(*kSource) : "");
}

std::vector<std::string> trouble_lines(const Troubles& troubles, const Header& header,
                                       const Path& file) {
  const Job& job = header.job;
  constexpr std::size_t kReasonsShown = 20;
  std::vector<std::string> lines;
  for (const auto& [reason, tally] : troubles.failures) {
    if (lines.size() == kReasonsShown) {
      lines.push_back(fmt::format("`ddtool export` has the other {} reasons",
                                  troubles.failures.size() - kReasonsShown));
      break;
    }
    lines.push_back(fmt::format("{} failed: {}\n  first: {}", counted(tally.count, "cell"), reason,
                                cell_text(tally.first, job)));
    const Path log = log_beside(folder_of_cell(file, header.data_checksum, tally.first));
    if (!file.empty() && exists(log)) lines.back() += "\n  output: " + log.string();
  }
  for (const auto& [reason, tally] : troubles.caveats) {
    lines.push_back(fmt::format("in {}, {}\n  first: {}", counted(tally.count, "cell"), reason,
                                cell_text(tally.first, job)));
  }
  return lines;
}

}  // namespace ddsweep
