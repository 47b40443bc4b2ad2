#include "ddsweep/analysis/claims.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "analysis/peak.hpp"
#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

constexpr bool kAbove = true;
constexpr bool kBelow = false;
constexpr double kLargePenalty = 1;
constexpr double kSmallRadius = 10;
constexpr double kLargeRadius = 100;

struct Outcome {
  Curve cells;
  std::vector<Evidence> evidence;
  const char* prediction = nullptr;  // if it is not the usual one
};

/// `others` are all the experiments, for the one claim that compares two.
using Check = Outcome (*)(const Curve& slice, std::span<const Experiment> others);

void need(bool condition, const char* advice) {
  if (!condition) throw NotTested(advice);
}

Evidence compare(const Curve& curve, double top, double bottom, bool predicted_above) {
  return weigh(fmt::format("{} at {} over that at {}", metric_words(curve.metric()),
                           curve.place_text(top), bottom),
               curve.at(top) / curve.at(bottom), predicted_above);
}

Curve small_penalty(const Curve& slice) {
  need(slice.values(paper::kPenalty).front() <= paper::kSmallPenalty,
       "add a penalty of at most 0.001, such as 1e-8");
  return slice.at_least_value(paper::kPenalty);
}

Curve small_radius(const Curve& slice) {
  need(slice.values(paper::kRadius).front() <= kSmallRadius, "add radius = 0");
  return slice.at_least_value(paper::kRadius);
}

Curve always_reusing(const Curve& slice) {
  const double last = slice.values(paper::kSwitchPoint).back();
  need(last > slice.values(kWidth).back(), "add switch_point = never");
  return slice.where(paper::kSwitchPoint, last);
}

std::vector<Evidence> peak_at_threshold(const Curve& curve) {
  const double threshold = curve.reached_threshold();
  const double top = curve.near(threshold);
  return {compare(curve, top, curve.below(threshold), kAbove),
          compare(curve, curve.beyond(threshold), top, kBelow)};
}

// No count of parameters says where a trained model peaks, least of all along its epochs.
Outcome double_descent(const Curve& slice, std::span<const Experiment> /*others*/) {
  if (slice.any_cell()[paper::kPenalty].is_used()) {
    const Curve curve = small_radius(small_penalty(slice)).least_regularised();
    return {curve, peak_at_threshold(curve)};
  }
  const Curve curve = slice.least_regularised();
  need(curve.metric() == kTestMse || curve.metric() == kTestError ||
           curve.metric() == kTestCrossEntropy,
       "have the model report test_mse or test_error");
  const std::optional<Peak> peak = find_peak(curve);
  need(peak.has_value(), "the curve has no peak to test");
  return {curve, weigh_peak(curve, *peak), "The curve rises to a peak and falls again."};
}

Outcome no_descent_far_out(const Curve& slice, std::span<const Experiment> /*others*/) {
  const Curve all = small_penalty(slice);
  const double radius = all.values(paper::kRadius).back();
  need(radius >= kLargeRadius, "add a radius of 100 or more, such as 1000");
  const Curve far = all.where(paper::kRadius, radius);
  const double threshold = far.reached_threshold();
  const double end = far.beyond(threshold);
  const double scale = loss_scale(far.frame(), far.points());
  BySeed shares = far.at(end, kTrainMse, 1e-30 * scale);
  for (auto& [seed, log] : shares.logs) log -= std::log(scale);
  return {far,
          {compare(far, end, far.near(threshold), kAbove),
           weigh(fmt::format("training loss at {} over the targets' variance", far.place_text(end)),
                 shares, kBelow, kFittedShare)}};
}

Outcome penalty_flattens_peak(const Curve& slice, std::span<const Experiment> /*others*/) {
  const Curve all = small_radius(slice);
  const double largest = all.values(paper::kPenalty).back();
  need(largest >= kLargePenalty, "add a penalty of 1 or more, such as 100");
  const Curve free = small_penalty(all);
  const Curve held = all.where(paper::kPenalty, largest);
  const double threshold = free.reached_threshold();
  const double top = held.near(threshold);
  double bottom = held.below(threshold);
  const auto is_higher = [&](double place) {
    return compare(held, place, bottom, kAbove).estimate > 1;
  };
  // A loss that rises through the threshold and goes on rising has no peak there either.
  if (is_higher(top) && is_higher(held.beyond(threshold))) bottom = held.beyond(threshold);
  return {held,
          {compare(held, top, bottom, kBelow),
           weigh(fmt::format("that ratio over the same with penalty {}",
                             free.any_cell()[paper::kPenalty].number()),
                 (held.at(top) / held.at(bottom)) / (free.at(top) / free.at(bottom)), kBelow)}};
}

