#include "data/table_layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "data/reading.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr std::size_t kSampleRecords = 300;
constexpr std::size_t kSampleFields = 3'000'000;  // past which a wide table gives fewer records
constexpr std::size_t kLeastRecords = 10;

struct Line {
  Index number;
  std::vector<std::string> fields;

  [[nodiscard]] Index size() const { return std::ssize(fields); }
  [[nodiscard]] Index filled() const { return size() - std::ranges::count(fields, ""); }
  [[nodiscard]] std::string_view at(Index column) const {
    return column < size() ? std::string_view(fields[column]) : "";
  }
};

bool is_number(std::string_view field) {
  return !is_missing(field) &&
         (read_number(field, Decimal::kPoint) || read_number(field, Decimal::kComma));
}

std::vector<Line> sample_lines(std::string_view text, char delimiter) {
  std::vector<Line> lines;
  std::size_t fields = 0;
  for (Records records(text, delimiter); lines.size() < kSampleRecords &&
                                         (fields < kSampleFields || lines.size() < kLeastRecords) &&
                                         records.next();) {
    fields += records.fields().size();
    lines.push_back({records.line(), {records.fields().begin(), records.fields().end()}});
  }
  return lines;
}

// The most common number of fields, and the share of lines that have it.
std::pair<Index, double> usual_size(std::span<const Line> lines) {
  std::map<Index, double, std::greater<>> shares;
  for (const Line& line : lines) shares[line.size()] += 1 / real(std::ssize(lines));
  return shares.empty() ? std::pair<Index, double>()
                        : std::pair<Index, double>(*std::ranges::max_element(
                              shares, {}, [](auto& entry) { return entry.second; }));
}

// As in "18.0   8   307.0", which no field of a table with tabs would hold.
bool has_several_numbers(const Line& line) {
  return std::ranges::any_of(line.fields, [](const std::string& field) {
    std::vector<std::string_view> pieces = split(field, ' ');
    std::erase(pieces, "");
    return pieces.size() > 1 && std::ranges::all_of(pieces, is_number);
  });
}

