// The columns that a ridge job can ask for, beyond the usual ones. The cells that these functions
// take have one number of samples, if any measure is on.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "ddsweep/model/model.hpp"
#include "ridge/setup.hpp"
#include "ridge/theory.hpp"

namespace ddsweep::ridge {

/// Each cell's values for those columns.
using Measured = std::map<Cell, std::vector<double>>;

class Measures {
 public:
  /// Refuses a job that asks for what cannot be measured.
  Measures(const Job& job, const Dataset& data);

  static std::vector<Column> columns(const MeasureSettings& settings);

  [[nodiscard]] bool any() const { return job_.measure.diagnostics || job_.measure.theory; }

  /// What these add to a task.
  [[nodiscard]] Estimate estimate(std::span<const Cell> cells) const;

  /// A task's cells in rounds that are measured and solved in turn, so that a stop loses one round.
  [[nodiscard]] std::vector<std::span<const Cell>> rounds(std::span<const Cell> cells) const;

  /// The measuring of one task.
  class Run {
   public:
    Run(const Measures& measures, const Setup& setup, const TestSet& test)
        : measures_(measures), setup_(setup), test_(test) {}

    /// Incomplete if `stopping`.
    Measured measure(std::span<const Cell> cells, const std::function<bool()>& stopping);

   private:
    const Measures& measures_;
    const Setup& setup_;
    const TestSet& test_;
    std::optional<SampleTheory> for_sample_;
  };

 private:
  [[nodiscard]] const Theory& theory() const;

  const Job& job_;
  const Dataset& data_;
  mutable std::once_flag once_;
  mutable std::optional<Theory> theory_;
};

}  // namespace ddsweep::ridge
