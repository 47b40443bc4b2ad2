// Independent Gaussian inputs, and a teacher's function of them plus Gaussian noise. The teacher is
// linear, or a sum of random units on the unit sphere with weights from N(0, 1 / units).
#include <cmath>
#include <numeric>

#include "data/formats.hpp"
#include "ddsweep/core/digest.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/dense/product.hpp"

namespace ddsweep {
namespace {

constexpr Index kTestExamples = 10'000;

std::vector<double> power_law(Index count, double exponent) {
  std::vector<double> values;
  for (Index i = 1; i <= count; ++i) values.push_back(std::pow(real(i), -exponent));
  return values;
}

std::vector<double> with_sum(std::vector<double> values, double sum) {
  const double factor = sum / std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value *= factor;
  return values;
}

void add_linear_signal(const Generator& generator, const Table& inputs, std::span<double> targets) {
  const std::vector<double> variances = generator.variances();
  const std::vector<double> coefficients = power_law(inputs.columns, generator.signal);
  double variance = 0;
  for (Index i = 0; i < inputs.columns; ++i) {
    variance += variances[i] * std::pow(coefficients[i], 2);
  }
  for (Index row = 0; row < inputs.rows; ++row) {
    targets[row] += std::inner_product(coefficients.begin(), coefficients.end(),
                                       &inputs.reals[row * inputs.columns], 0.0) /
                    std::sqrt(variance);
  }
}

double activated(const std::string& teacher, double sum) {
  if (teacher == "relu") return std::max(sum, 0.0);
  if (teacher == "sign") return sum > 0 ? 1 : -1;
  return teacher == "tanh" ? std::tanh(sum) : std::erf(sum);
}

void add_units(const Generator& generator, const Table& inputs, std::span<double> targets) {
  constexpr Index kUnits = 32;
  const Index dimension = inputs.columns;
  AlignedVector<double> directions(dimension * kUnits);
  AlignedVector<double> sums(inputs.rows * kUnits);
  for (Index first = 0; first < generator.teacher_width; first += kUnits) {
    const Index count = std::min(kUnits, generator.teacher_width - first);
    std::array<double, kUnits> weights{};
    std::array<double, kUnits> squares{};
    for (Index unit = 0; unit < count; ++unit) {
      Random random(0, Purpose::kTeacherUnits, first + unit);
      weights[unit] = random.normal() / std::sqrt(real(generator.teacher_width));
      for (Index i = 0; i < dimension; ++i) {
        squares[unit] += std::pow(directions[i * kUnits + unit] = random.normal(), 2);
      }
    }
    multiply(Product<double>{{inputs.rows, dimension, count},
                             {inputs.reals.data(), dimension, 1},
                             {directions.data(), kUnits},
                             {sums.data(), kUnits},
                             {}});
    for (Index row = 0; row < inputs.rows; ++row) {
      for (Index unit = 0; unit < count; ++unit) {
        targets[row] += weights[unit] * activated(generator.teacher, sums[row * kUnits + unit] /
                                                                         std::sqrt(squares[unit]));
      }
    }
  }
}

}  // namespace

Generator Generator::at(const Cell& cell) const {
  return {cell[kDimension].whole(), cell[kNoise].number(),
          cell[kSpectrum].number(), cell[kSignal].is_used() ? cell[kSignal].number() : 0,
          cell[kTeacher].text(),    cell[kTeacherWidth].whole(),
          has_sign_labels};
}

std::vector<double> Generator::variances() const {
  return with_sum(power_law(dimension, spectrum), real(dimension));
}

std::vector<double> Generator::signal_shares() const {
  return with_sum(power_law(dimension, spectrum + 2 * signal), 1);
}

std::string generated_checksum(Index test_samples, bool has_sign_labels) {
  return sha256(fmt::format("gaussian {}{}", test_samples > 0 ? test_samples : kTestExamples,
                            has_sign_labels ? " sign" : ""));
}

Examples gaussian_examples(const Generator& generator, Index seed, Purpose purpose, Index count) {
  std::vector<double> deviations = generator.variances();
  for (double& value : deviations) value = std::sqrt(value);
  Examples examples{{count, generator.dimension}, {1}};
  std::vector<double>& targets = examples.targets.values;
  examples.inputs.reals.reserve(count * generator.dimension);
  for (Index row = 0; row < count; ++row) {
    Random random(seed, purpose, row);
    targets.push_back(generator.noise * random.normal());
    for (const double deviation : deviations) {
      examples.inputs.reals.push_back(deviation * random.normal());
    }
  }
  if (count > 0) {
    (generator.teacher == "linear" ? add_linear_signal : add_units)(generator, examples.inputs,
                                                                    targets);
  }
  if (!generator.has_sign_labels) return examples;
  Targets classes{2};
  for (const double target : targets) classes.labels.push_back(target > 0 ? 1 : 0);
  return {std::move(examples.inputs), std::move(classes)};
}

Dataset make_gaussian(const DataSettings& settings) {
  const bool has_signs = settings.generator.has_sign_labels;
  if (!settings.test.empty() ||
      settings.task == (has_signs ? Learning::kRegression : Learning::kClassification) ||
      settings.target_scale == TargetScaling::kStandard ||
      (settings.scale != Scaling::kAuto && settings.scale != Scaling::kNone)) {
    refuse(
        "gaussian data is regression unless data.labels = sign, is never rescaled, and has its own "
        "test set; remove data.task, data.scale, data.target_scale and data.test");
  }
  require_test_samples(settings.test_samples, kTestExamples);
  Dataset data = generate(settings.generator,
                          settings.test_samples > 0 ? settings.test_samples : kTestExamples);
  data.checksum = generated_checksum(settings.test_samples, has_signs);
  return data;
}

Dataset generate(const Generator& generator, Index test_samples) {
  located("data.dimension", [&] { require_room(test_samples, real(generator.dimension), 8); });
  return {.test = gaussian_examples(generator, 0, Purpose::kGaussianTest, test_samples),
          .generator = generator};
}

}  // namespace ddsweep
