#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "ddsweep/features/feature_map.hpp"

namespace ddsweep {

/// Collects weights of many widths and multiplies them all by the features in one pass. Each range
/// of feature columns is built once and meets, in one large product, every width that reaches it.
class Predictor {
 public:
  /// The most features in one product.
  static constexpr Index kDepth = 384;
  /// The most examples.
  static constexpr Index kMostRows = 2048;
  /// The most outputs that it holds.
  static constexpr Index kOutputs = 14'000'000;

  struct Entry {
    std::size_t id;
    Columns weights;
    Index column = 0;  ///< its first among the outputs of a pass

    [[nodiscard]] Index width() const { return weights.rows(); }
  };

  /// Gives the block of features that starts at a corner, in `scratch` or where it already is.
  template <typename T>
  using Features = std::function<ConstViewOf<T>(Corner corner, ViewOf<T> scratch)>;
  /// Takes one solution's outputs for the examples from `first_row` on.
  template <typename T>
  using Consumer =
      std::function<void(std::size_t id, Index first_row, Eigen::Ref<const ColumnsOf<T>> outputs)>;

  void add(std::size_t id, Columns weights) {
    bytes_ += real(weights.size()) * sizeof(double);
    columns_ += weights.cols();
    widest_ = std::max(widest_, weights.rows());
    entries_.push_back({id, std::move(weights)});
  }

  [[nodiscard]] double bytes() const { return bytes_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Index widest() const { return widest_; }

  /// Predicts `rows` examples in the precision T, and hands the weights back. Threads may call
  /// `consume` for different solutions at once.
  template <typename T>
  std::vector<Entry> run(Index rows, const Features<T>& features, const Consumer<T>& consume);

 private:
  [[nodiscard]] Index tile_height(Index rows) const;
  [[nodiscard]] Index range_end(Index first) const;
  template <typename T>
  [[nodiscard]] Index gather(Index first, double scale, Eigen::Ref<ColumnsOf<T>> panel) const;

  std::vector<Entry> entries_;
  double bytes_ = 0;
  Index columns_ = 0;
  Index widest_ = 0;
};

}  // namespace ddsweep
