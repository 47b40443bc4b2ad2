// Works out how a table was saved: its delimiter, title lines, header and decimal mark.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/records.hpp"
#include "ddsweep/data/settings.hpp"

namespace ddsweep {

struct TableLayout {
  char delimiter = ',';
  Index first_line = 1;              ///< of the data
  Index columns = 0;                 ///< a record may have more fields, if they are empty
  std::vector<std::string> names;    ///< empty with no header
  bool has_row_names = false;        ///< in column 0
  Decimal decimal = Decimal::kAuto;  ///< still kAuto if no number tells
  std::vector<bool> is_text;         ///< for each column, by most of its first values
};

struct LayoutHints {
  std::optional<char> delimiter{};
  bool may_be_small = false;  ///< one column, or one row
};

TableLayout find_layout(std::string_view text, const DataSettings& settings,
                        LayoutHints hints = {});

/// Moves to the next row of data, past comments. Refuses one with the wrong number of fields.
bool next_row(Records& records, const TableLayout& layout);

bool is_missing(std::string_view field);

/// The number in a field, with this decimal mark; kAuto takes a point.
std::optional<double> read_number(std::string_view field, Decimal decimal);

}  // namespace ddsweep
