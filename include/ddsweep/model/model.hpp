#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "ddsweep/job/grid.hpp"
#include "ddsweep/model/arrays.hpp"
#include "ddsweep/model/row.hpp"

namespace ddsweep {

/// What a set of cells will take.
struct Estimate {
  /// In floating-point operations at the speed of a large float64 product. It must not depend on
  /// the machine, because shards on different machines have to agree on their shares.
  double cost = 0;
  double bytes = 0;
  bool sequential = false;  ///< more workers cannot shorten it, so it should start first

  void serialize(auto& archive) { archive(cost, bytes, sequential); }
};

/// What the library that a model calls asks of the threads of one process.
struct ThreadLimits {
  std::string_view library;
  Index most = std::numeric_limits<Index>::max();
  double address_space = 0;  ///< that it reserves for each, which counts under `ulimit -v`
};

/// A running task's line to the engine. What it sends is stored in the order sent.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void emit(Row row) = 0;
  /// The share of the task that is done.
  virtual void progress(double share) = 0;
  /// If true, the task should emit and save what it can, soon, and return.
  [[nodiscard]] virtual bool stopping() const = 0;

  /// Replaces a checkpoint; an empty `state` removes it.
  virtual void save(const std::string& key, std::string state) = 0;
  /// What an earlier run saved under one of the task's checkpoint keys; empty if nothing.
  [[nodiscard]] virtual std::string restore(const std::string& key) const = 0;
};

/// Turns cells into measurements, with no MPI and no files. Threads share one model, and every
/// span of cells is sorted.
class Model {
 public:
  /// `own_columns` follow the common ones.
  Model(ModelKind kind, Shape shape, const std::vector<Column>& own_columns = {})
      : kind_(kind), shape_(shape), columns_(common_columns()) {
    columns_.insert(columns_.end(), own_columns.begin(), own_columns.end());
  }
  virtual ~Model() = default;

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

  /// Cells with equal keys share work, and start as one task. The engine may cut it between widths,
  /// or between numbers of samples.
  [[nodiscard]] virtual Cell task_key(const Cell& cell) const = 0;
  [[nodiscard]] virtual Estimate estimate(std::span<const Cell> cells) const = 0;
  [[nodiscard]] virtual std::vector<std::string> checkpoint_keys(
      std::span<const Cell> /*cells*/) const {
    return {};
  }

  /// Emits one row for each cell, unless it is asked to stop. If it throws, the rest fail.
  virtual void run(std::span<const Cell> cells, Reporter& reporter) const = 0;

  /// Everything needed to recompute one cell without ddsweep.
  [[nodiscard]] virtual Arrays dump(const Cell& cell) const = 0;

  [[nodiscard]] virtual ThreadLimits thread_limits() const { return {}; }

  /// Times a moment of typical work on this machine, to turn costs into seconds.
  [[nodiscard]] virtual double seconds_per_cost() const = 0;

  /// A row with the cell's parameter count and nothing measured yet.
  [[nodiscard]] Row blank_row(const Cell& cell) const {
    Row row{cell, std::vector<double>(columns_.size(), kNotMeasured)};
    row.values[kParameters] = real(parameter_count(kind_, cell.width(), shape_));
    return row;
  }

 private:
  ModelKind kind_;
  Shape shape_;
  std::vector<Column> columns_;
};

}  // namespace ddsweep
