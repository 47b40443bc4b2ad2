#include "ddsweep/sparse/sparse_rows.hpp"

#include <algorithm>
#include <numeric>

namespace ddsweep {
namespace {

// Calls visit(row, block, values) with each block's columns of each of the first `rows` rows.
template <typename T>
void for_each_segment(const Table& table, Index rows, const auto& visit) {
  constexpr Index kColumns = 2 * SparseRows<T>::kPairsPerBlock;
  std::vector<T> values(round_up(table.columns, 2));
  for (Index row = 0; row < rows; ++row) {
    table.read_row(row, std::span(values));
    for (Index first = 0; first < std::ssize(values); first += kColumns) {
      visit(row, first / kColumns,
            std::span(values).subspan(first, std::min(kColumns, std::ssize(values) - first)));
    }
  }
}

// Without a branch, because the zeros of an image cannot be predicted.
template <typename T>
Index is_kept(T first, T second) {
  return static_cast<Index>(first != 0) | static_cast<Index>(second != 0);
}

template <typename T>
Index count_kept(std::span<T> values) {
  Index count = 0;
  for (std::size_t at = 0; at < values.size(); at += 2) {
    count += is_kept(values[at], values[at + 1]);
  }
  return count;
}

}  // namespace

template <typename T>
SparseRows<T>::SparseRows(const Table& table)
    : rows_(table.rows), pairs_(ceil_div(table.columns, 2)), starts_(blocks() * rows_ + 1) {
  for_each_segment<T>(table, rows_, [&](Index row, Index block, std::span<T> values) {
    starts_[block * rows_ + row + 1] = count_kept(values);
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(starts_.back());
  for_each_segment<T>(table, rows_, [&](Index row, Index block, std::span<T> values) {
    Index next = starts_[block * rows_ + row];
    const Index end = starts_[block * rows_ + row + 1];
    for (Index pair = 0; next < end; ++pair) {
      entries_[next] = {static_cast<std::uint16_t>(pair), 0, values[2 * pair],
                        values[2 * pair + 1]};
      next += is_kept(values[2 * pair], values[2 * pair + 1]);
    }
  });
}

template <typename T>
void SparseRows<T>::assign(const SparseRows& source, std::span<const std::int32_t> rows) {
  rows_ = std::ssize(rows);
  pairs_ = source.pairs_;
  starts_.resize(blocks() * rows_ + 1);
  auto start = starts_.begin();
  for (Index block = 0; block < blocks(); ++block) {
    for (const Index row : rows) {
      const auto segment = source.segment(block, row);
      for (std::size_t line = 0; line < 6; ++line) {
        __builtin_prefetch(segment.data() + std::min(segment.size(), line * 64 / sizeof(Pair<T>)),
                           0, 2);
      }
      start[1] = start[0] + std::ssize(segment);
      ++start;
    }
  }
  if (std::ssize(entries_) < starts_.back()) entries_.resize(starts_.back());
  auto next = entries_.begin();
  for (Index block = 0; block < blocks(); ++block) {
    for (Index row = 0; row < rows_; ++row) {
      for (const Pair<T>& pair : source.segment(block, rows[row])) {
        *next = pair;
        next++->row = static_cast<std::uint16_t>(row);
      }
    }
  }
}

template class SparseRows<float>;
template class SparseRows<double>;

double pair_density(const Table& table) {
  const Index rows = std::min<Index>(table.rows, 500);
  Index kept = 0;
  for_each_segment<double>(table, rows,
                           [&](Index /*row*/, Index /*block*/, std::span<double> values) {
                             kept += count_kept(values);
                           });
  return real(kept) / real(rows * ceil_div(table.columns, 2));
}

}  // namespace ddsweep
