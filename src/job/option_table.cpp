// Each key is declared here once: that gives the file key, the override, the default and the help.
#include "ddsweep/core/environment.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "job/option.hpp"

namespace ddsweep {
namespace {

std::string as_word(const Assignment& given) { return lower(given.value); }

std::string as_path(const Assignment& given) {
  if (given.value.empty()) return "";
  std::filesystem::path path = given.folder / given.value;
  if (given.value.starts_with("~/")) path = environment("HOME").value_or("") + given.value.substr(1);
  return std::filesystem::absolute(path).string();
}

std::string as_source(const Assignment& given) {
  return is_named_source(as_word(given)) ? as_word(given) : as_path(given);
}

std::vector<Option> data_options(DataSettings& data) {
  return {
      text_option("data.source", data.source, as_source,
                  "mnist, fashion-mnist, or the path of a folder of IDX files"),
      number_option("data.test_samples", data.test_samples, 0, 1e9,
                    "use only this many test examples; 0 uses them all"),
  };
}

std::vector<Option> ridge_options(ModelSettings& model) {
  return {
      text_option("model.features", model.features, as_word, "the feature map: relu"),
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
      choice_option("network.schedule", network.schedule, {"constant", "belkin"},
                    "constant, or belkin: below the threshold the step falls 10% every 500 epochs "
                    "and training ends at zero training error"),
      number_option("network.patience", network.patience, 0, 1e9,
                    "stop after this many epochs without a lower validation loss, and report the "
                    "best epoch; 0 never stops early"),
      number_option("network.validation_samples", network.validation_samples, 1, 1e9,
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
  return source == "mnist" || source == "fashion-mnist";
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
  for (const AxisInfo& axis : all_axes()) options.push_back(axis_option(axis, job.sweep[axis.axis]));
  return options;
}

}  // namespace ddsweep
