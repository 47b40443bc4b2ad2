#include "ddsweep/model/cell_files.hpp"

#include <algorithm>
#include <cctype>

#include "ddsweep/core/digest.hpp"

namespace ddsweep {

Path folder_of_cell(const Path& file, const std::string& checksum, const Cell& cell) {
  constexpr std::size_t kLongestName = 100;
  const std::string text = cell.text();
  std::string name =
      replace_all(replace_all(text, "sweep.", ""), "params.", "").substr(0, kLongestName);
  // Nothing that a shell, or a program that builds a command from the path, would take apart.
  std::ranges::replace_if(
      name,
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '=' && c != '.' && c != '-'; },
      '_');
  return cells_folder_of(file) / (name + '_' + sha256(checksum + text).substr(0, 16));
}

}  // namespace ddsweep
