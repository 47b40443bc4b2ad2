#include "ddsweep/sparse/chunk.hpp"

#include <algorithm>
#include <numeric>

#include "ddsweep/core/parallel.hpp"
#include "ddsweep/dense/unroll.hpp"

namespace ddsweep {
namespace {

// Counts each run under its place, and calls then(run, the count before). Addresses are found a
// group ahead of the stores: where speculation past stores is off, as on many shared machines,
// each load would otherwise wait for the store before it, which is four times slower.
template <typename T>
void count_runs(std::span<const Run<T>> runs, std::uint32_t* counts, const auto& then) {
  constexpr std::size_t kGroup = 8;
  for (; runs.size() >= kGroup; runs = runs.subspan(kGroup)) {
    std::array<std::uint32_t, kGroup> found{};
    DDSWEEP_UNROLL for (std::size_t i = 0; i < kGroup; ++i) found[i] = runs[i].place;
    DDSWEEP_UNROLL for (std::size_t i = 0; i < kGroup; ++i) found[i] = counts[found[i]]++;
    DDSWEEP_UNROLL for (std::size_t i = 0; i < kGroup; ++i) then(runs[i], found[i]);
  }
  for (const Run<T>& run : runs) then(run, counts[run.place]++);
}

}  // namespace

// A counting sort.
template <typename T>
void SparseChunk<T>::assign(const SparseRows<T>& source, std::span<const std::int32_t> chosen) {
  rows = std::ssize(chosen);
  std::size_t total = 0;
  for (const Index row : chosen) {
    const auto bytes = std::as_bytes(source.row(row));
    for (std::size_t at = 0; at < bytes.size(); at += 64) __builtin_prefetch(&bytes[at], 0, 2);
    total += source.row(row).size();
  }
  runs.resize(std::max(runs.size(), total + 1));
  ends.assign(source.runs_per_row(), 0);
  for (const Index row : chosen) {
    count_runs(source.row(row), ends.data(),
               [](const Run<T>& /*run*/, std::uint32_t /*before*/) {});
  }
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  for (std::uint32_t row = 0; row < rows; ++row) {
    count_runs(source.row(chosen[row]), ends.data(),
               [row, sorted = runs.data()](const Run<T>& run, std::uint32_t place) {
                 sorted[place] = run;
                 sorted[place].place = row;
               });
  }
}

template <typename T>
std::vector<SparseChunk<T>> to_chunks(const Table& table) {
  std::vector<SparseChunk<T>> chunks(ceil_div(table.rows, kChunkRows));
  std::array<std::int32_t, kChunkRows> all{};
  std::iota(all.begin(), all.end(), 0);
  parallel_pieces(table.rows, kChunkRows, [&](Index first, Index rows) {
    chunks[first / kChunkRows].assign(SparseRows<T>(table, first, rows),
                                      std::span(all).first(rows));
  });
  return chunks;
}

template struct SparseChunk<float>;
template std::vector<SparseChunk<float>> to_chunks(const Table&);
template std::vector<SparseChunk<double>> to_chunks(const Table&);

}  // namespace ddsweep