// Twice the features give the same function with each weight halved, which is a norm of 1/√2.
Outcome norm_falls(const Curve& slice, std::span<const Experiment> /*others*/) {
  const Curve curve = small_radius(small_penalty(slice));
  const double threshold = curve.reached_threshold();
  const BySeed factors = curve.per_doubling(kWeightNorm, threshold, 1e-300);
  Evidence beyond_scale =
      weigh("the same, against the 1/√2 that unscaled features give by themselves", factors, kBelow,
            1 / std::numbers::sqrt2);
  beyond_scale.is_aside = true;
  return {
      curve,
      {weigh(fmt::format("factor on the weight norm as the width doubles, from {} on", threshold),
             factors, kBelow),
       beyond_scale}};
}

Outcome no_descent_under_reuse(const Curve& slice, std::span<const Experiment> /*others*/) {
  const Curve curve = always_reusing(slice);
  const double threshold = curve.reached_threshold();
  return {curve, {compare(curve, curve.beyond(threshold), curve.near(threshold), kAbove)}};
}

Outcome drop_follows_switch(const Curve& slice, std::span<const Experiment> /*others*/) {
  std::vector<Evidence> evidence;
  for (const double point : slice.values(paper::kSwitchPoint)) {
    const Curve curve = slice.where(paper::kSwitchPoint, point);
    const std::vector<double> widths = curve.values(kWidth);
    const auto at_switch = std::ranges::lower_bound(widths, point);
    const Threshold threshold = curve.threshold();
    const auto at_threshold = std::ranges::lower_bound(
        widths, threshold.is_by_error ? threshold.place : threshold.nominal);
    // The first network is never grown, so a switch at the second changes nothing that was.
    if (at_switch - widths.begin() < 2 || at_switch == widths.end() ||
        at_threshold == widths.begin() || at_threshold == widths.end() ||
        at_switch == at_threshold) {
      continue;
    }
    static_cast<void>(curve.reached_threshold());
    const auto step = [&](auto width) { return curve.at(width[0]) / curve.at(width[-1]); };
    evidence.push_back(compare(curve, at_switch[0], at_switch[-1], kBelow));
    evidence.back().statistic += fmt::format(", across switch point {}", point);
    evidence.push_back(weigh(fmt::format("that ratio over the one across the threshold, {} to {}",
                                         at_threshold[-1], at_threshold[0]),
                             step(at_switch) / step(at_threshold), kBelow));
  }
  need(!evidence.empty(),
       "add a switch point away from the threshold, with widths on both sides of each");
  return {slice, evidence};
}

Outcome wider_is_better(const Curve& slice, std::span<const Experiment> /*others*/) {
  const Cell& cell = slice.any_cell();
  need(cell[paper::kPatience].number() > 0 && cell[paper::kInitScale].number() < 1,
       "run with network.patience above 0 and network.init_scale below 1");
  const Curve curve = slice.where(paper::kSwitchPoint, 0);
  // Stopping early is meant to keep it from interpolating, so the count only marks a middle width.
  const double middle = curve.threshold().nominal;
  return {curve,
          {weigh(fmt::format("factor on the {} as the width doubles", metric_words(curve.metric())),
                 curve.per_doubling(curve.metric(), 1, curve.floor()), kBelow),
           compare(curve, curve.beyond(middle), curve.near(middle), kBelow)}};
}

// Halfway, on a log scale, between the chain's loss and that of a scratch network with the usual
// epochs. Whatever moves one of them past this point explains most of the gap.
BySeed midpoint(const Curve& slice, double width) {
  need(slice.any_cell()[paper::kScratchEpochs].is("cumulative"),
       "run with network.scratch_epochs = cumulative and switch_point = 0, never");
  return geometric_mean(always_reusing(slice).at(width),
                        slice.where(paper::kSwitchPoint, 0)
                            .at(width, Name("short_" + *slice.metric()), slice.floor()));
}

Outcome length_explains_reuse(const Curve& slice, std::span<const Experiment> /*others*/) {
  const double width = slice.values(kWidth).back();
  const BySeed middle = midpoint(slice, width);
  return {slice,
          {weigh(fmt::format("test loss of the long scratch run at width {} over the geometric "
                             "mean of the chain's and the short run's",
                             width),
                 slice.where(paper::kSwitchPoint, 0).at(width) / middle, kAbove)}};
}

// The frame's unbroken chain on the examples of `usual`, if it has one.
std::optional<Curve> chain_like(const Curve& usual, const Frame& frame) {
  try {
    if (frame.records.empty() || !frame.has_axis_named(*paper::kSwitchPoint)) return std::nullopt;
    return always_reusing(Curve(frame, kWidth)
                              .where(kSamples, real(usual.any_cell().samples()))
                              .where(kLabelNoise, usual.any_cell().label_noise()));
  } catch (const NotTested&) {
    return std::nullopt;
  }
}

