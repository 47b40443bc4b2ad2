#include "ddsweep/linear/training_features.hpp"

#include <algorithm>

namespace ddsweep {

TrainingFeatures::TrainingFeatures(Index held_rows, Index width, Fill fill)
    : held_(large_matrix(held_rows, width)), fill_(std::move(fill)) {
  if (held_rows > 0) fill_({}, held_);
}

ConstView TrainingFeatures::block(Corner corner, View scratch) const {
  if (corner.row + scratch.rows() <= held_.rows()) {
    return held_.block(corner.row, corner.column, scratch.rows(), scratch.cols());
  }
  fill_(corner, scratch);
  return scratch;
}

void TrainingFeatures::for_each_tile(Index first, Index end, Index width,
                                     const Visit& visit) const {
  if (end <= held_.rows()) {
    for (Index row = first; row < end; row += kTileRows) {
      visit(row, held_.block(row, 0, std::min(kTileRows, end - row), width));
    }
    return;
  }
  Matrix scratch = large_matrix(std::min(kTileRows, end - first), width);
  for (Index row = first; row < end; row += kTileRows) {
    visit(row, block({row, 0}, scratch.topRows(std::min(kTileRows, end - row))));
  }
}

void TrainingFeatures::for_each_strip(Index rows, Index first, Index end,
                                      const Visit& visit) const {
  if (rows <= held_.rows()) return visit(first, held_.block(0, first, rows, end - first));
  Matrix scratch = large_matrix(rows, std::min(kStripColumns, end - first));
  for (Index column = first; column < end; column += kStripColumns) {
    visit(column, block({0, column}, scratch.leftCols(std::min(kStripColumns, end - column))));
  }
}

void TrainingFeatures::lend(Index rows, Index width, const std::function<void(View)>& use) const {
  if (rows > held_.rows()) {
    Matrix own = large_matrix(rows, width);
    fill_({}, own);
    return use(own);
  }
  const auto restore = [&] { uninterrupted([&] { fill_({}, held_.topLeftCorner(rows, width)); }); };
  try {
    use(held_.topLeftCorner(rows, width));
  } catch (...) {
    restore();  // solutions that wait to be scored still need them
    throw;
  }
  restore();
}

}  // namespace ddsweep