// Commas come late because they are also decimal marks, and blanks last because text has them.
char find_delimiter(std::string_view text) {
  char best = ',';
  double best_share = 0;
  bool are_blanks_likely = false;
  for (const char candidate : {'\t', ';', '|', ',', ' '}) {
    try {
      const std::vector<Line> lines = sample_lines(text, candidate);
      const auto [size, share] = usual_size(lines);
      const double lead = best_share == 0     ? 0
                          : candidate != ' '  ? 0.3
                          : are_blanks_likely ? -1e-9
                                              : 1;
      if (size > 1 && share > best_share + lead) {
        std::tie(best, best_share) = std::pair(candidate, share);
        are_blanks_likely = best == '\t' && std::ranges::any_of(lines, has_several_numbers);
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the quotes rule this one out
    }
  }
  return best;
}

// "1,234" could be a thousand and more, or one and a bit; "0,123" and "12,5" could not.
bool may_be_grouped(std::string_view field, char mark) {
  field.remove_prefix(field.find_first_not_of("+-"));
  const std::size_t at = field.find(mark);
  return at >= 1 && at <= 3 && field.size() == at + 4 && field[0] != '0';
}

Decimal find_decimal(std::span<const Line> lines, char delimiter) {
  std::string doubt;
  Index points = 0;
  Index commas = 0;
  for (const Line& line : lines) {
    for (const std::string& field : line.fields) {
      if (field.find_first_of(".,") == std::string::npos || !is_number(field)) continue;
      const char mark = field[field.find_first_of(".,")];
      if (!may_be_grouped(field, mark)) {
        ++(mark == '.' ? points : commas);
      } else if (mark == '.' && doubt.empty()) {
        doubt = fmt::format("line {}: in '{}'", line.number, field);
      }
    }
  }
  // Semicolons come from places that write a thousand as 1.000.
  if (points + commas == 0 && delimiter == ';' && !doubt.empty()) {
    refuse(
        "{}, is that a decimal mark or a thousands separator? Set data.decimal = point, or save "
        "the numbers with no separators",
        doubt);
  }
  if (points + commas == 0) return Decimal::kAuto;
  return commas > points ? Decimal::kComma : Decimal::kPoint;
}

std::vector<bool> find_text_columns(std::span<const Line> lines, Index columns) {
  std::vector<bool> is_text;
  for (Index column = 0; column < columns; ++column) {
    Index balance = 0;
    for (const Line& line : lines) {
      balance += is_missing(line.at(column)) ? 0 : is_number(line.at(column)) ? -1 : 1;
    }
    is_text.push_back(balance > 0);
  }
  return is_text;
}

bool is_header(const Line& first, std::span<const Line> rest, Index columns,
               std::string_view label) {
  const std::vector<bool> is_text = find_text_columns(rest, columns);
  Index words = 0;  // above numbers
  Index numbers = 0;
  bool counts_up = true;  // 0, 1, 2: the names that pandas makes up
  Index repeated = 0;     // words that their columns have again
  for (Index column = 0; column < std::min(columns, first.size()); ++column) {
    const std::string_view field = first.at(column);
    if (is_number(field)) {
      counts_up = counts_up && field == std::to_string(numbers);
      ++numbers;
    } else if (is_text[column]) {
      const auto has_it = [&](const Line& line) { return line.at(column) == field; };
      repeated += std::ranges::any_of(rest, has_it) ? 1 : 0;
    } else if (!is_missing(field)) {
      ++words;
    }
  }
  const bool has_index = first.at(0).empty();
  if (counts_up && has_index && columns == 2 && rest[0].at(0) == "0") return true;
  if (counts_up && (numbers >= 5 || (numbers >= 2 && (words > 0 || has_index)))) return true;
  const bool names_label = !label.empty() && std::ranges::count(first.fields, label) > 0;
  if (numbers == 0 && (repeated == 0 || words > 0 || names_label)) return true;
  if (numbers == 0 && 2 * repeated < columns) {
    refuse("line {} could be a header or data; set data.header to true or false", first.number);
  }
  const bool may_be_made_up = counts_up && numbers >= 3 && repeated == 0;
  if (words == 0 && !may_be_made_up) return false;
  if (words > numbers + 1) return true;
  refuse(
      "line {} could be a header or data, with '{}' and the like; correct it, or set data.header "
      "to true or false",
      first.number, *std::ranges::find_if(first.fields, [&](const std::string& field) {
        return is_number(field) == (words == 0);
      }));
}

// Titles and notes above a table are short, or padded with empty fields, and start with a word.
bool is_title(const Line& line, Index columns) {
  if (columns == 1) return line.at(0).starts_with('#');
  if (is_number(line.at(0)) || (columns == 2 && line.at(0).empty())) return false;
  const bool is_comment = line.at(0).starts_with('#') && line.size() != columns;
  return is_comment || line.filled() == 1 ||
         (line.filled() <= 3 && line.filled() < columns - 1 && !line.at(0).empty());
}

// As "569,30,malignant,benign" above rows of 31 numbers: it is neither a row nor a header.
bool is_summary(const Line& line, std::span<const Line> rest, Index columns) {
  if (line.size() >= columns - 1 || !is_number(line.at(0))) return false;
  const std::vector<bool> is_text = find_text_columns(rest, line.size());
  return !is_text.back() && !is_number(line.fields.back()) && !is_missing(line.fields.back());
}

// R's write.table leaves the name of its column of row names out altogether.
bool starts_with_row_names(std::span<const Line> lines) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(lines, [&](const Line& line) {
    const double number = to_number(line.at(0)).value_or(0);
    return seen.insert(line.at(0)).second && number == std::round(number);
  });
}

