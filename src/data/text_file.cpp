// Whatever is not a file of arrays must be text. Formats that are not read are named.
#include <algorithm>
#include <array>
#include <cctype>

#include "data/formats.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

struct Foreign {
  std::string_view start;
  std::string_view extension;
  std::string_view what;
};

constexpr std::array<Foreign, 16> kForeign{{{"MATLAB 5", ".mat", "a MATLAB file older than 7.3"},
                                            {"PAR1", ".parquet", "a Parquet file"},
                                            {"ARROW1", ".feather", "a Feather file"},
                                            {"@relation", ".arff", "an ARFF file"},
                                            {"\x80\x02\x8a\x0a", ".pt", "a PyTorch file"},
                                            {"\x80\x02", ".pkl", "a Python pickle"},
                                            {"\x80\x03", ".pickle", "a Python pickle"},
                                            {"\x80\x04", ".joblib", "a Python pickle"},
                                            {"\x80\x05", ".pkl", "a Python pickle"},
                                            {"CDF\x01", ".nc", "a netCDF-3 file"},
                                            {"RDX", ".rds", "an R data file"},
                                            {"\xd0\xcf\x11\xe0", ".xls", "a spreadsheet"},
                                            {"SQLite format", ".sqlite", "an SQLite database"},
                                            {"BZh9", ".bz2", "a bzip2 archive"},
                                            {"\xfd\x37zXZ", ".xz", "an xz archive"},
                                            {"\x28\xb5\x2f\xfd", ".zst", "a Zstandard archive"}}};

// ARFF files open with comments.
std::string_view without_arff_comments(std::string_view text) {
  while ((text = trim(text)).starts_with('%')) {
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
  return text;
}

void refuse_foreign(const Path& path, std::string_view bytes) {
  const bool is_binary = bytes.find('\0') != std::string_view::npos;
  const std::string start = lower(without_arff_comments(bytes).substr(0, 20));
  for (const Foreign& format : kForeign) {
    const bool has_mark = start.starts_with(lower(format.start));
    // Text can begin with any letters, and be given any name.
    if (is_binary ? has_mark
                  : has_mark && std::isalpha(static_cast<unsigned char>(start[0])) == 0) {
      refuse_format(path, format.what);
    }
  }
  if (!is_binary || is_utf16(bytes)) return;
  const auto* const named = std::ranges::find(kForeign, path.extension(), &Foreign::extension);
  if (named != kForeign.end()) refuse_format(path, named->what);
  const std::string_view before = bytes.substr(0, bytes.find('\0'));
  refuse_format(
      path, fmt::format("binary (line {} has a NUL byte)", std::ranges::count(before, '\n') + 1));
}

}  // namespace

void refuse_format(const Path& path, std::string_view what) {
  refuse(
      "{} is {}, which ddsweep does not read. It reads text tables (CSV, TSV) and LIBSVM files, "
      "gzipped or not, NumPy's .npy and .npz, IDX, and HDF5 with netCDF-4 and MATLAB 7.3",
      path.string(), what);
}

TextFile read_text_file(const Path& path) {
  constexpr std::size_t kLongestLine = 64'000'000;
  std::string bytes = read_file(path);
  refuse_foreign(path, bytes);
  TextFile file{path, with_plain_newlines(as_text(std::move(bytes), path))};
  const std::string_view text = file.text;
  for (std::size_t start = 0; text.size() - start > kLongestLine;) {
    const std::size_t last = text.substr(start, kLongestLine).rfind('\n');
    if (last == std::string_view::npos) {
      refuse("{}: line {} is longer than the limit of {}", file.name,
             std::ranges::count(text.substr(0, start), '\n') + 1, bytes_text(kLongestLine));
    }
    start += last + 1;
  }
  return file;
}

}  // namespace ddsweep
