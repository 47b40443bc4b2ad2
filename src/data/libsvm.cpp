// LIBSVM: each line is a label and then index:value pairs, with the zeros left out.
#include <algorithm>
#include <cmath>

#include "data/formats.hpp"
#include "data/records.hpp"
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

std::vector<SparseExample> parse_libsvm(std::string_view text) {
  std::vector<SparseExample> examples;
  for (Records records(text, ' '); records.next();) {
    const auto& all = records.fields();
    const std::span fields(all.begin(), std::ranges::find_if(all, [](std::string_view field) {
                             return field.starts_with('#');
                           }));
    if (fields.empty()) continue;
    auto& entries =
        examples.emplace_back(SparseExample{finite_number(fields[0], records.line())}).entries;
    entries.reserve(fields.size() - 1);
    for (const std::string_view field : fields.subspan(1)) {
      const std::size_t colon = field.find(':');
      if (field.starts_with("qid:")) continue;
      const double index = to_number(field.substr(0, colon)).value_or(-1);
      if (colon == std::string_view::npos || index != std::round(index) || index < 0 ||
          index > 2e9) {
        refuse("line {}: '{}' is not index:value", records.line(), field.substr(0, 60));
      }
      if (!entries.empty() && index <= real(entries.back().first)) {
        refuse("line {}: the indices must ascend, and {} does not", records.line(), index);
      }
      entries.emplace_back(std::lround(index),
                           finite_number(field.substr(colon + 1), records.line()));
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
      if (std::ranges::count(ignored, index - first) == 0) inputs.add(value);
    }
  }
  return {std::move(inputs).finish(), std::move(labels).finish()};
}

}  // namespace

bool is_libsvm(std::string_view text) {
  for (const std::string_view line : split(text.substr(0, 1U << 16U), '\n')) {
    const std::size_t blank = line.find_first_of(" \t");
    if (line.empty() || line.starts_with('#') ||
        (blank == std::string_view::npos && to_number(line))) {
      continue;
    }
    if (blank == std::string_view::npos || !to_number(line.substr(0, blank))) return false;
    const std::string_view rest = trim(line.substr(blank));
    return rest.find(':') != std::string_view::npos &&
           (rest.starts_with("qid:") || to_number(rest.substr(0, rest.find(':'))));
  }
  return false;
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
    const std::vector<Index> ignored =
        pick_columns("data.ignore", settings.ignore, {}, end - first);
    Reading reading{densify(files[0], first, end, ignored)};
    if (test) reading.test = densify(files[1], first, end, ignored);
    return reading;
  });
}

}  // namespace ddsweep
