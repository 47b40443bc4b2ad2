#pragma once

#include <list>

#include "network/lineages.hpp"
#include "network/trainer.hpp"

namespace ddsweep::network {

/// The test examples, which all tasks on one data set share.
struct TestExamples : FloatExamples {
  explicit TestExamples(const Dataset& data)
      : FloatExamples(data.test, data.target_scale, is_sparse(data.test.inputs)),
        density(inputs.density()) {}

  static const TestExamples& of(const SharedData& data) {
    return data.derived<TestExamples>({}, data);
  }

  double density;
};

/// Trains the networks for one task's cells, with checkpoints, and emits their rows.
class TrainingTask {
 public:
  TrainingTask(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter);

  void run();

  [[nodiscard]] const Trainer& trainer() const { return trainer_; }
  [[nodiscard]] const TestExamples& test() const { return test_; }

  /// Called with each network before its first epoch and after its last.
  std::function<void(const Learner&)> observer = [](const Learner&) {};

 private:
  /// How far a lineage has come.
  struct Position {
    const Lineage* lineage;
    std::vector<Index> widths;  ///< up to the learner's
    Learner learner;
    double seconds = 0;  ///< spent on the learner

    void serialize(auto& archive) { archive(widths, learner); }
  };

  [[nodiscard]] Position start(const Lineage& lineage) const;
  /// Trains to the end, emitting each network as it gets there. False if the task must stop.
  bool train(std::list<Position>& positions);
  /// Moves on to the lineage's next network. False if there is none.
  bool grow(Position& position);
  void save(const Position& position);
  void emit(const Position& position);
  /// Gives each of the lineage's cells with the row's width a copy.
  void emit_rows(const Lineage& lineage, Row row);
  [[nodiscard]] Row row_of(const Position& position) const;

  const Sweep& sweep_;
  Reporter& reporter_;
  double last_mark_;  // when time was last shared out among networks
  std::shared_ptr<const SharedData> data_;
  const TestExamples& test_;
  Architecture architecture_;  // of any width
  std::vector<Lineage> lineages_;
  Trainer trainer_;
  double total_units_ = 0;
  double done_units_ = 0;
  double pass_units_ = 0;  // each network's share of reading the batches
  double last_save_;
};

}  // namespace ddsweep::network
