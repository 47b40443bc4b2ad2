// Each key is declared here once: that gives the file key, the override, the default and the help.
#include "ddsweep/core/environment.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "job/option.hpp"

namespace ddsweep {
namespace {

std::string as_word(const Assignment& given) { return lower(given.value); }

std::string as_text(const Assignment& given) { return given.value; }

std::string as_path(const Assignment& given) {
  if (given.value.empty()) return "";
  std::filesystem::path path = given.folder / given.value;
  if (given.value.starts_with("~/")) {
    path = environment("HOME").value_or("") + given.value.substr(1);
  }
  return std::filesystem::absolute(path).string();
}

std::string as_source(const Assignment& given) {
  return is_named_source(as_word(given)) ? as_word(given) : as_path(given);
}

std::vector<Option> data_options(DataSettings& data) {
  return {
      text_option("data.source", data.source, as_source,
                  "mnist, fashion-mnist, gaussian, or the path of a table (CSV, TSV), of arrays "
                  "(.npz, .npy, HDF5), of a LIBSVM file or of a folder of IDX files"),
      text_option("data.test", data.test, as_path,
                  "the test examples, if they are in a file of their own"),
      number_option("data.test_fraction", data.test_fraction, 0, 1,
                    "otherwise, the share to hold out, the same for every seed"),
      number_option("data.test_samples", data.test_samples, 0, 1e9,
                    "use only this many test examples; 0 uses them all"),
      text_option("data.label", data.label, as_text,
                  "the column to predict, by name or by position from 0 (-1 is the last), or the "
                  "name of an array; a list for several regression targets"),
      text_option("data.inputs", data.inputs, as_text,
                  "the array of inputs, if the file has several candidates"),
      text_option("data.ignore", data.ignore, as_text, "columns to drop, by name or position"),
      text_option("data.categories", data.categories, as_text,
                  "columns to turn into indicators even though they hold numbers"),
      choice_option("data.task", data.task, {"auto", "classification", "regression"},
                    "classification or regression, if the labels do not tell"),
      choice_option("data.scale", data.scale, {"auto", "none", "unit", "standard"},
                    "none, unit (divide by 255) or standard; auto is unit for byte images and "
                    "standard otherwise"),
      choice_option("data.missing", data.missing, {"refuse", "drop"},
                    "what to do with rows that lack a value: refuse or drop"),
      choice_option("data.header", data.header, {"auto", "true", "false"},
                    "whether a table's first row names its columns, if that is not plain"),
      choice_option("data.decimal", data.decimal, {"auto", "point", "comma"},
                    "a table's decimal mark, point or comma, if that is not plain"),
      number_option("data.dimension", data.dimension, 1, 1e6, "gaussian: the number of inputs"),
      number_option("data.noise", data.noise, 0, 1e30,
                    "gaussian: the deviation of the teacher's noise"),
  };
}

std::vector<Option> ridge_options(ModelSettings& model) {
  return {
      text_option("model.features", model.features, as_word,
                  "the feature map: relu, fourier, forest or identity"),
      number_option("model.bandwidth", model.bandwidth, 1e-30, 1e30,
                    "the length scale of fourier features"),
      number_option("model.leaves", model.leaves, 2, 1e9,
                    "the leaves of each tree of forest features"),
      flag_option("model.bias", model.bias, "make the first column constant"),
      choice_option("model.anchor", model.anchor, {"gaussian", "constant"},
                    "the anchor's direction: gaussian (random) or constant (equal entries)"),
  };
}

std::vector<Option> network_options(NetworkSettings& network) {
  return {
      number_option("network.epochs", network.epochs, 0, 1e9, "passes over the training examples"),
      number_option("network.batch", network.batch, 1, 1e9, "examples in each step"),
      number_option("network.step", network.step, 0, 1e30, "learning rate"),
      number_option("network.momentum", network.momentum, 0, 1, "momentum, as in PyTorch"),
      number_option("network.weight_decay", network.weight_decay, 0, 1e30,
                    "this times each weight and bias is added to its gradient"),
      number_option("network.init_scale", network.init_scale, 0, 1e30,
                    "factor on the Glorot weights of a start from scratch"),
      number_option("network.growth_scale", network.growth_scale, 0, 1e30,
                    "the deviation of the weights that a grown network adds"),
      choice_option("network.scratch_epochs", network.scratch_epochs, {"same", "cumulative"},
                    "same, or cumulative: a scratch network gets as many epochs as a chain has had "
                    "at its width"),
      choice_option("network.schedule", network.schedule, {"constant", "belkin"},
                    "constant, or belkin: below the threshold the step falls 10% every 500 epochs "
                    "and training ends at zero training error"),
      number_option("network.patience", network.patience, 0, 1e9,
                    "stop after this many epochs without a lower validation loss, and report the "
                    "best epoch; 0 never stops early"),
      number_option(
          "network.validation_samples", network.validation_samples, 1, 1e9,
          "with patience: examples held out of both the training subset and the test set"),
  };
}

Option axis_option(const AxisInfo& axis, std::vector<double>& values) {
  return {"sweep." + std::string(axis.name), std::string(axis.meaning),
          [&](const Assignment& given) { values = parse_axis(axis.axis, given.value); },
          [&] { return axis_text(values); }, axis.only};
}

}  // namespace

bool is_named_source(std::string_view source) {
  return source == "mnist" || source == "fashion-mnist" || source == "gaussian";
}

std::vector<std::string> idle_keys(const Job& job) {
  const Job usual;
  std::vector<std::string> idle;
  const auto check = [&](std::string_view key, bool changed, bool used, std::string_view remedy) {
    if (changed && !used) idle.push_back(fmt::format("{} has no effect {}", key, remedy));
  };
  const bool gaussian = job.data.source == "gaussian";
  check("data.dimension", job.data.dimension != usual.data.dimension, gaussian,
        "unless data.source = gaussian");
  check("data.noise", job.data.noise != usual.data.noise, gaussian,
        "unless data.source = gaussian; sweep.label_noise adds noise to any labels");
  check("data.test_fraction", job.data.test_fraction != usual.data.test_fraction,
        job.data.test.empty() && !is_named_source(job.data.source),
        "on data with its own test examples; data.test_samples uses fewer of them");
  // A feature map that a program has added may use any setting.
  const std::string& map = job.model.features;
  const bool plain = map == "relu" || map == "identity";
  check("model.bandwidth", job.model.bandwidth != usual.model.bandwidth, !plain && map != "forest",
        "unless model.features = fourier");
  check("model.leaves", job.model.leaves != usual.model.leaves, !plain && map != "fourier",
        "unless model.features = forest");
  check("network.validation_samples",
        job.network.validation_samples != usual.network.validation_samples,
        job.network.patience > 0, "unless network.patience is above 0");
  return idle;
}

std::vector<Option> options_of(Job& job) {
  std::vector<Option> options = data_options(job.data);
  options.push_back(choice_option("model.kind", job.model.kind, {"ridge", "network"},
                                  "ridge (on fixed features) or network (one hidden layer)"));
  const auto add = [&](std::vector<Option> group, ModelKind only) {
    for (Option& option : group) options.emplace_back(std::move(option)).only = only;
  };
  add(ridge_options(job.model), ModelKind::kRidge);
  add(network_options(job.network), ModelKind::kNetwork);
  add({flag_option("measure.diagnostics", job.measure.diagnostics,
                   "leave-one-out and GCV losses, degrees of freedom and extreme singular values"),
       flag_option("measure.theory", job.measure.theory,
                   "the test loss that theory predicts for relu or fourier features at radius 0"),
       flag_option("measure.solver", job.measure.solver,
                   "the solver that served each cell, and the precision of its test predictions")},
      ModelKind::kRidge);
  add({flag_option("measure.history", job.measure.history,
                   "losses, errors and norm at log-spaced epochs")},
      ModelKind::kNetwork);
  options.push_back(number_option("measure.predictions", job.measure.predictions, 0, 1e5,
                                  "keep the predictions for this many test examples, which gives "
                                  "bias and variance over seeds"));
  for (const AxisInfo& axis : all_axes()) {
    options.push_back(axis_option(axis, job.sweep[axis.axis]));
  }
  return options;
}

}  // namespace ddsweep
