// This describes the models as they were in each format, and must not follow their later changes.
#include "store/migration.hpp"

#include <algorithm>

namespace ddsweep {
namespace {

using enum Parameter::Type;

const Name kSwitchPoint("sweep.switch_point");
const Name kRadius("sweep.radius");
const Name kScratchEpochs("network.scratch_epochs");
const Name kDiagnostics("measure.diagnostics");
const Name kTheory("measure.theory");
const Name kHistory("measure.history");

// A program of the user's may have added the feature map.
std::vector<Parameter> old_ridge_parameters(const std::string& map) {
  const Name features("model.features");
  return {{.key = Name("sweep.penalty"),
           .meaning = "weight of the squared distance from the anchor",
           .label = "penalty λ"},
          {.key = kRadius, .meaning = "norm of the anchor", .label = "radius R"},
          {.key = features, .type = kWord, .words = {map}},
          {.key = Name("model.bandwidth"),
           .used_if = {{features, {"relu", "forest", "identity"}, true}}},
          {.key = Name("model.leaves"),
           .type = kWhole,
           .used_if = {{features, {"relu", "fourier", "identity"}, true}}},
          {.key = Name("model.bias"), .type = kFlag},
          {.key = Name("model.anchor"), .type = kWord, .words = {"gaussian", "constant"}},
          measure_flag(kDiagnostics),
          measure_flag(kTheory)};
}

std::vector<Parameter> old_network_parameters() {
  const Name patience("network.patience");
  return {{.key = kSwitchPoint,
           .meaning = "width from which weight reuse is off",
           .type = kWhole,
           .words = {"threshold"},
           .infinity = "never",
           .marker = "reuse off"},
          {.key = Name("network.epochs"), .type = kWhole, .column = "max_epochs"},
          {.key = Name("network.batch"), .type = kWhole},
          {Name("network.step")},
          {Name("network.momentum")},
          {Name("network.weight_decay")},
          {Name("network.init_scale")},
          {.key = Name("network.growth_scale"), .used_if = {{kSwitchPoint, {"0"}, true}}},
          {.key = kScratchEpochs, .type = kWord, .words = {"same", "cumulative"}},
          {.key = Name("network.schedule"), .type = kWord, .words = {"constant", "belkin"}},
          {.key = patience, .type = kWhole},
          {.key = Name("network.validation_samples"),
           .type = kWhole,
           .used_if = {{patience, {"0"}, true}}},
          measure_flag(kHistory)};
}

Parameter choice(const char* key, const std::string& word) {
  return {.key = Name(key), .type = kWord, .fallback = word, .words = {word}};
}

std::vector<Parameter> later_generator_axes() {
  const std::vector<Condition> if_generated{{kSource, {"gaussian"}}};
  Parameter teacher = choice("data.teacher", "linear");
  teacher.used_if = if_generated;
  return {{.key = kSpectrum, .fallback = "0", .used_if = if_generated},
          teacher,
          {.key = kSignal, .fallback = "0", .used_if = if_generated}};
}

std::vector<Parameter> later_network_axes() {
  const Name kernels("network.kernels");
  const auto number = [&](const char* key, const char* value, bool is_for_kernels) {
    return Parameter{.key = Name(key),
                     .type = kWhole,
                     .fallback = value,
                     .used_if = {{kernels, {"none"}, is_for_kernels}},
                     .must_be_used = true};
  };
  return {{.key = kernels, .type = kSizes, .fallback = "none", .words = {"none"}},
          number("network.depth", "1", false),
          number("network.stride", "1", true),
          number("network.padding", "0", true),
          choice("network.activation", "relu"),
          choice("network.loss", "mse"),
          choice("network.optimizer", "sgd"),
          choice("network.init", "glorot")};
}

// The settings of ladders are cells too, whose entries must be in the order of the schema.
void add_axes(Header& header, Name before, const std::vector<Parameter>& axes) {
  Schema schema = *header.job.schema;
  schema.parameters.insert(std::ranges::find(schema.parameters, before, &Parameter::key),
                           axes.begin(), axes.end());
  header.job = make_job({&schema, 1}, settings_of(header.job));
  for (const Parameter& axis : axes) {
    if (header.job.uses(axis)) header.values[axis.key] = {header.job[axis.key]};
  }
  Ladders ladders;
  for (auto& [setting, ladder] : header.ladders) {
    Cell::Entries entries;
    for (const Parameter& one : schema.parameters) {
      const bool is_new = std::ranges::count(axes, one.key, &Parameter::key) > 0;
      entries.emplace_back(one.key,
                           is_new && header.job.uses(one) ? header.job[one.key] : setting[one.key]);
    }
    ladders[Cell(std::move(entries))] = std::move(ladder);
  }
  header.ladders = std::move(ladders);
}

void upgrade_columns(std::vector<Column>& columns) {
  const std::map<std::string, std::pair<std::string, bool>> labels{
      {"train_mse", {"training loss", false}},
      {"train_error", {"training error", false}},
      {"loo_mse", {"leave-one-out loss", true}},
      {"gcv_mse", {"GCV loss", false}},
      {"predicted_mse", {"spectrum theory", true}},
      {"sample_predicted_mse", {"sample theory", true}},
      {"short_test_mse", {"short-run test loss", false}}};
  for (Column& column : columns) {
    if (!labels.contains(*column.name)) continue;
    std::tie(column.label, column.estimates_test_loss) = labels.at(*column.name);
  }
  const std::vector<Column> common = common_columns();
  columns.insert(columns.begin() + 1, *std::ranges::find(common, kThreshold, &Column::name));
}

Index old_threshold(const Header& header, Index samples) {
  if (header.job.schema->kind == "ridge") return samples;
  const auto [inputs, outputs, layout] = header.shape;
  return std::max<Index>(1, ceil_div((samples - 1) * outputs, inputs + 1 + outputs));
}

// Only its values tell which measures a row was computed with.
void add_provenance(Results& results) {
  const Name leave_one_out("loo_mse");
  const Name prediction("sample_predicted_mse");
  Interned<Provenance> last;
  for (Row& row : results.rows) {
    Provenance provenance{results.header.program_version};
    MeasureCounts& measures = provenance.measures;
    if (!std::isnan(row[leave_one_out])) measures[kDiagnostics] = 1;
    if (!std::isnan(row[prediction]) || row.cell[kRadius].number() > 0) measures[kTheory] = 1;
    if (!row.details->history.empty()) measures[kHistory] = 1;
    if (const Index kept = std::ssize(row.details->predictions) / results.header.shape.outputs;
        kept > 0) {
      measures[kPredictions] = real(kept);
    }
    if (provenance != *last) last = Interned(std::move(provenance));
    row.provenance = last;
  }
}

// The file had one ladder for all its rows.
void add_ladders(Results& results, std::span<const double> ladder) {
  for (const Row& row : results.rows) {
    const double width = real(row.cell.width());
    if (row.ok() &&
        (width < row.cell[kSwitchPoint].number() || row.cell[kScratchEpochs].is("cumulative"))) {
      results.header.ladders[row.cell.setting()].assign(ladder.begin(),
                                                        std::ranges::upper_bound(ladder, width));
    }
  }
}

// `switch_point = threshold` was stored only as the width that it meant.
void restore_words(Results& results) {
  const std::span<const Value> listed = results.header.job.list(kSwitchPoint);
  if (listed.empty() || !listed.back().is_word()) return;
  std::vector<Row> rows;
  for (Row& row : results.rows) {
    if (const Value point = row.cell[kSwitchPoint]; point.number() == row[kThreshold]) {
      if (std::ranges::count(listed, point) > 0) rows.push_back(row);
      row.cell = row.cell.with(kSwitchPoint, listed.back());
    }
    rows.push_back(std::move(row));
  }
  std::ranges::sort(rows, {}, &Row::cell);
  results.rows = std::move(rows);
}

}  // namespace

void describe_format1(const Settings& job, Header& header) {
  const auto map = job.find("model.features");
  const Schema schema =
      map == job.end() ? make_schema("network", old_network_parameters(), data_parameters())
                       : make_schema("ridge", old_ridge_parameters(map->second), data_parameters());
  header.job = make_job({&schema, 1}, job);
  header.values = Header{header.job}.values;
  // Rows of an earlier job may use it, though the latest job does not.
  if (const Name growth("network.growth_scale"); schema.find(growth) != nullptr) {
    header.values[growth] = {header.job[growth]};
  }
  if (const DataSettings data = data_settings(header.job); data.source == "gaussian") {
    header.data_checksum = generated_checksum(data.test_samples);
  }
}

std::string format1_history_fields() {
  return "epoch train_mse test_mse train_error test_error weight_norm";
}

void upgrade_format1(Results& results, std::span<const double> ladder) {
  upgrade_columns(results.columns);
  const Values blank(names_of(results.columns));
  for (Row& row : results.rows) {
    row.values.fill_from(blank);
    row.set(kThreshold, real(old_threshold(results.header, row.cell.samples())));
  }
  add_provenance(results);
  add_ladders(results, ladder);
  restore_words(results);
}

void add_later_axes(Header& header) {
  if (header.job.schema->kind == "network") {
    add_axes(header, Name("network.epochs"), later_network_axes());
  }
  if (header.job.schema->kind == "ridge") {
    add_axes(header, Name("model.features"), {choice("model.penalty_scale", "none")});
  }
  if (header.job.schema->find(kSpectrum) == nullptr) {
    add_axes(header, kSeed, later_generator_axes());
  }
}

void upgrade_format2(Results& results) {
  Job& job = results.header.job;
  Schema schema = *job.schema;
  for (const Parameter& parameter : data_parameters()) {
    if (parameter.key != kSplit && parameter.key != kTargetScale) continue;
    if (schema.find(parameter.key) == nullptr) schema.parameters.push_back(parameter);
    job.values[parameter.key] = {Name(parameter.key == kSplit ? "fixed" : "none")};
  }
  job.schema = std::make_shared<Schema>(std::move(schema));
  if (job.schema->kind != "network") return;
  const Name dead_units("dead_units");
  for (Row& row : results.rows) {
    if (row[dead_units] == real(row.resolved.width())) {
      row.details.edit().reason = "every unit is dead";
    }
  }
}

}  // namespace ddsweep
