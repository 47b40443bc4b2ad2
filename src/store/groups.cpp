#include "store/groups.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "store/json.hpp"
#include "store/migration.hpp"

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
    std::ranges::replace_copy(row.details->reason, std::back_inserter(text), '\n', ' ');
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
    if (!row.ok() && line != lines.end()) row.details.edit().reason = *line++;
  }
}

// One line for each row that has one: its position, and the text.
void write_caveats(const hdf5::Group& file, std::span<const Row> rows, Checksum& checksum) {
  std::string text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i].has_caveat()) continue;
    text += fmt::format("{} {}\n", i, replace_all(rows[i].details->reason, "\n", " "));
  }
  if (text.empty()) return;
  hdf5::Group group = file.add_group("caveats");
  group.set("reasons", checksum(text));
  group.close();
}

void read_caveats(const hdf5::Group& group, std::span<Row> rows, Checksum& checksum) {
  const std::string text = checksum(group.text("reasons"));
  for (const std::string_view line : split(trim(text), '\n')) {
    const std::size_t blank = line.find(' ');
    const double row = to_number(line.substr(0, blank)).value_or(-1);
    const bool exists = row >= 0 && row < real(std::ssize(rows));
    if (!exists) throw hdf5::Error("a caveat has no row");
    rows[std::lround(row)].details.edit().reason = line.substr(blank + 1);
  }
}

void write_history(const hdf5::Group& file, std::span<const Row> rows, Checksum& checksum) {
  std::vector<double> owners;
  std::vector<std::string> fields;
  Values::Names known;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    for (const Values& snapshot : rows[i].details->history) {
      owners.push_back(real(i));
      if (std::exchange(known, snapshot.names()) == snapshot.names()) continue;
      for (const Name name : *known) {
        if (std::ranges::count(fields, *name) == 0) fields.push_back(*name);
      }
    }
  }
  if (owners.empty()) return;
  hdf5::Group group = file.add_group("history");
  group.set("fields", join(fields, " "));
  hdf5::Dataset entry = add_counter(group, "entry", std::ssize(owners));
  add_array(group, "row", owners, Type::kInt64, {&entry}, checksum);
  for (const std::string& field : fields) {
    const Name name(field);
    std::vector<double> values;
    for (const Row& row : rows) {
      for (const Values& snapshot : row.details->history) values.push_back(snapshot[name]);
    }
    const bool counts = field == fields.front() && std::ranges::all_of(values, [](double one) {
                          return one == std::round(one);
                        });
    add_array(group, field, values, counts ? Type::kInt64 : Type::kFloat64, {&entry}, checksum);
  }
  entry.close();
  group.close();
}

void read_history(const hdf5::Group& group, std::span<Row> rows, Checksum& checksum) {
  const std::string fields =
      group.has_attribute("fields") ? group.text("fields") : format1_history_fields();
  std::vector<Name> names;
  for (const std::string_view field : split(fields, ' ')) names.emplace_back(std::string(field));
  const std::vector<double> owners = checksum(group.dataset("row").read<double>());
  std::vector snapshots(owners.size(), Values(Values::Names(names)));
  for (const Name name : names) {
    const auto values = checksum(group.dataset(*name).read<double>());
    if (values.size() != owners.size()) throw hdf5::Error("its histories differ in length");
    for (std::size_t i = 0; i < values.size(); ++i) snapshots[i].set(name, values[i]);
  }
  for (std::size_t i = 0; i < owners.size(); ++i) {
    row_at(rows, owners[i]).details.edit().history.push_back(std::move(snapshots[i]));
  }
}

