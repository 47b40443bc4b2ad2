#include "ddsweep/store/results_file.hpp"

#include <algorithm>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/hdf5/file.hpp"
#include "ddsweep/job/options.hpp"
#include "store/groups.hpp"

namespace ddsweep {
namespace {

using hdf5::Type;

void write_header(const hdf5::Group& file, const Header& header, Checksum& checksum) {
  file.set("format_version", kFormatVersion, Type::kInt32);
  file.set("ddsweep_version", header.program_version);
  file.set("library_versions", header.libraries);
  file.set("job", checksum(settings_text(settings_of(header.job))));
  file.set("data_checksum", header.data_checksum);
  file.set("inputs", real(header.shape.inputs), Type::kInt64);
  file.set("outputs", real(header.shape.outputs), Type::kInt64);
  if (!header.ladder.empty()) {
    file.set("ladder", checksum(std::vector<double>(header.ladder.begin(), header.ladder.end())),
             Type::kInt64);
  }
  file.set("started", header.started);
  file.set("updated", header.updated);
  file.set("done_at_start", real(header.done_at_start), Type::kInt64);
}

Header read_header(const hdf5::Group& file, Checksum& checksum) {
  Header header;
  header.program_version = file.text("ddsweep_version");
  header.libraries = file.text("library_versions");
  header.job = make_job(parse_settings(checksum(file.text("job"))));
  header.data_checksum = file.text("data_checksum");
  header.shape = {std::lround(file.number("inputs")), std::lround(file.number("outputs"))};
  if (file.has_attribute("ladder")) {
    for (const double width : checksum(file.numbers("ladder"))) {
      header.ladder.push_back(std::lround(width));
    }
  }
  header.started = file.number("started");
  header.updated = file.number("updated");
  header.done_at_start = std::lround(file.number("done_at_start"));
  return header;
}

void write_columns(const hdf5::Group& file, const Results& results, Checksum& checksum) {
  std::vector<double> values(results.rows.size());
  hdf5::Dataset cell = add_counter(file, "cell", std::ssize(values));
  const auto add = [&](std::string_view name, std::string_view meaning, Type type,
                       const auto& value_of) {
    std::ranges::transform(results.rows, values.begin(), value_of);
    // Whole numbers have no NaN, and a zero would pass for a measurement.
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
      type = Type::kFloat64;
    }
    hdf5::Dataset dataset = file.add<double>(std::string(name), checksum(std::span(values)), type);
    dataset.attach_scale(cell);
    dataset.set("long_name", meaning);
    return dataset;
  };

  for (const AxisInfo& axis : all_axes()) {
    if (!has_axis(results.header.job.model.kind, axis.axis)) continue;
    add(axis.name, axis.meaning, is_stored_whole(axis) ? Type::kInt64 : Type::kFloat64,
        [&](const Row& row) { return row.cell[axis.axis]; })
        .close();
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < results.columns.size(); ++i) {
    if (i == kSeconds) {
      hdf5::Dataset status = add("status", "0 if the cell was computed", Type::kInt8,
                                 [](const Row& row) { return static_cast<double>(row.status); });
      status.set("flag_values", std::array{0.0, 1.0, 2.0, 3.0}, Type::kInt8);
      status.set("flag_meanings",
                 join(std::vector<std::string>(kStatusNames.begin(), kStatusNames.end()), " "));
      status.close();
    }
    const Column& column = results.columns[i];
    hdf5::Dataset dataset =
        add(column.name, column.meaning, column.integer ? Type::kInt64 : Type::kFloat64,
            [&](const Row& row) { return row.values[i]; });
    if (!column.units.empty()) dataset.set("units", column.units);
    dataset.close();
    names.push_back(column.name);
  }
  cell.close();
  file.set("measured", join(names, " "));
}

void read_columns(const hdf5::Group& file, Results& results, Checksum& checksum) {
  const std::string names = file.text("measured");
  const auto measured = split(names, ' ');
  const std::vector<Index> shape = file.dataset("cell").shape();
  if (measured.size() < kCommonColumns || shape.size() != 1) {
    throw hdf5::Error("columns are missing");
  }
  results.rows.assign(shape[0], {{}, std::vector<double>(measured.size())});
  const auto read = [&](std::string_view name, const auto& store) {
    hdf5::Dataset dataset = file.dataset(std::string(name));
    if (dataset.shape() != shape) throw hdf5::Error("its columns differ in length");
    const std::vector<double> values = checksum(dataset.read<double>());
    for (std::size_t i = 0; i < values.size(); ++i) store(results.rows[i], values[i]);
    return dataset;
  };

  for (const AxisInfo& axis : all_axes()) {
    if (!has_axis(results.header.job.model.kind, axis.axis)) continue;
    read(axis.name, [&](Row& row, double value) { row.cell[axis.axis] = value; });
  }
  for (std::size_t i = 0; i < measured.size(); ++i) {
    if (i == kSeconds) {
      read("status", [](Row& row, double value) { row.status = Status(std::lround(value)); });
    }
    const hdf5::Dataset dataset =
        read(measured[i], [&](Row& row, double value) { row.values[i] = value; });
    results.columns.push_back({std::string(measured[i]), dataset.text("long_name"),
                               dataset.type() != Type::kFloat64,
                               dataset.has_attribute("units") ? dataset.text("units") : ""});
  }
}

void require_ours(const hdf5::Group& file, const Path& path) {
  if (!file.has_attribute("ddsweep_version") || !file.has_attribute("job")) {
    refuse("{} is not a ddsweep results file", path.string());
  }
}

}  // namespace

std::string encode_results(const Results& results) {
  std::size_t size = 1U << 16U;
  for (const Row& row : results.rows) {
    size += sizeof(double) * (kAxisCount + 3 + row.values.size() + 8 * row.history.size()) +
            sizeof(float) * results.header.kept_targets.size();
  }
  return hdf5::make_image(size, [&](const hdf5::Group& file) {
    Checksum checksum;
    write_header(file, results.header, checksum);
    write_columns(file, results, checksum);
    write_groups(file, results, checksum);
    file.set("content_crc32", checksum.value(), Type::kInt64);
  });
}

Results decode_results(std::string& bytes, const Path& path) {
  bool is_ours = false;
  Results results;
  const auto read = [&](const hdf5::Group& file) {
    require_ours(file, path);
    is_ours = true;
    if (const double format = file.number("format_version"); format > kFormatVersion) {
      refuse("{} has format {}, from ddsweep {}; upgrade to read it", path.string(), format,
             file.text("ddsweep_version"));
    }
    Checksum checksum;
    results.header =
        located(fmt::format("{}, from ddsweep {}", path.string(), file.text("ddsweep_version")),
                [&] { return read_header(file, checksum); });
    read_columns(file, results, checksum);
    read_groups(file, results, checksum);
    if (checksum.value() != file.number("content_crc32")) {
      throw hdf5::Error("its checksum is wrong");
    }
  };
  try {
    hdf5::read_image(bytes, read);
  } catch (const hdf5::Error& error) {
    throw DamagedFile(error.what(), is_ours);
  }
  return results;
}

void refuse_foreign_file(const Path& path) {
  try {
    require_ours(hdf5::open_file(path), path);
  } catch (const hdf5::Error&) {  // NOLINT(bugprone-empty-catch): decode_results will tell
  }
}

}  // namespace ddsweep
