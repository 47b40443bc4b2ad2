#pragma once

#include <functional>
#include <memory>

#include "ddsweep/data/dataset.hpp"
#include "ddsweep/model/model.hpp"

namespace ddsweep {

using ModelFactory = std::function<std::unique_ptr<Model>(const Job&, const Dataset&)>;

/// A job with its data and its model: all that a rank needs to run tasks.
struct Sweep {
  /// Refuses a job that does not fit its data.
  Sweep(Job given_job, Dataset given_data, const ModelFactory& make_model);
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;

  Job job;
  Dataset data;
  double reading_bytes;  ///< the most that this process held while it read the data
  std::unique_ptr<Model> model;
};

}  // namespace ddsweep
