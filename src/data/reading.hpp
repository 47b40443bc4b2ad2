// What every file format is read into, before the split, the targets and the scaling.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ddsweep/core/files.hpp"
#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

struct Labelled {
  Table inputs;
  Table labels;
};

struct Reading {
  Labelled train;
  std::optional<Labelled> test;
  std::vector<std::string> class_names;  ///< if the labels were text; they are positions in this
  bool labels_are_classes = false;       ///< the format says so
  bool byte_images = false;              ///< likewise
  std::vector<std::string> notes;
  std::vector<std::string> hazards;  ///< those that only the format can see
};

/// Makes a table value by value. It holds bytes for as long as every value is one.
class TableBuilder {
 public:
  /// `expected_rows` is only a hint, but is refused if it cannot fit in memory.
  TableBuilder(Index columns, Index expected_rows);

  void add(double value) {
    if (!wide_ && value >= 0 && value <= 255 && value == static_cast<int>(value)) {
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

/// Numbers distinct words, however they are spelt, in the order of first sight.
class Dictionary {
 public:
  double code_of(std::string_view word);
  [[nodiscard]] Index size() const { return std::ssize(codes_); }
  /// The words in lower case and in alphabetical order, and for each code its place among them.
  [[nodiscard]] std::pair<std::vector<std::string>, std::vector<Index>> sorted() const;

 private:
  std::map<std::string, Index> codes_;
};

/// Replaces the codes in a reading's labels by alphabetical places, and names its classes.
void name_classes(const Dictionary& words, Reading& reading);

/// The positions that a comma list of names and numbers picks. `names` may be empty.
std::vector<Index> pick_columns(std::string_view key, std::string_view list,
                                std::span<const std::string> names, Index count);

/// "'a', 'b', 'c'" or "0 to 12, with no names".
std::string columns_text(std::span<const std::string> names, Index count);

/// Splits off the test set if there is none, makes the targets and scales the inputs.
Dataset prepare(Reading reading, const DataSettings& settings);

}  // namespace ddsweep
