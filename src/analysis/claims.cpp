#include "ddsweep/analysis/claims.hpp"

#include <algorithm>
#include <array>

#include "analysis/curve.hpp"
#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

constexpr bool kAbove = true;
constexpr bool kBelow = false;
constexpr double kSmallPenalty = 1e-3;
constexpr double kLargePenalty = 1;
constexpr double kSmallRadius = 10;
constexpr double kLargeRadius = 100;

struct Outcome {
  Curve cells;
  std::vector<Evidence> evidence;
};

/// `others` are all the experiments, for the one claim that compares two.
using Check = Outcome (*)(const Curve& slice, std::span<const Experiment> others);

void need(bool condition, const char* advice) {
  if (!condition) throw NotTested(advice);
}

Evidence compare(const Curve& curve, double top, double bottom, bool predicted_above) {
  return weigh(fmt::format("test loss at width {} over that at {}", top, bottom),
               curve.at(top) / curve.at(bottom), predicted_above);
}

Curve small_penalty(const Curve& slice) {
  need(slice.values(paper::kPenalty).front() <= kSmallPenalty,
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

Outcome double_descent(const Curve& slice, std::span<const Experiment> /*others*/) {
  const Curve curve = small_radius(small_penalty(slice));
  return {curve,
          {compare(curve, curve.at_threshold(), curve.below(), kAbove),
           compare(curve, curve.beyond(), curve.at_threshold(), kBelow)}};
}

Outcome no_descent_far_out(const Curve& slice, std::span<const Experiment> /*others*/) {
  constexpr double kZeroLoss = 1e-4;
  const Curve all = small_penalty(slice);
  const std::vector<double> radii = all.values(paper::kRadius);
  need(radii.back() >= kLargeRadius, "add a radius of 100 or more, such as 1000");
  need(radii.size() > 1, "add radius = 0, to compare the training loss with");
  const Curve far = all.where(paper::kRadius, radii.back());
  const double width = far.beyond();
  return {far,
          {compare(far, width, far.at_threshold(), kAbove),
           weigh(fmt::format("training loss + {} at width {} over that with radius {}", kZeroLoss,
                             width, radii.front()),
                 far.at(width, kTrainMse, kZeroLoss) /
                     all.at_least_value(paper::kRadius).at(width, kTrainMse, kZeroLoss),
                 kBelow, 2)}};
}

Outcome penalty_flattens_peak(const Curve& slice, std::span<const Experiment> /*others*/) {
  const Curve all = small_radius(slice);
  const double largest = all.values(paper::kPenalty).back();
  need(largest >= kLargePenalty, "add a penalty of 1 or more, such as 100");
  const Curve free = small_penalty(all);
  const Curve held = all.where(paper::kPenalty, largest);
  const double top = held.at_threshold();
  const auto is_higher = [&](double width) {
    return compare(held, width, held.below(), kAbove).estimate > 1;
  };
  // A loss that rises through the threshold and goes on rising has no peak there either.
  const double bottom = is_higher(top) && is_higher(held.beyond()) ? held.beyond() : held.below();
  return {held,
          {compare(held, top, bottom, kBelow),
           weigh(fmt::format("that ratio over the same with penalty {}",
                             free.any_cell()[paper::kPenalty].number()),
                 (held.at(top) / held.at(bottom)) / (free.at(top) / free.at(bottom)), kBelow)}};
}

Outcome norm_falls(const Curve& slice, std::span<const Experiment> /*others*/) {
  const Curve curve = small_radius(small_penalty(slice));
  return {curve,
          {weigh(fmt::format("factor on the weight norm as the width doubles, from {} on",
                             curve.threshold()),
                 curve.per_doubling(kWeightNorm, curve.threshold()), kBelow)}};
}

Outcome no_descent_under_reuse(const Curve& slice, std::span<const Experiment> /*others*/) {
  const Curve curve = always_reusing(slice);
  return {curve, {compare(curve, curve.beyond(), curve.at_threshold(), kAbove)}};
}

Outcome drop_follows_switch(const Curve& slice, std::span<const Experiment> /*others*/) {
  std::vector<Evidence> evidence;
  for (const double point : slice.values(paper::kSwitchPoint)) {
    const Curve curve = slice.where(paper::kSwitchPoint, point);
    const std::vector<double> widths = curve.values(kWidth);
    const auto at_switch = std::ranges::lower_bound(widths, point);
    const auto at_threshold = std::ranges::lower_bound(widths, curve.threshold());
    // The first network is never grown, so a switch at the second changes nothing that was.
    if (at_switch - widths.begin() < 2 || at_switch == widths.end() ||
        at_threshold == widths.begin() || at_threshold == widths.end() ||
        at_switch == at_threshold) {
      continue;
    }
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
  return {curve,
          {weigh("factor on the test loss as the width doubles", curve.per_doubling(kTestMse, 1),
                 kBelow),
           compare(curve, curve.beyond(), curve.at_threshold(), kBelow)}};
}

// Halfway, on a log scale, between the chain's loss and that of a scratch network with the usual
// epochs. Whatever moves one of them past this point explains most of the gap.
BySeed midpoint(const Curve& slice, double width) {
  need(slice.any_cell()[paper::kScratchEpochs].is("cumulative"),
       "run with network.scratch_epochs = cumulative and switch_point = 0, never");
  return geometric_mean(
      std::array{always_reusing(slice).at(width),
                 slice.where(paper::kSwitchPoint, 0).at(width, paper::kShortTestMse)});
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
    if (!frame.has_axis_named(*paper::kSwitchPoint)) return std::nullopt;
    return always_reusing(Curve(frame)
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
  const char* kind;
  Check check;
};

constexpr std::array<Prediction, 9> kClaims{{
    {"double_descent",
     "With an anchor near the origin, test loss peaks at the threshold and falls again.", "ridge",
     double_descent},
    {"large_radius",
     "With an anchor far from the origin there is no second descent, though training loss is as "
     "low.",
     "ridge", no_descent_far_out},
    {"large_penalty", "The peak vanishes as the penalty grows.", "ridge", penalty_flattens_peak},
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

Claim judge(const Prediction& prediction, const Experiment& experiment,
            std::span<const Experiment> all) {
  const Outcome outcome = prediction.check(main_slice(experiment.frame), all);
  Claim claim{prediction.id, prediction.text, Verdict::kSupported,
              fmt::format("{}: {}", experiment.name, outcome.cells.fixed_text()), outcome.evidence};
  const auto any = [&](Verdict verdict) {
    return std::ranges::count(claim.evidence, verdict, &Evidence::verdict) > 0;
  };
  if (any(Verdict::kContradicted)) {
    claim.verdict = Verdict::kContradicted;
  } else if (any(Verdict::kInconclusive)) {
    claim.verdict = Verdict::kInconclusive;
    claim.advice = "add seeds, which narrow the interval";
  }
  return claim;
}

}  // namespace

std::string_view verdict_name(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"supported", "contradicted", "inconclusive",
                                                   "not tested by this grid"};
  return kNames[static_cast<std::size_t>(verdict)];
}

std::vector<Claim> check_claims(std::span<const Experiment> experiments) {
  std::vector<Claim> claims;
  for (const Prediction& prediction : kClaims) {
    const std::size_t before = claims.size();
    std::string advice = fmt::format("run a job with model.kind = {}", prediction.kind);
    for (const Experiment& experiment : experiments) {
      if (experiment.frame.headers[0].job.schema->kind != prediction.kind) continue;
      try {
        claims.push_back(judge(prediction, experiment, experiments));
      } catch (const NotTested& lack) {
        advice = lack.what();
      }
    }
    if (claims.size() == before) {
      claims.push_back({.id = prediction.id, .prediction = prediction.text, .advice = advice});
    }
  }
  return claims;
}

}  // namespace ddsweep