void read_header(const Line& header, std::span<const Line> rest, TableLayout& layout) {
  layout.names = header.fields;
  // NumPy's savetxt puts "# " before the names.
  if (layout.names[0] == "#" && layout.delimiter == ' ') layout.names.erase(layout.names.begin());
  if (layout.names[0].starts_with("# ")) layout.names[0].erase(0, 2);
  while (std::ssize(layout.names) > layout.columns && layout.names.back().empty()) {
    layout.names.pop_back();
  }
  if (std::ssize(layout.names) == layout.columns - 1 && starts_with_row_names(rest)) {
    layout.names.insert(layout.names.begin(), "");
  }
  if (std::ssize(layout.names) != layout.columns) {
    refuse("line {}: the header has {}, but the rows have {}", header.number,
           counted(std::ssize(layout.names), "name"), counted(layout.columns, "field"));
  }
  layout.has_row_names = layout.names[0].empty() || layout.names[0] == "Unnamed: 0";
}

}  // namespace

bool is_missing(std::string_view field) {
  if (field.size() > 4) return false;
  const std::string word = lower(field);
  return word.empty() || word == "?" || word == "na" || word == "nan" || word == "n/a" ||
         word == "#n/a" || word == "null" || word == "<na>";
}

std::optional<double> read_number(std::string_view field, Decimal decimal) {
  if (decimal != Decimal::kComma) return to_number(field);
  if (field.find('.') != std::string_view::npos) return std::nullopt;
  std::string pointed(field);
  std::ranges::replace(pointed, ',', '.');
  return to_number(pointed);
}

bool next_row(Records& records, const TableLayout& layout) {
  while (records.next()) {
    if (records.line() < layout.first_line) continue;
    const std::span fields = records.fields();
    if (std::ssize(fields) >= layout.columns &&
        std::ranges::all_of(fields.subspan(layout.columns), &std::string_view::empty)) {
      return true;
    }
    if (fields[0].starts_with('#')) continue;
    refuse("line {} has {}, but the table has {}", records.line(),
           counted(std::ssize(fields), "field"), counted(layout.columns, "column"));
  }
  return false;
}

TableLayout find_layout(std::string_view text, const DataSettings& settings, LayoutHints hints) {
  TableLayout layout;
  layout.delimiter = hints.delimiter ? *hints.delimiter : find_delimiter(text);
  const std::vector<Line> sample = sample_lines(text, layout.delimiter);
  layout.columns = usual_size(sample).first;
  if (layout.columns < (hints.may_be_small || has_label_file(settings) ? 1 : 2)) {
    refuse("this is not a table with two or more columns, nor another format that ddsweep reads");
  }
  const auto first = std::ranges::find_if_not(
      sample, [&](const Line& line) { return is_title(line, layout.columns); });
  if (sample.end() - first < (hints.may_be_small && settings.header == Presence::kNo ? 1 : 2)) {
    refuse("the table has fewer than two rows");
  }
  std::span<const Line> lines(first, sample.end());
  if (is_summary(lines[0], lines.subspan(1), layout.columns)) lines = lines.subspan(1);
  const auto is_empty_at = [&](const Line& line) { return line.at(layout.columns - 1).empty(); };
  while (layout.columns > 1 && std::ranges::all_of(lines, is_empty_at)) --layout.columns;

  const bool has_header =
      settings.header == Presence::kAuto
          ? is_header(lines[0], lines.subspan(1), layout.columns, settings.label)
          : settings.header == Presence::kYes;
  if (has_header) {
    read_header(lines[0], lines.subspan(1), layout);
    lines = lines.subspan(1);
  } else if (first != sample.begin() && first[-1].at(0) == "#" &&
             first[-1].size() == layout.columns + 1) {
    read_header(first[-1], lines, layout);
  } else if (first != sample.begin() && first[-1].filled() > 1 &&
             !first[-1].at(0).starts_with('#')) {
    lines = {first - 1, sample.end()};  // with no header below it, that was a row and not a title
  }
  layout.first_line = lines[0].number;
  layout.decimal =
      settings.decimal == Decimal::kAuto ? find_decimal(lines, layout.delimiter) : settings.decimal;
  layout.is_text = find_text_columns(lines, layout.columns);
  return layout;
}

}  // namespace ddsweep