Outcome scale_explains_reuse(const Curve& slice, std::span<const Experiment> others) {
  const double width = slice.values(kWidth).back();
  const BySeed middle = midpoint(slice, width);
  const Curve usual = always_reusing(slice);
  const auto apart_from_growth = [](const Curve& chain) {
    return std::pair(
        chain.any_cell().without(std::array{kWidth, kSeed, paper::kSwitchPoint, paper::kGrowthScale,
                                            paper::kScratchEpochs}),
        chain.values(kWidth));
  };
  for (const Experiment& other : others) {
    if (other.frame.headers[0].data_checksum != slice.frame().headers[0].data_checksum) continue;
    const std::optional<Curve> chain = chain_like(usual, other.frame);
    if (!chain || apart_from_growth(*chain) != apart_from_growth(usual)) continue;
    const Curve& gentle = *chain;
    const double scale = gentle.any_cell()[paper::kGrowthScale].number();
    if (scale >= usual.any_cell()[paper::kGrowthScale].number()) continue;
    return {slice,
            {weigh(fmt::format("test loss of the chain with growth_scale {} at width {} over the "
                               "geometric mean of the usual chain's and the short scratch run's",
                               scale, width),
                   gentle.at(width) / middle, kBelow)}};
  }
  throw NotTested("add the same chain with a smaller network.growth_scale");
}

struct Prediction {
  const char* id;
  const char* text;
  std::string_view kind;  // empty for any
  Check check;
  bool needs_widths = true;
};

constexpr std::array<Prediction, 9> kClaims{{
    {"double_descent",
     "With an anchor near the origin, test loss peaks at the threshold and falls again.", "",
     double_descent, false},
    {"large_radius",
     "With an anchor far from the origin there is no second descent, though training loss is as "
     "low.",
     "ridge", no_descent_far_out, false},
    {"large_penalty", "The peak vanishes as the penalty grows.", "ridge", penalty_flattens_peak,
     false},
    {"norm_falls", "Past the threshold, the weight norm falls with width.", "ridge", norm_falls},
    {"continued_reuse", "Under continued weight reuse there is no second descent.", "network",
     no_descent_under_reuse},
    {"switch_point", "Test loss drops where reuse is switched off, not at the threshold.",
     "network", drop_follows_switch},
    {"early_stopping", "With small initial weights and early stopping, wider is better.", "network",
     wider_is_better},
    {"training_length",
     "Reuse harms because it trains for longer: a scratch network trained as long is most of the "
     "way to as bad.",
     "network", length_explains_reuse},
    {"growth_scale",
     "The rival explanation, not the paper's: reuse harms through the size of the added weights.",
     "network", scale_explains_reuse},
}};

Claim judge(const Prediction& prediction, const Curve& slice, const std::string& name,
            std::span<const Experiment> all) {
  need(!prediction.needs_widths || slice.along() == kWidth, "add more widths");
  const Outcome outcome = prediction.check(slice, all);
  Claim claim{prediction.id, outcome.prediction != nullptr ? outcome.prediction : prediction.text,
              Verdict::kSupported, outcome.cells.source_text(name), outcome.evidence};
  const auto first_with = [&](Verdict verdict) {
    return std::ranges::find_if(claim.evidence, [&](const Evidence& evidence) {
      return !evidence.is_aside && evidence.verdict == verdict;
    });
  };
  if (first_with(Verdict::kContradicted) != claim.evidence.end()) {
    claim.verdict = Verdict::kContradicted;
  } else if (const auto open = first_with(Verdict::kInconclusive); open != claim.evidence.end()) {
    claim.verdict = Verdict::kInconclusive;
    claim.advice = open->doubt;
  }
  return claim;
}

}  // namespace

std::string_view verdict_name(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"supported", "contradicted", "inconclusive",
                                                   "not tested by this grid"};
  return kNames[static_cast<std::size_t>(verdict)];
}

std::string metric_words(Name main_metric) {
  if (main_metric == kTestCrossEntropy) return "test cross-entropy";
  return main_metric == kTestMse ? "test loss" : replace_all(*main_metric, "_", " ");
}

std::vector<Claim> check_claims(std::span<const Experiment> own, std::span<const Experiment> all) {
  std::vector<std::pair<const Experiment*, Curve>> slices;
  for (const Experiment& experiment : own) {
    for (const Curve& slice : main_slices(experiment)) slices.emplace_back(&experiment, slice);
  }
  std::vector<Claim> claims;
  for (const Prediction& prediction : kClaims) {
    const std::size_t before = claims.size();
    std::string advice;
    for (const auto& [experiment, slice] : slices) {
      if (!prediction.kind.empty() &&
          slice.frame().headers[0].job.schema->kind != prediction.kind) {
        continue;
      }
      try {
        claims.push_back(judge(prediction, slice, experiment->name, all));
      } catch (const NotTested& lack) {
        if (advice.empty()) advice = lack.what();
      }
    }
    if (claims.size() > before) continue;
    if (advice.empty()) {
      advice = slices.empty() ? "no cell has been computed yet"
                              : fmt::format("run a job with model.kind = {}", prediction.kind);
    }
    claims.push_back({.id = prediction.id, .prediction = prediction.text, .advice = advice});
  }
  return claims;
}

}  // namespace ddsweep
