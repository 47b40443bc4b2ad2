#include "ddsweep/store/results_file.hpp"

#include <algorithm>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/hdf5/file.hpp"
#include "store/columns.hpp"
#include "store/groups.hpp"
#include "store/json.hpp"
#include "store/migration.hpp"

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
  file.set("schema", checksum(schema_json(header)));
  file.set("schema_crc32", checksum.value(), Type::kInt64);
  if (!header.ladders.empty()) {
    const auto& longest = std::ranges::max_element(header.ladders, {}, [](const auto& one) {
                            return one.second.size();
                          })->second;
    file.set("ladder", std::vector<double>(longest.begin(), longest.end()), Type::kInt64);
  }
  file.set("target_variance", header.target_variance);
  if (!header.data_warnings.empty()) file.set("data_warnings", join(header.data_warnings, "\n"));
  if (!header.input_shape.empty()) file.set("input_shape", header.input_shape);
  file.set("started", header.started);
  file.set("updated", header.updated);
  file.set("done_at_start", real(header.done_at_start), Type::kInt64);
}

Header read_header(const hdf5::Group& file) {
  Header header{.data_checksum = file.text("data_checksum"),
                .shape = {std::lround(file.number("inputs")), std::lround(file.number("outputs"))},
                .values = {},
                .libraries = file.text("library_versions"),
                .program_version = file.text("ddsweep_version"),
                .started = file.number("started"),
                .updated = file.number("updated"),
                .done_at_start = std::lround(file.number("done_at_start"))};
  if (file.has_attribute("target_variance")) {
    header.target_variance = file.number("target_variance");
  }
  if (file.has_attribute("input_shape")) header.input_shape = file.text("input_shape");
  if (file.has_attribute("data_warnings")) {
    const std::string lines = file.text("data_warnings");
    for (const std::string_view line : split(lines, '\n')) header.data_warnings.emplace_back(line);
  }
  return header;
}

// Format 1 has the same datasets, but no schema to say what they mean.
Results read_file_of_format(const hdf5::Group& file, double format) {
  Checksum checksum;
  Results results{read_header(file)};
  const Settings job = parse_settings(checksum(file.text("job")));
  std::vector<double> old_ladder;
  if (format == 1) {
    describe_format1(job, results.header);
    if (file.has_attribute("ladder")) old_ladder = checksum(file.numbers("ladder"));
  } else {
    // Checked first, because a damaged schema would misread all that follows.
    const std::string schema = checksum(file.text("schema"));
    if (checksum.value() != file.number("schema_crc32")) throw hdf5::Error("its checksum is wrong");
    read_schema_json(schema, job, results.header);
  }
  if (format <= 2) add_later_axes(results.header);
  read_columns(file, results, checksum);
  read_groups(file, results, checksum);
  if (checksum.value() != file.number("content_crc32")) throw hdf5::Error("its checksum is wrong");
  if (format == 1) upgrade_format1(results, old_ladder);
  if (format <= 2) upgrade_format2(results);
  return results;
}

void require_ours(const hdf5::Group& file, const Path& path) {
  if (!file.has_attribute("ddsweep_version") || !file.has_attribute("job")) {
    refuse("{} is not a ddsweep results file", path.string());
  }
}

}  // namespace

std::string encode_results(const Results& results) {
  constexpr std::size_t kUsualAxes = 10;
  std::size_t size = 1U << 16U;
  for (const Row& row : results.rows) {
    size +=
        sizeof(double) * (kUsualAxes + results.columns.size() + 8 * row.details->history.size()) +
        sizeof(float) * row.details->predictions.size();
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
    const double format = file.number("format_version");
    if (format > kFormatVersion) {
      refuse("{} has format {}, from ddsweep {}; upgrade to read it", path.string(), format,
             file.text("ddsweep_version"));
    }
    results =
        located(fmt::format("{}, from ddsweep {}", path.string(), file.text("ddsweep_version")),
                [&] { return read_file_of_format(file, format); });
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
