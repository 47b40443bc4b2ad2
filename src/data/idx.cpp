// IDX: two zero bytes, a type, a rank, one big-endian 32-bit size per dimension, then the values.
#include "data/idx.hpp"

#include <algorithm>
#include <cstdint>

#include "ddsweep/core/error.hpp"
#include "ddsweep/data/named_sets.hpp"

namespace ddsweep {
namespace {

Table read_idx(const Path& folder, std::string_view name) {
  const auto path = find_idx_file(folder, name);
  if (!path) refuse("{} has no {}, gzipped or not", folder.string(), name);
  std::string bytes = read_file(*path);
  return located(path->string(), [&] { return parse_idx(std::move(bytes)); });
}

Examples read_examples(const Path& folder, std::string_view images, std::string_view labels) {
  Examples examples{read_idx(folder, images), {}};
  examples.inputs.divisor = 255;
  const Table classes = read_idx(folder, labels);
  if (classes.rows != examples.size() || classes.columns != 1) {
    refuse("{} has {} images, but {} has {} x {} labels", (folder / images).string(),
           examples.size(), labels, classes.rows, classes.columns);
  }
  for (const char label : classes.bytes) {
    examples.targets.labels.push_back(static_cast<std::uint8_t>(label));
  }
  return examples;
}

}  // namespace

Table parse_idx(std::string bytes) {
  const auto byte = [&](Index at) { return static_cast<std::uint8_t>(bytes[at]); };
  if (bytes.size() < 4 || byte(0) != 0 || byte(1) != 0 || byte(3) == 0) refuse("not an IDX file");
  if (byte(2) != 0x08) refuse("IDX type {:#04x} is not unsigned bytes", byte(2));
  const Index header = 4 + 4 * byte(3);
  if (std::ssize(bytes) < header) refuse("truncated inside its header");
  const auto size_at = [&](Index at) {
    return ((byte(at) * 256.0 + byte(at + 1)) * 256 + byte(at + 2)) * 256 + byte(at + 3);
  };
  const double rows = size_at(4);
  double columns = 1;
  for (Index at = 8; at < header; at += 4) columns *= size_at(at);
  if (rows * columns == 0) refuse("the array is empty");
  const double present = real(std::ssize(bytes) - header);
  if (present != rows * columns) {
    refuse("{}: its header promises {} x {} bytes, but {} follow",
           present < rows * columns ? "truncated" : "too long", rows, columns, present);
  }
  bytes.erase(0, header);
  return {static_cast<Index>(rows), static_cast<Index>(columns), std::move(bytes), {}, 1};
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

Dataset read_idx_folder(const Path& folder) {
  Dataset data;
  data.train = read_examples(folder, kIdxFiles[0], kIdxFiles[1]);
  data.test = read_examples(folder, kIdxFiles[2], kIdxFiles[3]);
  data.train.targets.outputs = data.test.targets.outputs =
      1 + std::max(std::ranges::max(data.train.targets.labels),
                   std::ranges::max(data.test.targets.labels));
  return data;
}

}  // namespace ddsweep
