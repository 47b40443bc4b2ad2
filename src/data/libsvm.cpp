// LIBSVM: each line is a label and then index:value pairs, with the zeros left out.
#include <algorithm>
#include <cmath>

#include "data/formats.hpp"
#include "data/hazards.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

struct SparseExample {
  double label;
  std::vector<std::pair<Index, double>> entries;
};

double finite_number(std::string_view text, Index line) {
  const auto value = to_number(text);
  if (!value || !std::isfinite(*value)) {
    refuse("line {}: '{}' is not a finite number", line, text.substr(0, 60));
  }
  return *value;
}

// Removes the next word from `line`; empty at the end.
std::string_view take_word(std::string_view& line) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const auto* const first = std::ranges::find_if_not(line, is_blank);
  const std::string_view word(first, std::find_if(first, line.end(), is_blank));
  line = {word.end(), line.end()};
  return word;
}

std::vector<SparseExample> parse_libsvm(std::string_view text) {
  std::vector<SparseExample> examples;
  Index number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    line = line.substr(0, line.find('#'));
    const std::string_view label = take_word(line);
    if (label.empty()) continue;
    auto& entries = examples.emplace_back(SparseExample{finite_number(label, number)}).entries;
    entries.reserve(std::ranges::count(line, ':'));
    for (std::string_view field; !(field = take_word(line)).empty();) {
      const std::size_t colon = field.find(':');
      if (field.starts_with("qid:")) continue;
      const double index = to_number(field.substr(0, colon)).value_or(-1);
      if (colon == std::string_view::npos || index != std::round(index) || index < 0 ||
          index > 2e9) {
        refuse("line {}: '{}' is not index:value", number, field.substr(0, 60));
      }
      if (!entries.empty() && index <= real(entries.back().first)) {
        refuse("line {}: the indices must ascend, and {} does not", number, index);
      }
      entries.emplace_back(std::lround(index), finite_number(field.substr(colon + 1), number));
    }
  }
  return examples;
}

Labelled densify(std::span<const SparseExample> examples, Index first, Index end,
                 std::span<const Index> ignored) {
  TableBuilder inputs(end - first - std::ssize(ignored), std::ssize(examples));
  TableBuilder labels(1, std::ssize(examples));
  for (const SparseExample& example : examples) {
    labels.add(example.label);
    auto entry = example.entries.begin();
    for (Index index = first; index < end; ++index) {
      const double value =
          entry != example.entries.end() && entry->first == index ? entry++->second : 0;
      if (!std::ranges::binary_search(ignored, index - first)) inputs.add(value);
    }
  }
  return {std::move(inputs).finish(), std::move(labels).finish()};
}

}  // namespace

bool is_libsvm(std::string_view text) {
  for (std::string_view line : split(text.substr(0, 1U << 16U), '\n')) {
    line = trim(line.substr(0, line.find('#')));
    const std::size_t blank = line.find_first_of(" \t");
    if (line.empty() || (blank == std::string_view::npos && to_number(line))) {
      continue;
    }
    if (blank == std::string_view::npos || !to_number(line.substr(0, blank))) return false;
    const std::string_view rest = trim(line.substr(blank));
    return rest.find(':') != std::string_view::npos &&
           (rest.starts_with("qid:") || to_number(rest.substr(0, rest.find(':'))));
  }
  return false;
}

Table libsvm_inputs(std::string_view text, Index first, Index count) {
  const std::vector<SparseExample> examples = parse_libsvm(text);
  for (const SparseExample& example : examples) {
    for (const auto& [index, value] : example.entries) {
      if (index < first || index >= first + count) {
        refuse("it has index {}, but the model was trained on {} to {}", index, first,
               first + count - 1);
      }
    }
  }
  return densify(examples, first, first + count, {}).inputs;
}

Reading read_libsvm(const TextFile& train, const std::optional<TextFile>& test,
                    const DataSettings& settings) {
  std::vector<std::vector<SparseExample>> files{
      located(train.name, [&] { return parse_libsvm(train.text); })};
  if (test) files.push_back(located(test->name, [&] { return parse_libsvm(test->text); }));
  Index first = 1;  // the format counts from 1, but scikit-learn writes from 0
  Index end = 1;
  for (const auto& examples : files) {
    for (const SparseExample& example : examples) {
      if (example.entries.empty()) continue;
      first = std::min(first, example.entries.front().first);
      end = std::max(end, example.entries.back().first + 1);
    }
  }
  return located(train.name, [&] {
    std::vector<Index> ignored = pick_columns("data.ignore", settings.ignore, {}, end - first);
    std::ranges::sort(ignored);
    Reading reading{densify(files[0], first, end, ignored)};
    const std::vector<Index> real_inputs =
        pick_columns("data.keep", settings.keep, {}, end - first);
    for (Index place = 0, column = 0; place < end - first; ++place) {
      if (std::ranges::binary_search(ignored, place)) continue;
      if (std::ranges::count(real_inputs, place) == 0) {
        refuse_id(reading.train.inputs, column, place);
      }
      reading.coding.inputs.push_back({place});
      ++column;
    }
    reading.coding.file_columns = end - first;
    reading.coding.first_index = first;
    if (test) reading.test = densify(files[1], first, end, ignored);
    return reading;
  });
}

}  // namespace ddsweep
