#include "store/groups.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

using hdf5::Type;

template <typename T>
void add_array(const hdf5::Group& group, const std::string& name, const std::vector<T>& values,
               Type type, const std::vector<const hdf5::Dataset*>& dimensions, Checksum& checksum) {
  std::vector<Index> shape;
  for (const hdf5::Dataset* dimension : dimensions) shape.push_back(dimension->shape()[0]);
  hdf5::Dataset dataset = group.add<T>(name, checksum(std::span(values)), type, shape);
  for (unsigned i = 0; i < dimensions.size(); ++i) dataset.attach_scale(*dimensions[i], i);
  dataset.close();
}

Row& row_at(std::span<Row> rows, double position) {
  if (position < 0 || position >= real(std::ssize(rows))) {
    throw hdf5::Error("a row number is out of range");
  }
  return rows[static_cast<std::size_t>(position)];
}

// One line for each failed row, in order.
void write_failures(const hdf5::Group& file, std::span<const Row> rows, Checksum& checksum) {
  std::string text;
  for (const Row& row : rows) {
    if (row.ok()) continue;
    std::ranges::replace_copy(row.reason, std::back_inserter(text), '\n', ' ');
    text += '\n';
  }
  if (text.empty()) return;
  hdf5::Group group = file.add_group("failures");
  group.set("reasons", checksum(text));
  group.close();
}

void read_failures(const hdf5::Group& group, std::span<Row> rows, Checksum& checksum) {
  const std::string text = checksum(group.text("reasons"));
  const auto lines = split(text, '\n');
  auto line = lines.begin();
  for (Row& row : rows) {
    if (!row.ok() && line != lines.end()) row.reason = *line++;
  }
}

void write_history(const hdf5::Group& file, std::span<const Row> rows, Checksum& checksum) {
  std::vector<double> owners;
  std::vector<std::vector<double>> fields(kHistoryFields.size());
  for (Index i = 0; i < std::ssize(rows); ++i) {
    for (const Snapshot& snapshot : rows[i].history) {
      owners.push_back(real(i));
      for (std::size_t field = 0; field < fields.size(); ++field) {
        fields[field].push_back(snapshot[field]);
      }
    }
  }
  if (owners.empty()) return;
  hdf5::Group group = file.add_group("history");
  hdf5::Dataset entry = add_counter(group, "entry", std::ssize(owners));
  add_array(group, "row", owners, Type::kInt64, {&entry}, checksum);
  for (std::size_t field = 0; field < fields.size(); ++field) {
    add_array(group, std::string(kHistoryFields[field]), fields[field],
              field == 0 ? Type::kInt64 : Type::kFloat64, {&entry}, checksum);
  }
  entry.close();
  group.close();
}

void read_history(const hdf5::Group& group, std::span<Row> rows, Checksum& checksum) {
  const std::vector<double> owners = checksum(group.dataset("row").read<double>());
  std::vector<Snapshot> snapshots(owners.size());
  for (std::size_t field = 0; field < kHistoryFields.size(); ++field) {
    const auto values = checksum(group.dataset(std::string(kHistoryFields[field])).read<double>());
    if (values.size() != owners.size()) throw hdf5::Error("its histories differ in length");
    for (std::size_t i = 0; i < values.size(); ++i) snapshots[i][field] = values[i];
  }
  for (std::size_t i = 0; i < owners.size(); ++i) {
    row_at(rows, owners[i]).history.push_back(snapshots[i]);
  }
}

// A row that kept fewer examples than others is padded with NaN.
void write_predictions(const hdf5::Group& file, const Results& results, Checksum& checksum) {
  const std::vector<double>& targets = results.header.kept_targets;
  std::vector<double> owners;
  std::vector<float> outputs;
  for (Index i = 0; i < std::ssize(results.rows); ++i) {
    const std::vector<float>& own = results.rows[i].predictions;
    if (own.empty()) continue;
    owners.push_back(real(i));
    outputs.insert(outputs.end(), own.begin(), own.end());
    outputs.resize(owners.size() * targets.size(), NAN);
  }
  if (owners.empty()) return;
  hdf5::Group group = file.add_group("predictions");
  hdf5::Dataset kept = add_counter(group, "kept", std::ssize(owners));
  hdf5::Dataset example =
      add_counter(group, "example", std::ssize(targets) / results.header.shape.outputs);
  hdf5::Dataset output = add_counter(group, "output", results.header.shape.outputs);
  add_array(group, "row", owners, Type::kInt64, {&kept}, checksum);
  add_array(group, "targets", targets, Type::kFloat64, {&example, &output}, checksum);
  add_array(group, "outputs", outputs, Type::kFloat32, {&kept, &example, &output}, checksum);
  for (hdf5::Dataset* dimension : {&kept, &example, &output}) dimension->close();
  group.close();
}

void read_predictions(const hdf5::Group& group, Results& results, Checksum& checksum) {
  const std::vector<double> owners = checksum(group.dataset("row").read<double>());
  results.header.kept_targets = checksum(group.dataset("targets").read<double>());
  const std::vector<float> outputs = checksum(group.dataset("outputs").read<float>());
  const std::size_t size = results.header.kept_targets.size();
  if (outputs.size() != owners.size() * size) {
    throw hdf5::Error("its predictions have the wrong size");
  }
  for (std::size_t i = 0; i < owners.size(); ++i) {
    const auto own = std::span(outputs).subspan(i * size, size);
    const auto padding = std::ranges::find_if(own, [](float value) { return std::isnan(value); });
    row_at(results.rows, owners[i]).predictions.assign(own.begin(), padding);
  }
}

}  // namespace

hdf5::Dataset add_counter(const hdf5::Group& group, const std::string& name, Index size) {
  std::vector<double> values(size);
  std::iota(values.begin(), values.end(), 0);
  hdf5::Dataset dataset = group.add<double>(name, values, Type::kInt64);
  dataset.make_scale(name);
  return dataset;
}

void write_groups(const hdf5::Group& file, const Results& results, Checksum& checksum) {
  write_failures(file, results.rows, checksum);
  write_history(file, results.rows, checksum);
  write_predictions(file, results, checksum);
}

void read_groups(const hdf5::Group& file, Results& results, Checksum& checksum) {
  if (file.has("failures")) read_failures(file.group("failures"), results.rows, checksum);
  if (file.has("history")) read_history(file.group("history"), results.rows, checksum);
  if (file.has("predictions")) read_predictions(file.group("predictions"), results, checksum);
}

}  // namespace ddsweep
