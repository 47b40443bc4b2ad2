#include "ddsweep/sparse/sparse_rows.hpp"

#include <algorithm>

namespace ddsweep {

template <typename T>
SparseRows<T>::SparseRows(const Table& table, Index first_row, Index rows)
    : runs_per_row_(ceil_div(table.columns, kRun)) {
  std::vector<T> values(runs_per_row_ * kRun);
  std::vector<Run<T>> kept(runs_per_row_);
  for (Index row = 0; row < rows; ++row) {
    table.read_row(first_row + row, std::span(values));
    Index count = 0;
    for (Index run = 0; run < runs_per_row_; ++run) {
      const T* own = &values[run * kRun];
      kept[count] = {static_cast<std::uint32_t>(run), {own[0], own[1], own[2]}};
      // Without a branch, because the zeros of an image cannot be predicted.
      count += Index{own[0] != 0} | Index{own[1] != 0} | Index{own[2] != 0};
    }
    // Judged by the first rows, so that the rest are not copied again and again.
    if (row == 100) runs_.reserve(runs_.size() * rows / 80);
    runs_.insert(runs_.end(), kept.begin(), kept.begin() + count);
    starts_.push_back(std::ssize(runs_));
  }
}

template class SparseRows<float>;
template class SparseRows<double>;

double run_density(const Table& table) {
  const Index rows = std::min<Index>(table.rows, 500);
  Index kept = 0;
  for (Index row = 0; row < rows; ++row) kept += SparseRows<double>(table, row, 1).runs_kept();
  return real(kept) / real(rows * ceil_div(table.columns, kRun));
}

}  // namespace ddsweep
