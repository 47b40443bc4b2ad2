// What every file format is read into, before the split, the targets and the scaling.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ddsweep/data/coding.hpp"

namespace ddsweep {

struct Labelled {
  Table inputs;
  Table labels;                  ///< with no columns, until a file of labels is read
  std::vector<Index> dropped{};  ///< the rows of the file that are left out, ascending
};

struct Reading {
  Labelled train;
  std::optional<Labelled> test;
  std::vector<std::string> class_names;  ///< if the labels were text; they are positions in this
  bool labels_are_classes = false;       ///< the format says so
  bool byte_images = false;              ///< likewise
  std::vector<std::string> notes;
  Coding coding{};
  InputLayout layout{};
};

inline bool is_byte(double value) {
  return value >= 0 && value <= 255 && value == static_cast<int>(value);
}

/// Makes a table value by value. It holds bytes for as long as every value is one.
class TableBuilder {
 public:
  /// `expected_rows` is only a hint, but is refused if it cannot fit in memory.
  TableBuilder(Index columns, Index expected_rows);

  void add(double value) {
    if (!wide_ && is_byte(value)) {
      return table_.bytes.push_back(static_cast<char>(static_cast<int>(value)));
    }
    if (!wide_) widen();
    table_.reals.push_back(value + 0.0);
  }
  void add_row(std::span<const double> values) {
    for (const double value : values) add(value);
  }
  Table finish() &&;

 private:
  void widen();

  Table table_;
  Index expected_rows_;
  bool wide_ = false;
};

/// Whether a loop that makes one large table of another should now give back the rows that it has
/// read, so that the two together take little more than one.
inline bool is_time_to_release(Index row, Index rows, Index columns) {
  return rows * columns > 1'000'000 && row % ceil_div(rows, 16) == 0;
}

/// Makes a table hold numbers, if it holds bytes.
void widen(Table& table);
void divide_by_255(Table& table);
/// The reverse of widening, if every value is a byte, as TableBuilder would have done.
void narrow(Table& table);

/// Refuses at once what could not be held.
void require_room(double rows, double columns, double bytes_each);

/// Collects the rows that lack a value, to drop them or to refuse them all in one message.
class MissingRows {
 public:
  void add(const std::string& place);
  void settle(Missing policy, std::vector<std::string>& notes) const;

 private:
  Index count_ = 0;
  std::vector<std::string> places_;
};

/// Leaves out or refuses the rows of arrays that hold a NaN. `columns` are the inputs' places in
/// their file.
void drop_missing(Labelled& pair, std::span<const Index> columns, Missing policy,
                  std::vector<std::string>& notes);

/// Whether data.label names a file, whose path is absolute by the time that readers see it.
inline bool has_label_file(const DataSettings& settings) {
  std::error_code ignored;
  return settings.label.starts_with('/') && is_regular_file(Path(settings.label), ignored);
}

/// The positions that a comma list of names and numbers picks. `names` may be empty.
std::vector<Index> pick_columns(std::string_view key, std::string_view list,
                                std::span<const std::string> names, Index count);

/// "'a', 'b', 'c'" or "0 to 12, with no names".
std::string columns_text(std::span<const std::string> names, Index count);

/// Those of the training examples, followed by those of the test examples. It notes the classes in
/// the reading.
Targets targets_of(Reading& reading, Learning task);

/// Makes the targets, splits off the test set if there is none, and scales the inputs.
Dataset prepare(Reading reading, const DataSettings& settings);

void require_test_samples(Index wanted, Index present);

}  // namespace ddsweep
