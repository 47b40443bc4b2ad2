#pragma once

#include <unordered_map>

#include "ddsweep/data/source.hpp"
#include "ddsweep/job/grid.hpp"
#include "ddsweep/model/model.hpp"

namespace ddsweep {

/// For each resolved setting that has one, the widths of its ladder, ascending.
using Ladders = std::map<Cell, std::vector<Index>>;

/// A cell as it was asked for, and with numbers for its words.
using CellPair = std::pair<Cell, Cell>;

/// The one that "width=53,seed=0" picks from some cells, in either form.
CellPair pick_cell(const Schema& schema, std::vector<CellPair> cells, std::string_view choice);

/// A job with its data and its model: all that a rank needs to run tasks. Threads share one.
class Sweep {
 public:
  /// Refuses a job that does not fit its data or its model.
  Sweep(Job given_job, Dataset given_data);

  /// The least width with as many parameters as there are training targets.
  [[nodiscard]] Index threshold(const Cell& cell) const;

  /// Says how, if the grid's cells lie along a curve but none is near the threshold.
  [[nodiscard]] std::optional<std::string> missed_threshold() const;

  /// Whether any cell of the job has a word or a ratio that stands for a number.
  [[nodiscard]] bool has_aliases() const { return !resolutions_.empty(); }
  /// A cell of the job, with numbers in place of those.
  [[nodiscard]] Cell resolve(const Cell& asked) const;
  /// The one cell, resolved, that "width=53,seed=0" picks from the job's grid.
  [[nodiscard]] Cell pick(std::string_view choice) const;

  [[nodiscard]] const Ladders& ladders() const { return ladders_; }
  /// The widths of a cell's ladder up to its own, if it depends on them.
  [[nodiscard]] std::span<const Index> ladder_to(const Cell& cell) const;

  /// The largest of the job's resolved cells, apart from an infinite width.
  [[nodiscard]] Index widest() const { return widest_; }
  [[nodiscard]] Index most_samples() const { return most_samples_; }

  /// A row with the cell's parameter count and threshold, and nothing measured yet.
  [[nodiscard]] Row blank_row(const Cell& cell) const;

  const Job job;
  const DataSource data;
  const Model& model;
  const std::vector<Column> columns;
  const double reading_bytes;  ///< the most that this process held while it read the data

 private:
  [[nodiscard]] Cell resolve_setting(Cell cell) const;
  void check_fits_data(const Cell& cell) const;

  Values::Names names_;
  std::unordered_map<const Cell::Entries*, Cell> resolutions_;  // by the setting as asked
  Ladders ladders_;
  Index widest_ = 0;
  Index most_samples_ = 0;
};

}  // namespace ddsweep
