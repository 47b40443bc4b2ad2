// The columns that a ridge job can ask for, beyond the usual ones.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "ddsweep/model/model.hpp"
#include "ridge/setup.hpp"
#include "ridge/theory.hpp"

namespace ddsweep::ridge {

class Measures {
 public:
  /// Refuses a job that asks for what cannot be measured.
  Measures(const Job& job, const Dataset& data);

  static std::vector<Column> columns(const MeasureSettings& settings);

  /// What these add to a task.
  [[nodiscard]] Estimate estimate(Index samples, std::span<const Request> requests) const;

  /// Each cell's values for those columns. Incomplete if `stopping`.
  [[nodiscard]] std::map<Cell, std::vector<double>> measure(
      const Setup& setup, const TestSet& test, std::span<const Cell> cells,
      const std::function<bool()>& stopping) const;

 private:
  const Job& job_;
  const Dataset& data_;
  mutable std::once_flag once_;
  mutable std::optional<Theory> theory_;
};

}  // namespace ddsweep::ridge
