#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "ddsweep/model/sweep.hpp"
#include "network/keys.hpp"
#include "network/pack.hpp"

namespace ddsweep::network {

/// A network in training: all that a checkpoint needs to go on, bit for bit.
struct Learner {
  enum class Stage : std::uint8_t { kTraining, kFinished, kDiverged };

  Learner() = default;
  Learner(const Cell& given, const Architecture& architecture, Weights initial, Index most_epochs)
      : cell(given), network{architecture, {}}, last_epoch(most_epochs) {
    network.arrays.push_back(std::move(initial));
  }

  [[nodiscard]] Index width() const { return network.architecture.width; }

  void serialize(auto& archive) {
    archive(cell, network, last_epoch, stage, epochs, earlier_epochs, best, best_loss, best_epoch,
            history, short_test);
  }

  Cell cell;        ///< for its rates
  Network network;  ///< once finished, it has only the weights to report
  Index last_epoch = 0;
  Stage stage = Stage::kTraining;
  Index epochs = 0;
  Index earlier_epochs = 0;  ///< of the networks that it grew from
  Weights best;              ///< with early stopping, by validation loss
  double best_loss = std::numeric_limits<double>::infinity();
  Index best_epoch = 0;
  std::vector<Values> history;
  Values short_test;  ///< after network.epochs, for one that may go on longer
};

/// Trains networks that have the same examples, batches and regime.
class Trainer {
 public:
  /// `test` is only ever measured, and has no say in training.
  Trainer(const Sweep& sweep, const Dataset& data, const FloatExamples& test, const Cell& cell);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  [[nodiscard]] const FloatExamples& train_set() const { return train_set_; }
  [[nodiscard]] std::vector<std::int32_t> batch_order(Index epoch) const;

  /// For each of the pack's networks, the columns that a row and a snapshot have in common.
  [[nodiscard]] std::vector<Values> measure(Pack& pack, std::span<const Errors> train,
                                            std::span<const Errors> test) const;

  /// Trains those of the learners that are furthest behind, until one of them ends, they catch up
  /// with another, or `pause`, which is asked after each epoch, is true.
  void train(std::span<Learner* const> learners, const std::function<bool()>& pause) const;

 private:
  [[nodiscard]] bool follows_belkin(const Learner& learner) const;
  [[nodiscard]] Rates rates_of(const Learner& learner) const;
  /// Counts an epoch, and ends the training of those that should.
  void judge_epoch(Pack& pack, std::span<Learner* const> learners) const;

  /// Takes the measurements that are due at the learners' epoch.
  void observe(Pack& pack, std::span<Learner* const> learners) const;

  Regime regime_;
  bool keeps_history_;
  const FloatExamples& test_set_;
  Index seed_;
  Index threshold_;
  Examples train_;
  Examples validation_;
  Examples measured_;  // for measure.validation, which has no say in training either
  FloatExamples train_set_;
  FloatExamples validation_set_;
  FloatExamples measured_set_;
};

}  // namespace ddsweep::network
