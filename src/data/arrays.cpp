// Decides which of a file's arrays are the inputs and which the labels.
#include <algorithm>
#include <cmath>

#include "data/array.hpp"
#include "data/formats.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/data/named_sets.hpp"

namespace ddsweep {
namespace {

Table keep_columns(const Table& table, std::span<const Index> columns) {
  TableBuilder builder(std::ssize(columns), table.rows);
  for (Index row = 0; row < table.rows; ++row) {
    for (const Index column : columns) builder.add(table.at(row, column));
  }
  return std::move(builder).finish();
}

class ArrayReader {
 public:
  explicit ArrayReader(const DataSettings& settings) : settings_(settings) {}

  /// `suffix` is "_train" or "_test". Nothing if the test arrays are optional and absent.
  std::optional<Labelled> read(const Path& path, const std::string& suffix, bool required) {
    const Shelf shelf = open_shelf(path);
    const auto find = [&](const std::string& name) {
      const auto found = std::ranges::find_if(
          shelf, [&](const auto& entry) { return lower(entry.first) == lower(name); });
      return name.empty() || found == shelf.end() ? nullptr : &found->second;
    };
    const auto* inputs = find("x" + suffix);
    const auto* labels = find("y" + suffix);
    if (!required && inputs == nullptr && labels == nullptr) return std::nullopt;
    if (shelf.contains("")) return read_lone(path, shelf.at("")());

    if (required && (suffix == "_train" || labels == nullptr)) {
      if (!settings_.label.empty() || labels == nullptr) {
        labels = find(settings_.label.empty() ? "y" : settings_.label);
      }
      if (!settings_.inputs.empty() || inputs == nullptr) {
        inputs = find(settings_.inputs.empty() ? "x" : settings_.inputs);
      }
      for (const auto& [name, loader] : shelf) {
        const bool is_plain = shelf.size() == 2 || name == "data";
        if (inputs == nullptr && settings_.inputs.empty() && is_plain && &loader != labels) {
          inputs = &loader;
        }
      }
    }
    if (inputs == nullptr || labels == nullptr) {
      std::vector<std::string> names;
      for (const auto& [name, loader] : shelf) names.push_back(name);
      refuse("{}: no array is named {}{}; set data.{} to one of: {}", path.string(),
             labels == nullptr ? 'y' : 'x', suffix, labels == nullptr ? "label" : "inputs",
             join(names));
    }
    return pair_up(path, (*inputs)(), (*labels)(), {});
  }

  void finish(Reading& reading) {
    name_classes(words_, reading);
    reading.byte_images = byte_images_;
    reading.notes = notes_;
  }

 private:
  // The labels are some of the array's own columns, or a file beside it.
  Labelled read_lone(const Path& path, Array array) {
    if (settings_.label.ends_with(".npy")) {
      if (!settings_.test.empty()) {
        refuse(
            "with labels in a file of their own, put x_train.npy, y_train.npy, x_test.npy and "
            "y_test.npy in a folder, and name that");
      }
      return pair_up(path, std::move(array),
                     open_shelf(path.parent_path() / settings_.label).at("")(), {});
    }
    const auto columns = located(path.string(), [&] {
      return pick_columns("data.label", settings_.label, {}, array.table.columns);
    });
    if (columns.empty() || !array.words.empty()) {
      refuse(
          "{}: this is an array of {} x {} values; it must be numbers, and data.label one of its "
          "columns, {}, or the .npy file of labels beside it",
          path.string(), array.table.rows, array.table.columns,
          columns_text({}, array.table.columns));
    }
    Array labels{keep_columns(array.table, columns)};
    return pair_up(path, std::move(array), std::move(labels), columns);
  }

  Labelled pair_up(const Path& path, Array inputs, Array labels, std::vector<Index> dropped) {
    return located(path.string(), [&] {
      if (!inputs.words.empty()) refuse("the inputs are text; they must be numbers");
      if (inputs.table.rows != labels.table.rows) {
        refuse("there are {} examples, but {} labels", inputs.table.rows, labels.table.rows);
      }
      for (const std::string& word : labels.words) {
        labels.table.reals.push_back(words_.code_of(word));
      }
      byte_images_ = byte_images_ || inputs.byte_images;
      std::ranges::copy(pick_columns("data.ignore", settings_.ignore, {}, inputs.table.columns),
                        std::back_inserter(dropped));
      std::ranges::sort(dropped);
      std::vector<Index> kept;
      for (Index column = 0; column < inputs.table.columns; ++column) {
        if (!std::ranges::binary_search(dropped, column)) kept.push_back(column);
      }
      Labelled pair{dropped.empty() ? std::move(inputs.table) : keep_columns(inputs.table, kept),
                    std::move(labels.table)};
      drop_missing(pair, kept);
      return pair;
    });
  }

  void drop_missing(Labelled& pair, std::span<const Index> original_columns) {
    MissingRows missing;
    std::vector<std::int32_t> whole;
    for (Index row = 0; row < pair.inputs.rows; ++row) {
      std::string gap;
      for (const Table* table : {&pair.inputs, &pair.labels}) {
        for (Index column = 0; column < table->columns && !table->reals.empty(); ++column) {
          const double value = table->reals[row * table->columns + column];
          if (std::isfinite(value)) continue;
          gap = fmt::format("row {}, {}", row,
                            table == &pair.labels
                                ? "its label"
                                : fmt::format("column {}", original_columns[column]));
          if (std::isinf(value)) refuse("{} is infinite", gap);
        }
      }
      gap.empty() ? whole.push_back(static_cast<std::int32_t>(row)) : missing.add(gap);
    }
    missing.settle(settings_.missing, notes_);
    if (std::ssize(whole) < pair.inputs.rows) {
      pair = {pair.inputs.select(whole), pair.labels.select(whole)};
    }
  }

  const DataSettings& settings_;
  Dictionary words_;
  bool byte_images_ = false;
  std::vector<std::string> notes_;
};

}  // namespace

Reading read_arrays(const Path& path, const DataSettings& settings) {
  ArrayReader reader(settings);
  Reading reading{reader.read(path, "_train", true).value()};
  reading.test = settings.test.empty() ? reader.read(path, "_test", false)
                                       : reader.read(settings.test, "_test", true);
  reader.finish(reading);
  reading.labels_are_classes = find_idx_file(path, kIdxFiles[1]).has_value();
  return reading;
}

}  // namespace ddsweep
