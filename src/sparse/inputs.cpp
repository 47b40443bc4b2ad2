#include "ddsweep/sparse/inputs.hpp"

#include <string_view>
#include <unordered_map>

namespace ddsweep {

std::vector<RowSize> measure_rows(const Table& table) {
  std::vector<RowSize> sizes;
  std::vector<std::size_t> hashes;
  std::unordered_map<std::size_t, double> copies;
  Eigen::ArrayXf values(table.columns);
  for (Index row = 0; row < table.rows; ++row) {
    table.read_row(row, std::span(values.data(), table.columns));
    sizes.push_back(
        {values.square().sum(), values.square().maxCoeff(), real((values != 0).count())});
    ++copies[hashes.emplace_back(std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(values.data()), table.columns * sizeof(float)}))];
  }
  for (Index row = 0; row < table.rows; ++row) sizes[row].copies = copies[hashes[row]];
  return sizes;
}

Eigen::VectorXd squared_norms_of(const Table& table) {
  Eigen::VectorXd squares(table.rows);
  Eigen::VectorXd values(table.columns);
  for (Index row = 0; row < table.rows; ++row) {
    table.read_row(row, std::span(values.data(), table.columns));
    squares[row] = values.squaredNorm();
  }
  return squares;
}

}  // namespace ddsweep
