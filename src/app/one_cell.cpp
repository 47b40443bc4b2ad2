#include "app/one_cell.hpp"

#include <algorithm>

#include "app/job_arguments.hpp"
#include "ddsweep/core/parallel.hpp"
#include "ddsweep/data/coding.hpp"
#include "ddsweep/engine/run.hpp"
#include "ddsweep/hdf5/file.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "ddsweep/store/array_file.hpp"

namespace ddsweep {
namespace {

struct Chosen {
  std::shared_ptr<const Sweep> sweep;
  Cell cell;
};

// The stored job may be of a later grid than the cell's, so the cell gives its axes.
Arguments job_of_cell(const Header& header, const Cell& cell, const Arguments& arguments) {
  Arguments job;
  const auto set = [&](Name key, std::string text) {
    job.overrides.push_back({*key, std::move(text), arguments.operands[0], {}});
  };
  for (const Parameter& parameter : header.job.schema->parameters) {
    const bool is_axis = parameter.role == Parameter::Role::kAxis;
    const Value value = is_axis ? cell[parameter.key] : header.job[parameter.key];
    if (value.is_used() && parameter.role != Parameter::Role::kMeasure && parameter.key != kZip) {
      set(parameter.key, parameter.text(value));
    }
  }
  if (!header.input_shape.empty()) set(Name("data.shape"), header.input_shape);
  if (const auto ladder = header.ladders.find(cell.setting()); ladder != header.ladders.end()) {
    std::vector<Value> widths{real(cell.width())};
    for (const Index width : ladder->second) {
      widths.emplace_back(real(std::min(width, cell.width())));
    }
    set(kWidth, list_text(*header.job.schema->find(kWidth), sorted_set(widths)));
  }
  for (const Assignment& given : arguments.overrides) {
    if (const Parameter* key = header.job.schema->find(Name(given.key));
        key != nullptr && key->role == Parameter::Role::kAxis) {
      refuse("stored results give {} its values; choose among them with --cell", given.key);
    }
    job.overrides.push_back(given);
  }
  return job;
}

Chosen stored_cell(const Arguments& arguments, const std::string& choice) {
  const std::string& file = arguments.operands[0];
  const Results results = read_results(file);
  if (results.header.job.schema->is_open) {
    refuse(
        "{} has the results of another program, and nothing that is stored in a file is ever run",
        file);
  }
  if (results.rows.empty()) refuse_empty_store(file);
  std::vector<CellPair> cells;
  for (const Row& row : results.rows) cells.emplace_back(row.cell, row.resolved);
  const Cell cell = located("--cell", [&] {
    return pick_cell(*results.header.job.schema, std::move(cells), choice).second;
  });
  const auto sweep = load_sweep(job_of_cell(results.header, cell, arguments));
  if (sweep->data.first().checksum != results.header.data_checksum) {
    refuse("{} is no longer the data that {} was computed from; name that with --data.source",
           sweep->job[kSource].text(), file);
  }
  return {sweep, sweep->pick("width=" + cell[kWidth].text())};
}

Chosen choose_cell(const Arguments& arguments) {
  const std::string choice = join(arguments.texts("cell"), ",");
  Chosen chosen;
  if (!arguments.operands.empty() &&
      (arguments.operands[0].ends_with(".h5") || hdf5::is_hdf5(arguments.operands[0]))) {
    chosen = stored_cell(arguments, choice);
  } else {
    chosen.sweep = load_sweep(arguments);
    chosen.cell = located("--cell", [&] { return chosen.sweep->pick(choice); });
  }
  Plan plan = plan_cells(*chosen.sweep, {&chosen.cell, 1});
  fit_in_memory(plan);
  return chosen;
}

void add_settings(const Chosen& chosen, Arrays& arrays) {
  for (const Parameter& parameter : chosen.sweep->job.schema->parameters) {
    const Value value = chosen.cell[parameter.key];
    if (value.is_word()) {
      arrays.texts[parameter.name()] = value.text();
    } else if (std::isfinite(value.number()) && parameter.is_stored_whole()) {
      arrays.counts[parameter.name()] = value.whole();
    } else if (value.is_number()) {
      arrays.attributes[parameter.name()] = value.number();
    }
  }
}

struct Predictions {
  [[nodiscard]] Index rows() const { return std::ssize(outputs) / columns; }
  [[nodiscard]] std::span<const double> row(Index i) const {
    return std::span(outputs).subspan(i * columns, columns);
  }
  [[nodiscard]] Value class_of(Index i) const {
    return coding.classes[std::ranges::max_element(row(i)) - row(i).begin()];
  }

