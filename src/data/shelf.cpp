#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>

#include <zip.h>

#include "data/array.hpp"
#include "data/formats.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/matrix.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/data/named_sets.hpp"
#include "ddsweep/hdf5/file.hpp"

namespace ddsweep {
namespace {

enum class Container : std::uint8_t { kNone, kFolder, kNpy, kIdx, kZip, kHdf5 };

Container container_of(const Path& path) {
  if (std::error_code ignored; is_directory(path, ignored)) return Container::kFolder;
  std::string start(6, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start == "\x93NUMPY" || path.string().ends_with(".npy.gz")) return Container::kNpy;
  if (path.string().ends_with("-ubyte") || path.string().ends_with("-ubyte.gz")) {
    return Container::kIdx;
  }
  if (start.starts_with("PK\x03\x04")) return Container::kZip;
  return start.starts_with("\x89HDF") || hdf5::is_hdf5(path) ? Container::kHdf5 : Container::kNone;
}

std::function<Array()> file_loader(const Path& path, Array (*parse)(std::string)) {
  return [=] {
    std::string bytes = read_file(path);
    return located(path.string(), [&] { return parse(std::move(bytes)); });
  };
}

Shelf folder_shelf(const Path& folder) {
  Shelf shelf;
  if (std::ranges::none_of(kIdxFiles, [&](std::string_view name) {
        return find_idx_file(folder, name).has_value();
      })) {
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
      if (entry.path().extension() == ".npy") {
        shelf[entry.path().stem()] = file_loader(entry.path(), parse_npy);
      }
    }
    if (shelf.empty()) {
      refuse("{} has no .npy files, and no IDX files such as {}", folder.string(), kIdxFiles[0]);
    }
    return shelf;
  }
  constexpr std::array<const char*, 4> kNames{"x_train", "y_train", "x_test", "y_test"};
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    const auto file = find_idx_file(folder, kIdxFiles[i]);
    if (!file) refuse("{} has no {}, gzipped or not", folder.string(), kIdxFiles[i]);
    shelf[kNames[i]] = file_loader(*file, parse_idx);
  }
  return shelf;
}

std::string unzip(zip_t* archive, const zip_stat_t& entry) {
  require_room(1, static_cast<double>(entry.size) / 8, 8);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive, entry.index, 0), zip_fclose);
  // libzip before 1.10 miscounts a read of more than 4 GiB.
  constexpr std::size_t kPiece = std::size_t{1} << 30U;
  std::string bytes = large_string(entry.size);
  bool whole = file != nullptr;
  for (std::size_t done = 0; whole && done < bytes.size(); done += kPiece) {
    const std::size_t wanted = std::min(kPiece, bytes.size() - done);
    whole = zip_fread(file.get(), &bytes[done], wanted) == static_cast<Index>(wanted);
  }
  // It checks the CRC only on reaching the end.
  if (char more = 0; !whole || zip_fread(file.get(), &more, 1) != 0) {
    refuse("it is damaged, or encrypted");
  }
  return bytes;
}

Shelf zip_shelf(const Path& path) {
  zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr) refuse("{} is a truncated or damaged zip file", path.string());
  const std::shared_ptr<zip_t> archive(opened, zip_discard);
  Shelf shelf;
  zip_stat_t entry{};
  for (zip_uint64_t i = 0; zip_stat_index(archive.get(), i, 0, &entry) == 0; ++i) {
    const std::string_view name = entry.name;
    if (name.ends_with("/data.pkl")) refuse_format(path, "a PyTorch file");
    if (name == "xl/workbook.xml" || name == "content.xml") refuse_format(path, "a spreadsheet");
    if (!name.ends_with(".npy")) continue;
    shelf[Path(entry.name).replace_extension()] = [=] {
      return located(fmt::format("{}: {}", path.string(), entry.name),
                     [&] { return parse_npy(unzip(archive.get(), entry)); });
    };
  }
  if (shelf.empty()) refuse_format(path, "a zip archive of other files than NumPy arrays");
  return shelf;
}

