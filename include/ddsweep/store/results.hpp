#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ddsweep/store/header.hpp"

namespace ddsweep {

struct Results {
  Header header;
  std::vector<Column> columns;
  std::vector<Row> rows;  ///< sorted by cell, each cell once

  /// Adds the rows of the same experiment; an ok row beats a failed one. The names are for the
  /// refusal of a different experiment. Results with no rows conflict with nothing.
  void absorb(Results other, std::string_view name, std::string_view other_name);
  /// The same with no check, for results that are known to be compatible.
  void unite(Results other);

  /// Those of the sorted `cells` that have no row which is complete for the job.
  [[nodiscard]] std::vector<Cell> missing(std::span<const Cell> cells, const Job& job) const;
};

/// Some rows of a run, as they are stored.
Results part_of(const Header& header, const std::vector<Column>& columns, std::vector<Row> rows);

/// Adds those of `more` that `columns` lacks.
void add_columns(std::vector<Column>& columns, std::span<const Column> more);

}  // namespace ddsweep
