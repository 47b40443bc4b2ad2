#pragma once

#include "ddsweep/model/model.hpp"
#include "ridge/float_check.hpp"
#include "ridge/predictor.hpp"
#include "ridge/setup.hpp"

namespace ddsweep::ridge {

/// Turns solutions into rows. It holds them back until there are enough to be worth a pass over the
/// test set, whose features are never stored.
class Scorer final : public Sink {
 public:
  static constexpr double kPendingBytes = 128e6;

  /// `began` is when the task did, on the steady clock.
  Scorer(const Model& model, const Setup& setup, const TestSet& test, std::span<const Cell> cells,
         Reporter& reporter, double began);

  void add(const Solution& solution) override;
  void flush() override;
  [[nodiscard]] bool stopping() const override { return reporter_.stopping(); }

 private:
  struct Score {
    Tally train;
    Tally test;
    double weight_norm = 0;
  };

  /// The cells of one solution, and their scores so far.
  struct Pending {
    std::span<const Cell> cells;
    std::vector<Score> scores;
  };

  enum class Split : std::uint8_t { kTrain, kTest };

  template <typename T>
  void tally(Split split, std::size_t id, Index first_row, Eigen::Ref<const ColumnsOf<T>> outputs);
  template <typename T>
  void predict_test(Predictor<T>& predictor);
  [[nodiscard]] Row row_of(const Cell& cell, const Score& score, double seconds) const;
  void advance(const Pending& pending, double share);

  const Model& model_;
  const Setup& setup_;
  const TestSet& test_;
  std::span<const Cell> cells_;
  Reporter& reporter_;
  FloatCheck float_check_;
  std::vector<Pending> pending_;
  Predictor<double> train_;
  Predictor<double> exact_test_;
  Predictor<float> float_test_;
  double last_flush_;
  double total_width_ = 0;
  double done_width_ = 0;
};

}  // namespace ddsweep::ridge
