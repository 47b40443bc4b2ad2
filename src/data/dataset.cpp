#include "ddsweep/data/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

template <typename Flat>
Flat select_rows(const Flat& flat, Index columns, std::span<const std::int32_t> chosen) {
  Flat result;
  if (flat.empty()) return result;
  result.resize(chosen.size() * columns);
  auto next = result.begin();
  for (const Index row : chosen) next = std::copy_n(flat.begin() + row * columns, columns, next);
  return result;
}

double memory_of(const Examples& examples) {
  return real(std::ssize(examples.inputs.bytes) + 4 * std::ssize(examples.targets.labels) +
              8 * (std::ssize(examples.inputs.reals) + std::ssize(examples.targets.values)));
}

}  // namespace

template <typename T>
void Table::read_row(Index row, std::span<T> values) const {
  if (bytes.empty()) {
    std::copy_n(reals.begin() + row * columns, columns, values.begin());
    return;
  }
  const std::span source(bytes.data() + row * columns, columns);
  std::ranges::transform(source, values.begin(), [by = static_cast<T>(divisor)](char byte) {
    return static_cast<T>(static_cast<std::uint8_t>(byte)) / by;
  });
}

template void Table::read_row(Index, std::span<float>) const;
template void Table::read_row(Index, std::span<double>) const;

Table Table::select(std::span<const std::int32_t> chosen) const {
  return {std::ssize(chosen), columns, select_rows(bytes, columns, chosen),
          select_rows(reals, columns, chosen), divisor};
}

Targets Targets::select(std::span<const std::int32_t> chosen) const {
  return {outputs, select_rows(labels, 1, chosen), select_rows(values, outputs, chosen)};
}

Examples Examples::slice(Index first, Index count) const {
  std::vector<std::int32_t> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return select(rows);
}

double Dataset::own_memory() const {
  return memory_of(train) + memory_of(test) + 4 * real(std::ssize(pool_rows));
}

double Dataset::memory() const {
  return own_memory() + (unsplit ? memory_of(unsplit->examples) : 0);
}

double variance_of(const Targets& targets) {
  const double rows =
      real(std::ssize(targets.labels) + std::ssize(targets.values) / targets.outputs);
  std::vector<double> means(targets.outputs);
  for (const std::int32_t label : targets.labels) means[label] += 1 / rows;
  if (targets.are_classes()) {
    return 1 - std::inner_product(means.begin(), means.end(), means.begin(), 0.0);
  }
  const Index count = std::ssize(targets.values);
  for (Index i = 0; i < count; ++i) means[i % targets.outputs] += targets.values[i] / rows;
  double variance = 0;
  for (Index i = 0; i < count; ++i) {
    variance += std::pow(targets.values[i] - means[i % targets.outputs], 2) / rows;
  }
  return variance;
}

std::string describe(const Dataset& data) {
  std::string text = fmt::format(
      "{}, {}, {}, {}",
      data.generator ? "new training examples for each seed"
                     : counted(data.pool_size(), "training example"),
      counted(data.test.size(), "test example"), counted(data.shape().inputs, "feature"),
      counted(data.shape().outputs,
              data.test.targets.are_classes() ? "class" : "regression target"));
  for (const std::string& note : data.notes) text += "; " + note;
  return data.unsplit ? text + "; each seed holds out its own test examples" : text;
}

}  // namespace ddsweep
