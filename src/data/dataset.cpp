#include "ddsweep/data/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

template <typename Flat, typename Value>
Flat select_rows(const Value* values, Index columns, std::span<const std::int32_t> chosen) {
  Flat result;
  result.reserve(chosen.size() * columns);
  for (const Index row : chosen) {
    result.insert(result.end(), values + row * columns, values + (row + 1) * columns);
  }
  return result;
}

template <typename Value>
std::vector<Value> select_rows(const std::vector<Value>& flat, Index columns,
                               std::span<const std::int32_t> chosen) {
  return flat.empty() ? flat : select_rows<std::vector<Value>>(flat.data(), columns, chosen);
}

std::vector<std::int32_t> rows_from(Index first, Index count) {
  std::vector<std::int32_t> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

double memory_of(const Table& table) {
  return real(std::ssize(table.bytes) + std::ssize(table.lent) + 8 * std::ssize(table.reals));
}

double memory_of(const Examples& examples) {
  const auto& [inputs, targets] = examples;
  return memory_of(inputs) + real(4 * std::ssize(targets.labels) + 8 * std::ssize(targets.values));
}

}  // namespace

template <typename T>
void Table::read_row(Index row, std::span<T> values) const {
  if (selection) {
    const auto& [from, chosen, scale] = *selection;
    const Table& whole = from->examples.inputs;
    if (scale.centres.empty()) return whole.read_row(chosen[row], values);
    for (Index column = 0; column < columns; ++column) {
      values[column] = static_cast<T>(scale.scaled(whole.at(chosen[row], column), column));
    }
  } else if (stores_bytes()) {
    std::ranges::transform(
        std::span(byte_values() + row * columns, columns), values.begin(),
        [by = static_cast<T>(divisor)](std::uint8_t byte) { return static_cast<T>(byte) / by; });
  } else {
    std::copy_n(real_values() + row * columns, columns, values.begin());
  }
}
template void Table::read_row(Index, std::span<float>) const;
template void Table::read_row(Index, std::span<double>) const;

double Table::selected_at(Index row, Index column) const {
  const double value = selection->from->examples.inputs.at(selection->rows[row], column);
  return selection->scale.centres.empty() ? value : selection->scale.scaled(value, column);
}

Table Table::select(std::span<const std::int32_t> chosen) const {
  if (selection) {
    return selection->scale.scaled(
        selection->from->examples.inputs.select(select_rows(selection->rows, 1, chosen)));
  }
  Table some{std::ssize(chosen), columns, {}, {}, divisor};
  if (stores_bytes()) {
    some.bytes =
        select_rows<std::string>(reinterpret_cast<const char*>(byte_values()), columns, chosen);
  } else {
    some.reals = select_rows<std::vector<double>>(real_values(), columns, chosen);
  }
  return some;
}

Table Table::slice(Index first, Index count) const { return select(rows_from(first, count)); }

double Table::value_bytes() const {
  const bool is_plain = selection && selection->scale.centres.empty();
  return (is_plain ? selection->from->examples.inputs : *this).stores_bytes() ? 1 : sizeof(double);
}

std::span<std::byte> Table::own_values() {
  return bytes.empty() ? std::as_writable_bytes(std::span(reals))
                       : std::as_writable_bytes(std::span(bytes));
}

Targets Targets::select(std::span<const std::int32_t> chosen) const {
  return {outputs, select_rows(labels, 1, chosen), select_rows(values, outputs, chosen)};
}

Examples Examples::slice(Index first, Index count) const { return select(rows_from(first, count)); }

std::vector<Table*> Dataset::tables() {
  // It is const only because the seeds share it.
  return {unsplit ? &std::const_pointer_cast<Unsplit>(unsplit)->examples.inputs : &train.inputs,
          &test.inputs};
}

double Dataset::own_memory() const {
  return memory_of(train) + memory_of(test) + 4 * real(std::ssize(pool_rows));
}

double Dataset::input_memory() const {
  return memory_of(unsplit ? unsplit->examples.inputs : train.inputs) + memory_of(test.inputs);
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
