#include "ddsweep/model/row.hpp"

#include <algorithm>
#include <cmath>

namespace ddsweep {

std::vector<Column> common_columns() {
  return {{kParameters, "trained numbers", true},
          {kThreshold, "the least width with as many parameters as training targets", true},
          {kTrainMse, "training loss: squared error summed over outputs", false, "training loss"},
          {kTestMse, "test loss: squared error summed over outputs"},
          {kTrainError, "share of training examples misclassified", false, "training error"},
          {kTestError, "share of test examples misclassified"},
          {kWeightNorm, "Euclidean norm of all weights"},
          {.name = kSeconds, .meaning = "this cell's share of the time of its task", .units = "s"}};
}

std::vector<Column> cross_entropy_columns() {
  return {{kTrainCrossEntropy, "mean cross-entropy of the training examples, in nats", false,
           "training cross-entropy"},
          {kTestCrossEntropy, "mean cross-entropy of the test examples, in nats", false,
           "test cross-entropy"}};
}

Values::Values(std::initializer_list<std::pair<Name, double>> pairs) {
  std::vector<Name> names;
  for (const auto& [name, number] : pairs) {
    names.push_back(name);
    numbers_.push_back(number);
  }
  names_ = Names(std::move(names));
}

void Values::set(Name name, double number) {
  if (const std::size_t place = place_of(name); place < numbers_.size()) {
    numbers_[place] = number;
    return;
  }
  std::vector<Name> names = *names_;
  names.push_back(name);
  names_ = Names(std::move(names));
  numbers_.push_back(number);
}

void Values::fill_from(const Values& other) {
  if (other.numbers_.size() > numbers_.size()) {
    // The longer list of names usually has all of the shorter, and saves making a new one.
    const Values own = std::exchange(*this, Values(other.names_));
    fill_from(own);
  }
  for (std::size_t i = 0; i < other.numbers_.size(); ++i) {
    const Name name = (*other.names_)[i];
    if (std::isnan((*this)[name]) && !std::isnan(other.numbers_[i])) set(name, other.numbers_[i]);
  }
}

bool Values::operator==(const Values& other) const {
  const auto agree = [&](Name name) {
    return (*this)[name] == other[name] || (std::isnan((*this)[name]) && std::isnan(other[name]));
  };
  return std::ranges::all_of(*names_, agree) && std::ranges::all_of(*other.names_, agree);
}

Values::Names names_of(std::span<const Column> columns) {
  std::vector<Name> names;
  for (const Column& column : columns) names.push_back(column.name);
  return Values::Names(std::move(names));
}

MeasureCounts measures_of(const Job& job) {
  MeasureCounts counts;
  for (const Parameter& parameter : job.schema->parameters) {
    const double count = job.is_on(parameter.key) ? 1 : job[parameter.key].number();
    if (parameter.role == Parameter::Role::kMeasure && count > 0) counts[parameter.key] = count;
  }
  return counts;
}

bool Row::is_complete(const MeasureCounts& wanted) const {
  return ok() && std::ranges::all_of(wanted, [&](const auto& measure) {
           const auto found = provenance->measures.find(measure.first);
           return found != provenance->measures.end() && found->second >= measure.second;
         });
}

void Row::set_failed(Status failure, std::string why) {
  status = failure;
  details.edit() = {.reason = std::move(why)};
  for (const Name name : *values.names()) {
    if (name != kParameters && name != kThreshold && name != kSeconds) set(name, kNotMeasured);
  }
}

void Row::require_finite(std::string_view why) {
  if (std::isfinite(values[kTrainMse] + values[kTestMse] + values[kWeightNorm])) return;
  set_failed(Status::kNotFinite, std::string(why));
}

}  // namespace ddsweep
