// Decides which of a file's arrays are the inputs and which the labels.
#include <algorithm>

#include "data/array.hpp"
#include "data/formats.hpp"
#include "data/hazards.hpp"
#include "data/words.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/data/named_sets.hpp"

namespace ddsweep {
namespace {

enum class Rest : std::uint8_t { kKept, kDiscarded };

Table keep_columns(Table& table, std::span<const Index> columns, Rest rest) {
  TableBuilder builder(std::ssize(columns), table.rows);
  for (Index row = 0; row < table.rows; ++row) {
    if (rest == Rest::kDiscarded && is_time_to_release(row, table.rows, table.columns)) {
      release_pages(table.own_values().first(table.own_values().size() / table.rows * row));
    }
    for (const Index column : columns) builder.add(table.at(row, column));
  }
  return std::move(builder).finish();
}

class ArrayReader {
 public:
  explicit ArrayReader(const DataSettings& settings)
      : settings_(settings), has_label_file_(has_label_file(settings)) {}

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
      if (!has_label_file_ && (!settings_.label.empty() || labels == nullptr)) {
        labels = find(settings_.label.empty() ? "y" : settings_.label);
      }
      if (!settings_.inputs.empty() || inputs == nullptr) {
        inputs = find(settings_.inputs.empty() ? "x" : settings_.inputs);
      }
      for (const auto& [name, loader] : shelf) {
        const bool is_plain = shelf.size() == (has_label_file_ ? 1 : 2) || name == "data";
        if (inputs == nullptr && settings_.inputs.empty() && is_plain && &loader != labels) {
          inputs = &loader;
        }
      }
    }
    if (inputs != nullptr && has_label_file_) return pair_up(path, (*inputs)(), {}, {});
    if (inputs == nullptr || labels == nullptr) {
      std::vector<std::string> names;
      for (const auto& [name, loader] : shelf) names.push_back(name);
      const bool lacks_labels = labels == nullptr && !has_label_file_;
      refuse("{}: no array is named {}{}; set data.{} to one of: {}", path.string(),
             lacks_labels ? 'y' : 'x', suffix, lacks_labels ? "label" : "inputs", join(names));
    }
    return pair_up(path, (*inputs)(), (*labels)(), {});
  }

  void finish(Reading& reading) {
    reading.byte_images = byte_images_;
    reading.notes = notes_;
    reading.coding = coding_;
    reading.layout = layout_;
    name_classes(words_, settings_.letter_case, reading);
  }

 private:
  // The labels are some of the array's own columns, or in another file.
  Labelled read_lone(const Path& path, Array array) {
    if (has_label_file_) return pair_up(path, std::move(array), {}, {});
    const auto columns = located(path.string(), [&] {
      return pick_columns("data.label", settings_.label, {}, array.table.columns);
    });
    if (columns.empty() || !array.words.empty()) {
      refuse(
          "{}: this is an array of {} x {} values; it must be numbers, and data.label one of its "
          "columns, {}, or a file of labels",
          path.string(), array.table.rows, array.table.columns,
          columns_text({}, array.table.columns));
    }
    Array labels{keep_columns(array.table, columns, Rest::kKept)};
    return pair_up(path, std::move(array), std::move(labels), columns);
  }

  Labelled pair_up(const Path& path, Array inputs, Array labels, std::vector<Index> dropped) {
    return located(path.string(), [&] {
      if (!inputs.words.empty()) refuse("the inputs are text; they must be numbers");
      if (!has_label_file_ && inputs.table.rows != labels.table.rows) {
        refuse("there are {} examples, but {} labels", inputs.table.rows, labels.table.rows);
      }
      for (const std::string& word : labels.words) {
        labels.table.reals.push_back(words_.code_of(word));
      }
      byte_images_ = byte_images_ || inputs.byte_images;
      std::ranges::copy(pick_columns("data.ignore", settings_.ignore, {}, inputs.table.columns),
                        std::back_inserter(dropped));
      std::ranges::sort(dropped);
      const auto real_inputs = pick_columns("data.keep", settings_.keep, {}, inputs.table.columns);
      std::vector<Index> kept;
      for (Index column = 0; column < inputs.table.columns; ++column) {
        if (!std::ranges::binary_search(dropped, column)) kept.push_back(column);
      }
      if (is_training_ && dropped.empty()) layout_ = inputs.layout;
      coding_ = {inputs.table.columns};
      for (const Index place : kept) coding_.inputs.push_back({place});
      Labelled pair{dropped.empty() ? std::move(inputs.table)
                                    : keep_columns(inputs.table, kept, Rest::kDiscarded),
                    std::move(labels.table)};
      drop_missing(pair, kept, settings_.missing, notes_);
      for (Index i = 0; i < std::ssize(kept) && is_training_ && !byte_images_; ++i) {
        if (std::ranges::count(real_inputs, kept[i]) == 0) refuse_id(pair.inputs, i, kept[i]);
      }
      is_training_ = false;
      return pair;
    });
  }

  const DataSettings& settings_;
  bool has_label_file_;
  bool is_training_ = true;  // those examples are read first
  Coding coding_;
  InputLayout layout_;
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
  located(path.string(), [&] { reader.finish(reading); });
  reading.labels_are_classes = find_idx_file(path, kIdxFiles[1]).has_value();
  return reading;
}

}  // namespace ddsweep