// Whether an array has the attributes by which netCDF marks missing values, or packs the others.
bool has_conventions(const hdf5::Dataset& dataset) {
  return std::ranges::any_of(
      std::array{"_FillValue", "missing_value", "scale_factor", "add_offset"},
      [&](const char* name) { return dataset.has_attribute(name); });
}

void apply_conventions(const hdf5::Dataset& dataset, std::span<double> values) {
  const auto numbers = [&](const char* name) {
    return dataset.has_attribute(name) ? dataset.numbers(name) : std::vector<double>();
  };
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const double mark : numbers(name)) {
      // The mark may have been saved with more digits than the values.
      std::ranges::replace(
          values, dataset.type() == hdf5::Type::kFloat32 ? static_cast<float>(mark) : mark, NAN);
    }
  }
  for (const double factor : numbers("scale_factor")) {
    for (double& value : values) value *= factor;
  }
  for (const double offset : numbers("add_offset")) {
    for (double& value : values) value += offset;
  }
}

Array read_hdf5_array(const hdf5::Dataset& dataset) {
  std::vector<Index> shape = dataset.shape();
  const bool from_matlab = dataset.has_attribute("MATLAB_class");  // whose first index runs fastest
  if (from_matlab) std::ranges::reverse(shape);
  double columns = 1;
  for (std::size_t i = 1; i < shape.size(); ++i) columns *= real(shape[i]);
  if (shape.empty() || real(shape[0]) * columns == 0) {
    refuse("the array is empty, or a single value");
  }
  const bool is_bytes = dataset.type() == hdf5::Type::kUint8;
  const bool stays_bytes = is_bytes && !from_matlab && !has_conventions(dataset);
  require_room(real(shape[0]), columns, stays_bytes ? 2 : 8);
  Array array{{shape[0], static_cast<Index>(columns)}, is_bytes && shape.size() > 2};
  if (dataset.holds_text()) {
    array.words = dataset.read_text();
  } else if (stays_bytes) {
    const std::vector<char> bytes = dataset.read<char>();
    array.table.bytes.assign(bytes.begin(), bytes.end());
  } else {
    std::vector<double> values = dataset.read<double>();
    apply_conventions(dataset, values);
    if (from_matlab) {
      const Matrix rows = Eigen::Map<const Columns>(values.data(), shape[0], array.table.columns);
      std::copy_n(rows.data(), rows.size(), values.begin());
    }
    for (double& value : values) value += 0.0;  // as TableBuilder does, for -0
    array.table.reals = std::move(values);
    narrow(array.table);
  }
  return array;
}

template <typename Body>
auto with_hdf5_errors(const std::string& place, const Body& body) {
  try {
    return located(place, body);
  } catch (const hdf5::Error& error) {
    refuse("{}: cannot be read as an array of numbers: {}", place, error.what());
  }
}

Shelf hdf5_shelf(const Path& path) {
  Shelf shelf;
  for (const std::string& name :
       with_hdf5_errors(path, [&] { return hdf5::open_file(path).dataset_names(); })) {
    shelf[name] = [=] {
      return with_hdf5_errors(path.string() + ": " + name,
                              [&] { return read_hdf5_array(hdf5::open_file(path).dataset(name)); });
    };
  }
  return shelf;
}

}  // namespace

bool holds_arrays(const Path& path) { return container_of(path) != Container::kNone; }

Shelf open_shelf(const Path& path) {
  switch (container_of(path)) {
    case Container::kFolder:
      return folder_shelf(path);
    case Container::kZip:
      return zip_shelf(path);
    case Container::kHdf5:
      return hdf5_shelf(path);
    case Container::kIdx:
      return {{"", file_loader(path, parse_idx)}};
    default:
      return {{"", file_loader(path, parse_npy)}};
  }
}

std::optional<Path> find_idx_file(const Path& folder, std::string_view name) {
  // Some unpackers restore the archive's inner name, which has a dot before "idx".
  std::string dotted(name);
  dotted[dotted.find("-idx")] = '.';
  for (const std::string& stem : {std::string(name), dotted}) {
    for (const char* suffix : {"", ".gz"}) {
      if (std::error_code ignored; is_regular_file(folder / (stem + suffix), ignored)) {
        return folder / (stem + suffix);
      }
    }
  }
  return std::nullopt;
}

}  // namespace ddsweep