  const Coding& coding;
  Index columns;
  std::vector<double> outputs;
};

std::string csv_of(const Predictions& predictions) {
  const Coding& coding = predictions.coding;
  const auto field = [](Value value) {
    return value.is_word() ? csv_field(value.text()) : value.text();
  };
  const bool are_classes = !coding.classes.empty();
  std::vector<std::string> fields;
  if (are_classes || predictions.columns == 1) fields.emplace_back("prediction");
  for (Index k = 0; k < predictions.columns && predictions.columns > 1; ++k) {
    const std::string label = std::ssize(coding.label_names) == predictions.columns
                                  ? coding.label_names[k]
                                  : std::to_string(k);
    fields.push_back(
        csv_field(are_classes ? "output_" + coding.classes[k].text() : "prediction_" + label));
  }
  std::string text = join(fields, ",") + '\n';
  for (Index i = 0; i < predictions.rows(); ++i) {
    fields.clear();
    if (are_classes) fields.push_back(field(predictions.class_of(i)));
    for (const double output : predictions.row(i)) fields.push_back(number_text(output));
    (text += join(fields, ",")) += '\n';
  }
  return text;
}

Arrays arrays_of(const Predictions& predictions) {
  Arrays arrays{{{"outputs", {predictions.rows(), predictions.columns}, predictions.outputs}}};
  const std::vector<Value>& classes = predictions.coding.classes;
  if (classes.empty()) return arrays;
  Arrays::Array& names =
      arrays.arrays.emplace_back(Arrays::Array{"classes", {predictions.columns}});
  names.integer =
      std::ranges::all_of(classes, [](Value one) { return one.number() == real(one.whole()); });
  for (const Value one : classes) {
    one.is_word() ? names.words.push_back(one.text()) : names.values.push_back(one.number());
  }
  return arrays;
}

}  // namespace

Exit dump_command(const Arguments& arguments) {
  const auto out = arguments.text("out");
  if (!out) refuse("dump needs --out CELL.h5");
  require_replaceable(*out, "dump");
  const Chosen chosen = choose_cell(arguments);
  const auto& sweep = chosen.sweep;
  const Cell& cell = chosen.cell;
  Arrays dump;
  Team(own_threads(sweep->model.thread_limits())).run([&] {
    dump = arguments.has("weights") ? sweep->model.fit(*sweep, cell).weights
                                    : sweep->model.dump(*sweep, cell);
  });
  const auto data = sweep->data.of(cell);
  dump.add_list("input_centres", data->input_scale.centres);
  dump.add_list("input_factors", data->input_scale.factors);
  dump.add_list("target_centres", data->target_scale.centres);
  dump.add_list("target_factors", data->target_scale.factors);
  if (sweep->model.uses_layout(sweep->job)) dump.texts["shape"] = sweep->data.first().layout.text();
  add_settings(chosen, dump);
  write_array_file(*out, "dump", dump);
  say("wrote {} to {}", cell_text(cell, sweep->job), *out);
  return Exit::kDone;
}

Exit predict_command(const Arguments& arguments) {
  const auto file = arguments.text("inputs");
  if (!file) refuse("predict needs --inputs FILE");
  const std::string out = arguments.text("out").value_or("");
  if (out.ends_with(".h5")) {
    require_replaceable(out, "prediction");
  } else if (!out.empty()) {
    if (!out.ends_with(".csv")) refuse("--out must end in .csv or .h5, and {} does not", out);
    require_writable(out);
    if (!read_if_present(out).value_or("prediction").starts_with("prediction")) {
      refuse("{} exists and does not hold predictions, so it is left alone; choose another name",
             out);
    }
  }
  const Chosen chosen = choose_cell(arguments);
  const auto& sweep = chosen.sweep;
  const Cell& cell = chosen.cell;
  if (sweep->job.schema->is_open) {
    refuse("the {} model cannot predict new inputs", sweep->job.schema->kind);
  }
  const auto data = sweep->data.of(cell);
  const auto& read = sweep->data.first().coding;
  const Coding coding = read ? *read : plain_coding(data->shape().inputs);
  const Table inputs = read_new_inputs(*file, coding, *data, data_settings(sweep->job));
  Predictions predictions{coding, data->shape().outputs};
  Team(own_threads(sweep->model.thread_limits())).run([&] {
    predictions.outputs = sweep->model.fit(*sweep, cell).predict(inputs);
  });
  if (out.empty()) {
    fmt::print("{}", csv_of(predictions));
    return Exit::kDone;
  }
  out.ends_with(".csv") ? write_file(out, csv_of(predictions))
                        : write_array_file(out, "prediction", arrays_of(predictions));
  say("wrote {} to {}", counted(predictions.rows(), "prediction"), out);
  return Exit::kDone;
}

}  // namespace ddsweep
