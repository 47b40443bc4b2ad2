#include "ddsweep/job/parameter.hpp"

#include <set>

#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

void check_declarations(const Schema& schema) {
  std::set<std::string> names;
  for (const Parameter& parameter : schema.parameters) {
    const bool is_axis = parameter.role == Parameter::Role::kAxis;
    if (parameter.key->find('.') == std::string::npos) {
      fail("the key {} needs a section, as in model.{}", *parameter.key, *parameter.key);
    }
    if (!names.insert(is_axis ? parameter.name() : *parameter.key).second) {
      fail("the {} model has two parameters called {}", schema.kind, parameter.name());
    }
    for (const Condition& condition : parameter.used_if) {
      const Parameter* other = schema.find(condition.key);
      if (other == nullptr || (other->role == Parameter::Role::kAxis && other >= &parameter)) {
        fail("{} must be declared before {}", *condition.key, *parameter.key);
      }
    }
  }
}

}  // namespace

const Parameter* Schema::find(Name key) const {
  const auto found = std::ranges::find(parameters, key, &Parameter::key);
  return found == parameters.end() ? nullptr : &*found;
}

const Parameter* find_axis(std::span<const Parameter> parameters, std::string_view name) {
  const auto found = std::ranges::find_if(parameters, [&](const Parameter& one) {
    return one.role == Parameter::Role::kAxis &&
           (one.name() == name || one.last_part() == name || *one.key == name);
  });
  return found == parameters.end() ? nullptr : &*found;
}

const Parameter& Schema::axis_named(std::string_view name) const {
  if (const Parameter* found = find_axis(parameters, name)) return *found;
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) {
    if (parameter.role == Parameter::Role::kAxis) names.push_back(parameter.name());
  }
  const Parameter* likely = likely_key(name, {this, 1});
  const auto near = likely != nullptr && likely->role == Parameter::Role::kAxis
                        ? likely->name()
                        : nearest(name, names);
  if (near) refuse("the job has no axis '{}'; did you mean {}?", name, *near);
  refuse("the job has no axis '{}'; it has {}", name, join(names));
}

const Parameter* likely_key(std::string_view typed, std::span<const Schema> schemas) {
  std::vector<std::string> names;
  std::vector<const Parameter*> owners;
  for (const Schema& schema : schemas) {
    for (const Parameter& parameter : schema.parameters) {
      names.push_back(parameter.last_part());
      std::ranges::copy(parameter.other_names, std::back_inserter(names));
      owners.resize(names.size(), &parameter);
    }
  }
  const auto name = nearest(replace_all(typed.substr(typed.rfind('.') + 1), "-", "_"), names);
  return name ? owners[std::ranges::find(names, *name) - names.begin()] : nullptr;
}

Schema make_schema(const std::string& kind, const std::vector<Parameter>& own,
                   const std::vector<Parameter>& data) {
  using enum Parameter::Type;
  using enum Parameter::Role;
  Schema schema{kind};
  const auto add = [&](const std::vector<Parameter>& some) {
    schema.parameters.insert(schema.parameters.end(), some.begin(), some.end());
  };
  std::vector<Parameter> swept;
  std::vector<Parameter> others;
  std::ranges::partition_copy(own, std::back_inserter(swept), std::back_inserter(others),
                              &Parameter::is_always_axis);
  add({{.key = kWidth,
        .meaning = "the model's size: its features, bias included, or hidden units; also "
                   "`threshold`, `all` or `inf`",
        .type = kWhole,
        .least = 1,
        .most = 1e8,
        .words = {"threshold", "all"},
        .infinity = "inf",
        .other_names = {"n_features", "hidden", "hidden_size", "units", "channels"}},
       {.key = kRatio,
        .meaning = "in place of sweep.width: the width over the threshold width",
        .least = 1e-12,
        .label = "width / threshold"}});
  add(swept);
  add({{.key = kSamples,
        .meaning = "training examples; also `all`",
        .type = kWhole,
        .least = 1,
        .most = 1e9,
        .words = {"all"},
        .label = "training samples",
        .other_names = {"n", "n_samples", "train_size"}},
       {kLabelNoise,
        "share of training labels redrawn, or deviation of noise added to regression targets",
        kReal, "0"},
       {.key = kKind, .meaning = "the model", .type = kWord, .words = {kind}, .role = kFixed}});
  add(others);
  add(data);
  add({{.key = kSeed,
        .meaning = "repetition",
        .type = kWhole,
        .fallback = "0",
        .most = 1e15,
        .other_names = {"random_state", "repeats"}},
       {.key = kZip,
        .meaning = "axes that advance together, in the order written, and are not crossed",
        .type = kText,
        .role = kFixed},
       {.key = kPredictions,
        .meaning = "keep the predictions for this many test examples, which gives bias and "
                   "variance over seeds",
        .type = kWhole,
        .fallback = "0",
        .most = 1e5,
        .role = kMeasure},
       {.key = kValidation,
        .meaning =
            "score this many examples that are in neither the training subset nor the test set",
        .type = kWhole,
        .fallback = "0",
        .most = 1e9,
        .role = kMeasure}});
  check_declarations(schema);
  return schema;
}

Schema make_open_schema(const std::string& kind, const std::vector<Parameter>& own,
                        const std::vector<Parameter>& data) {
  Schema schema = make_schema(kind, own, data);
  schema.is_open = true;
  std::erase_if(schema.parameters, [](const Parameter& one) {
    const bool is_generators = one.role == Parameter::Role::kAxis && one.key->starts_with("data.");
    return is_generators || one.key == kRatio || one.key == kPredictions || one.key == kValidation;
  });
  for (Parameter& parameter : schema.parameters) {
    if (parameter.key->starts_with("data.")) parameter.used_if = {{kKind, {kind}, true}};
    if (!parameter.is_always_axis()) continue;
    parameter.fallback.clear();
    parameter.words.clear();
    parameter.infinity.clear();
  }
  return schema;
}

}  // namespace ddsweep
