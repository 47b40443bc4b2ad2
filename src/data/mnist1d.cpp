// MNIST-1D: ten short shapes, each stretched, shifted and set in noise. The recipe and the
// templates are from Greydanus and Kobak, "Scaling down deep learning with MNIST-1D" (ICML 2024;
// Apache-2.0).
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "data/formats.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/random.hpp"

namespace ddsweep {
namespace {

using Signal = std::vector<double>;

constexpr std::array<std::array<double, 12>, 10> kTemplates{{
    {0, 0.23694, 0.35541, 0.41464, 0.47388, 0.47388, 0.47388, 0.47388, 0.41464, 0.35541, 0.23694,
     0},
    {0, -0.36986, -0.36986, -0.29589, -0.22192, -0.14795, -0.07397, 0, 0.07397, 0.14795, 0, 0},
    {0, 0.15936, 0.23905, 0.23905, 0.15936, 0.03984, -0.03984, -0.15936, -0.23905, -0.23905,
     -0.15936, 0},
    {0, 0.26726, 0.40089, 0.40089, 0.26726, 0, 0, 0.26726, 0.40089, 0.40089, 0.26726, 0},
    {0, -0.10600, -0.21200, -0.31800, -0.42400, -0.42400, 0, 0, 0, 0, 0, 0},
    {0, -0.24771, -0.24771, -0.24771, -0.24771, 0, 0.12386, 0.18578, 0.18578, 0.12386, -0.06193, 0},
    {0, -0.23694, -0.35541, -0.41464, -0.47388, -0.47388, -0.47388, -0.47388, -0.41464, -0.35541,
     -0.23694, 0},
    {0, 0.36986, 0.36986, 0.29589, 0.22192, 0.14795, 0.07397, 0, -0.07397, -0.14795, 0, 0},
    {0, -0.26726, -0.40089, -0.40089, -0.26726, 0, 0, -0.26726, -0.40089, -0.40089, -0.26726, 0},
    {0, -0.28583, -0.42875, -0.42875, -0.28583, 0, 0, 0, 0, -0.08575, -0.20008, 0},
}};
constexpr Index kPoolSignals = 20'000;
constexpr Index kTestSignals = 12'000;
constexpr Index kFinePoints = 72;
constexpr Index kPoints = 40;

// Linear, and with both ends kept.
Signal resampled(const Signal& signal, Index points) {
  Signal result(points);
  const Index last = std::ssize(signal) - 1;
  for (Index i = 0; i < points; ++i) {
    const double place = real(i * last) / real(points - 1);
    const Index left = std::min(static_cast<Index>(place), last - 1);
    result[i] = std::lerp(signal[left], signal[left + 1], place - real(left));
  }
  return result;
}

// White noise through a Gaussian filter of deviation 2, which is reflected at the ends.
Signal smooth_noise(Random& random) {
  constexpr Index kReach = 8;
  static const Signal filter = [] {
    Signal weights;
    for (Index i = -kReach; i <= kReach; ++i) weights.push_back(std::exp(-real(i * i) / 8));
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    return weights;
  }();
  Signal white(kFinePoints + 2 * kReach);
  std::generate_n(white.begin() + kReach, kFinePoints, [&] { return random.normal(); });
  std::reverse_copy(white.begin() + kReach, white.begin() + 2 * kReach, white.begin());
  std::reverse_copy(white.end() - 2 * kReach, white.end() - kReach, white.end() - kReach);
  Signal smooth(kFinePoints);
  for (Index i = 0; i < kFinePoints; ++i) {
    smooth[i] = std::inner_product(filter.begin(), filter.end(), white.begin() + i, 0.0);
  }
  return smooth;
}

Signal signal_of(Index label, Random random) {
  Signal signal(kTemplates[label].begin(), kTemplates[label].end());
  // This sets the shape's own zeros apart from the padding, which alone gets the smooth noise.
  for (double& value : signal) value += 1e-8;
  signal.resize(signal.size() + 36 + random.below(25));
  signal = resampled(signal, kFinePoints);
  std::ranges::rotate(signal, signal.end() - random.below(48));

  const double height = 1 + 0.4 * (random.uniform() - 0.5);
  const double slope = 0.75 * (random.uniform() - 0.5);
  const Signal background = smooth_noise(random);
  for (Index i = 0; i < kFinePoints; ++i) {
    signal[i] = signal[i] == 0 ? 0.25 * background[i] : height * signal[i];
    signal[i] += 0.02 * random.normal() - slope * (real(i) / real(kFinePoints - 1) - 0.5);
  }
  return resampled(signal, kPoints);
}

// The classes take turns, so that any first part is balanced.
Labelled signals(Index first, Index count) {
  Labelled set{{count, kPoints}, {count, 1}};
  for (Index row = first; row < first + count; ++row) {
    const Index label = row % std::ssize(kTemplates);
    const Signal signal = signal_of(label, Random(0, Purpose::kMnist1d, row));
    set.inputs.reals.insert(set.inputs.reals.end(), signal.begin(), signal.end());
    set.labels.reals.push_back(real(label));
  }
  return set;
}

// By one mean and one deviation. The values are then rounded, since the last bits of exp, log and
// cos differ between machines, and the checksum must not.
void standardise_together(Signal& pool, Signal& test) {
  constexpr double kGrain = 0x1p-14;
  const double count = real(std::ssize(pool));
  const double mean = std::accumulate(pool.begin(), pool.end(), 0.0) / count;
  const double squares = std::inner_product(pool.begin(), pool.end(), pool.begin(), 0.0) / count;
  const double deviation = std::sqrt(squares - mean * mean);
  for (Signal* values : {&pool, &test}) {
    for (double& value : *values) {
      value = kGrain * real(std::lround((value - mean) / deviation / kGrain));
    }
  }
}

}  // namespace

Dataset make_mnist1d(DataSettings settings) {
  if (!settings.test.empty() || !settings.label.empty() || !settings.ignore.empty() ||
      !settings.categories.empty()) {
    refuse(
        "mnist1d is generated with its own labels and test set; remove data.test, data.label, "
        "data.ignore and data.categories");
  }
  Reading reading{signals(0, kPoolSignals), signals(kPoolSignals, kTestSignals)};
  standardise_together(reading.train.inputs.reals, reading.test->inputs.reals);
  reading.labels_are_classes = true;
  reading.coding = plain_coding(kPoints);
  reading.layout = {1, kPoints};
  if (settings.scale == Scaling::kAuto) settings.scale = Scaling::kNone;
  return prepare(std::move(reading), settings);
}

}  // namespace ddsweep
