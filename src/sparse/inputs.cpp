#include "ddsweep/sparse/inputs.hpp"

#include <string_view>
#include <unordered_map>

namespace ddsweep {

std::vector<RowSize> measure_rows(const Table& table) {
  std::vector<RowSize> sizes(table.rows);
  std::vector<std::size_t> hashes(table.rows);
  parallel_rows(table.rows, table.columns, [&](Index first, Index count) {
    Eigen::ArrayXf values(table.columns);
    for (Index row = first; row < first + count; ++row) {
      table.read_row(row, std::span(values.data(), table.columns));
      sizes[row] = {values.square().sum(), values.square().maxCoeff(), real((values != 0).count())};
      hashes[row] = std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(values.data()), table.columns * sizeof(float)});
    }
  });
  std::unordered_map<std::size_t, double> copies(table.rows);
  for (const std::size_t hash : hashes) ++copies[hash];
  for (Index row = 0; row < table.rows; ++row) sizes[row].copies = copies[hashes[row]];
  return sizes;
}

Eigen::VectorXd squared_norms_of(const Table& table) {
  Eigen::VectorXd squares(table.rows);
  parallel_rows(table.rows, table.columns, [&](Index first, Index count) {
    Eigen::VectorXd values(table.columns);
    for (Index row = first; row < first + count; ++row) {
      table.read_row(row, std::span(values.data(), table.columns));
      squares[row] = values.squaredNorm();
    }
  });
  return squares;
}

}  // namespace ddsweep
