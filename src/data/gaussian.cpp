// x ~ N(0, I), and y = (x_1 + ... + x_d) / sqrt(d) plus Gaussian noise.
#include <cmath>

#include "data/formats.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/random.hpp"

namespace ddsweep {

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
  constexpr Index kTestExamples = 10'000;
  if (!settings.test.empty() || settings.task == Learning::kClassification ||
      (settings.scale != Scaling::kAuto && settings.scale != Scaling::kNone)) {
    refuse(
        "gaussian data is regression, is never rescaled, and has its own test set; remove "
        "data.task, data.scale and data.test");
  }
  located("data.dimension", [&] { require_room(kTestExamples, real(settings.dimension), 8); });
  Dataset data;
  data.test = gaussian_examples(settings.dimension, settings.noise, 0, true, kTestExamples);
  data.teacher_noise = settings.noise;
  return data;
}

}  // namespace ddsweep
