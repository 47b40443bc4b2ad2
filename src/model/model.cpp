#include "ddsweep/model/model.hpp"

#include "ddsweep/core/error.hpp"
#include "ddsweep/model/sweep.hpp"

namespace ddsweep {
namespace {

std::map<std::string, std::shared_ptr<const Model>>& known_models() {
  static std::map<std::string, std::shared_ptr<const Model>> models;
  return models;
}

}  // namespace

Estimate Model::estimate(const Sweep& /*sweep*/, std::span<const Cell> cells) const {
  constexpr double kCostOfAUnit = 1e9;  // so much that tasks are handed out one at a time
  Estimate estimate;
  for (const Cell& cell : cells) estimate.cost += kCostOfAUnit * real(cell.width());
  return estimate;
}

Arrays Model::dump(const Sweep& sweep, const Cell& /*cell*/) const {
  refuse("the {} model has no dump", sweep.job.schema->kind);
}

Fitted Model::fit(const Sweep& sweep, const Cell& /*cell*/) const {
  refuse("the {} model cannot give its weights, or predict new inputs", sweep.job.schema->kind);
}

void register_model(const std::string& kind, std::shared_ptr<const Model> model) {
  known_models()[lower(kind)] = std::move(model);
}

const Model& model_of(const Job& job) { return *known_models().at(job.schema->kind); }

std::vector<Schema> model_schemas(std::string_view default_kind) {
  std::vector<Schema> schemas;
  for (const auto& [kind, model] : known_models()) {
    schemas.insert(kind == default_kind ? schemas.begin() : schemas.end(),
                   (model->is_open() ? make_open_schema : make_schema)(kind, model->parameters(),
                                                                       data_parameters()));
  }
  return schemas;
}

}  // namespace ddsweep
