#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/job/grid.hpp"
#include "ddsweep/model/row.hpp"

namespace ddsweep {

/// What rows mean, and the latest run that added to them.
struct Header {
  Job job;
  std::string data_checksum;
  Shape shape;
  /// The ladder, as far up as rows depend on it.
  std::vector<Index> ladder;
  std::vector<double> kept_targets;  ///< of the test examples that rows hold predictions for
  std::string libraries;
  std::string program_version;
  double started = 0;  ///< seconds since 1970
  double updated = 0;
  Index done_at_start = 0;  ///< of the job's cells; with `started`, this gives a rate
};

struct Results {
  Header header;
  std::vector<Column> columns;
  std::vector<Row> rows;  ///< sorted by cell, each cell once

  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const;

  /// Adds the rows of the same experiment; an ok row beats a failed one. The names are for the
  /// refusal of a different experiment. Results with no rows conflict with nothing.
  void absorb(Results other, std::string_view name, std::string_view other_name);

  /// Whether a row is ok and has every measurement that the job of `run` asks for.
  [[nodiscard]] bool is_complete(const Row& row, const Header& run) const;

  /// Those of the sorted `cells` that have no such row.
  [[nodiscard]] std::vector<Cell> missing(std::span<const Cell> cells, const Header& run) const;
};

/// Some rows of a run, as they are stored.
Results part_of(const Header& header, const std::vector<Column>& columns, std::vector<Row> rows);

bool is_same_experiment(const Header& first, const Header& second);

/// A line, after a line break, for each thing that makes them different experiments.
std::string differences_text(const Header& first, const Header& second, std::string_view first_name,
                             std::string_view second_name);

/// Refuses, showing each difference, unless rows of the two could stand in one file.
void require_same_experiment(const Header& first, const Header& second, std::string_view first_name,
                             std::string_view second_name);

}  // namespace ddsweep