// A row that kept fewer examples than others is padded with NaN. The targets are stored once,
// unless the rows have different test examples, as they do when a generator's key is swept.
void write_predictions(const hdf5::Group& file, const Results& results, Checksum& checksum) {
  std::vector<double> owners;
  std::set<Interned<std::vector<double>>> distinct;
  for (Index i = 0; i < std::ssize(results.rows); ++i) {
    if (results.rows[i].details->predictions.empty()) continue;
    owners.push_back(real(i));
    distinct.insert(results.rows[i].details->targets);
  }
  if (owners.empty()) return;
  const std::vector<double>& longest =
      *std::ranges::max(distinct, {}, [](const auto& targets) { return targets->size(); });
  const bool are_shared = std::ranges::all_of(distinct, [&](const auto& targets) {
    return std::equal(targets->begin(), targets->end(), longest.begin());
  });
  std::vector<double> targets = are_shared ? longest : std::vector<double>();
  std::vector<float> outputs;
  outputs.reserve(owners.size() * longest.size());
  if (!are_shared) targets.reserve(outputs.capacity());
  for (const Row& row : results.rows) {
    if (row.details->predictions.empty()) continue;
    const std::size_t end = outputs.size() + longest.size();
    outputs.insert(outputs.end(), row.details->predictions.begin(), row.details->predictions.end());
    outputs.resize(end, NAN);
    if (are_shared) continue;
    targets.insert(targets.end(), row.details->targets->begin(), row.details->targets->end());
    targets.resize(end, kNotMeasured);
  }
  hdf5::Group group = file.add_group("predictions");
  hdf5::Dataset kept = add_counter(group, "kept", std::ssize(owners));
  hdf5::Dataset example =
      add_counter(group, "example", std::ssize(longest) / results.header.shape.outputs);
  hdf5::Dataset output = add_counter(group, "output", results.header.shape.outputs);
  const std::vector<const hdf5::Dataset*> all{&kept, &example, &output};
  add_array(group, "row", owners, Type::kInt64, {&kept}, checksum);
  add_array(group, "targets", targets, Type::kFloat64,
            {all.begin() + (are_shared ? 1 : 0), all.end()}, checksum);
  add_array(group, "outputs", outputs, Type::kFloat32, all, checksum);
  for (hdf5::Dataset* dimension : {&kept, &example, &output}) dimension->close();
  group.close();
}

template <typename T>
std::vector<T> without_padding(const std::vector<T>& all, std::size_t first, std::size_t size) {
  const auto own = std::span(all).subspan(first, size);
  return {own.begin(), std::ranges::find_if(own, [](T value) { return std::isnan(value); })};
}

void read_predictions(const hdf5::Group& group, Results& results, Checksum& checksum) {
  const std::vector<double> owners = checksum(group.dataset("row").read<double>());
  const std::vector<double> targets = checksum(group.dataset("targets").read<double>());
  const std::vector<float> outputs = checksum(group.dataset("outputs").read<float>());
  const std::size_t size = outputs.size() / std::max<std::size_t>(owners.size(), 1);
  const bool are_shared = targets.size() == size;
  if (outputs.size() != owners.size() * size || (!are_shared && targets.size() != outputs.size())) {
    throw hdf5::Error("its predictions have the wrong size");
  }
  Interned<std::vector<double>> own;
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (i == 0 || !are_shared) own = Interned(without_padding(targets, i * size, size));
    Row& row = row_at(results.rows, owners[i]);
    row.details.edit().predictions = without_padding(outputs, i * size, size);
    row.details.edit().targets = own;
  }
}

void write_provenance(const hdf5::Group& file, std::span<const Row> rows, Checksum& checksum) {
  if (rows.empty()) return;
  std::vector<Interned<Provenance>> runs;
  std::vector<double> places;
  places.reserve(rows.size());
  for (const Row& row : rows) {
    places.push_back(real(std::ranges::find(runs, row.provenance) - runs.begin()));
    if (places.back() == real(std::ssize(runs))) runs.push_back(row.provenance);
  }
  hdf5::Group group = file.add_group("provenance");
  group.set("runs", checksum(provenance_json(runs)));
  hdf5::Dataset cell = file.dataset("cell");
  add_array(group, "run", places, runs.size() > 127 ? Type::kInt32 : Type::kInt8, {&cell},
            checksum);
  cell.close();
  group.close();
}

void read_provenance(const hdf5::Group& group, std::span<Row> rows, Checksum& checksum) {
  const auto runs = read_provenance_json(checksum(group.text("runs")));
  const std::vector<double> places = checksum(group.dataset("run").read<double>());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i >= places.size() || places[i] < 0 || places[i] >= real(std::ssize(runs))) {
      throw hdf5::Error("a run's number is out of range");
    }
    rows[i].provenance = runs[static_cast<std::size_t>(places[i])];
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
  write_caveats(file, results.rows, checksum);
  write_history(file, results.rows, checksum);
  write_predictions(file, results, checksum);
  write_provenance(file, results.rows, checksum);
}

void read_groups(const hdf5::Group& file, Results& results, Checksum& checksum) {
  if (file.has("failures")) read_failures(file.group("failures"), results.rows, checksum);
  if (file.has("caveats")) read_caveats(file.group("caveats"), results.rows, checksum);
  if (file.has("history")) read_history(file.group("history"), results.rows, checksum);
  if (file.has("predictions")) read_predictions(file.group("predictions"), results, checksum);
  if (file.has("provenance")) read_provenance(file.group("provenance"), results.rows, checksum);
}

}  // namespace ddsweep
