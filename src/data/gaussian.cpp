// x ~ N(0, I), and y = (x_1 + ... + x_d) / sqrt(d) plus Gaussian noise.
#include <cmath>

#include "data/formats.hpp"
#include "ddsweep/core/digest.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/random.hpp"

namespace ddsweep {
namespace {

constexpr Index kTestExamples = 10'000;

}  // namespace

std::string generated_checksum(Index test_samples) {
  return sha256(fmt::format("gaussian {}", test_samples > 0 ? test_samples : kTestExamples));
}

Examples gaussian_examples(Index dimension, double noise, Index seed, bool for_test, Index count) {
  Examples examples{{count, dimension}, {1}};
  examples.inputs.reals.reserve(count * dimension);
  for (Index row = 0; row < count; ++row) {
    Random random(seed, for_test ? Purpose::kGaussianTest : Purpose::kGaussianTrain, row);
    const double error = noise * random.normal();
    double sum = 0;
    for (Index i = 0; i < dimension; ++i) {
      sum += examples.inputs.reals.emplace_back(random.normal());
    }
    examples.targets.values.push_back(sum / std::sqrt(real(dimension)) + error);
  }
  return examples;
}

Dataset make_gaussian(const DataSettings& settings) {
  if (!settings.test.empty() || settings.task == Learning::kClassification ||
      settings.target_scale == TargetScaling::kStandard ||
      (settings.scale != Scaling::kAuto && settings.scale != Scaling::kNone)) {
    refuse(
        "gaussian data is regression, is never rescaled, and has its own test set; remove "
        "data.task, data.scale, data.target_scale and data.test");
  }
  require_test_samples(settings.test_samples, kTestExamples);
  Dataset data = generate(settings.dimension, settings.noise,
                          settings.test_samples > 0 ? settings.test_samples : kTestExamples);
  data.checksum = generated_checksum(settings.test_samples);
  return data;
}

Dataset generate(Index dimension, double noise, Index test_samples) {
  located("data.dimension", [&] { require_room(test_samples, real(dimension), 8); });
  return {.test = gaussian_examples(dimension, noise, 0, true, test_samples),
          .teacher_noise = noise};
}

}  // namespace ddsweep
