// The columns that a ridge job can ask for, beyond the usual ones. The cells that these functions
// take have one number of samples, if any measure is on.
#pragma once

#include <functional>
#include <map>

#include "ddsweep/linear/scorer.hpp"
#include "ddsweep/linear/setup.hpp"
#include "ridge/keys.hpp"
#include "ridge/measures/theory.hpp"

namespace ddsweep::linear::ridge {

inline bool has_measures(const Job& job) {
  return job.is_on(kMeasureDiagnostics) || job.is_on(kMeasureTheory);
}

/// Refuses a cell that cannot be measured as its job asks.
void check_measures(const Sweep& sweep, const Cell& cell);

/// What measuring adds to a task.
Estimate estimate_measures(const Sweep& sweep, std::span<const Cell> cells);

/// A task's cells in rounds that are measured and solved in turn, so that a stop loses one round.
std::vector<std::span<const Cell>> rounds_of(const Job& job, std::span<const Cell> cells);

/// Measures the rounds of one task.
class Measurer {
 public:
  Measurer(const Sweep& sweep, const Setup& setup, const TestSet& test)
      : sweep_(sweep), setup_(setup), test_(test) {}

  Measured measure(std::span<const Cell> cells);

 private:
  const Sweep& sweep_;
  const Setup& setup_;
  const TestSet& test_;
  std::optional<SampleTheory> for_sample_;
};

}  // namespace ddsweep::linear::ridge
