#pragma once

#include "ddsweep/model/model.hpp"
#include "network/training.hpp"

namespace ddsweep::network {

enum NetworkColumn : std::uint8_t {
  kEpochs = kCommonColumns,
  kCumulativeEpochs,
  kBestEpoch,
  kGrown,
  kDeadUnits,
  kShortTestMse
};

/// What every task of a job shares.
struct Context {
  Context(const Model& owner, const Job& given_job, const Dataset& dataset);

  /// The most epochs for a network that starts from scratch.
  [[nodiscard]] Index scratch_epochs(Index width) const;

  /// A chain has one checkpoint. Scratch networks have one each, so that a later run may pack them
  /// differently.
  [[nodiscard]] std::string checkpoint_key(const Cell& cell) const;

  /// The job's widths up to `top`.
  [[nodiscard]] std::vector<Index> ladder_to(Index top) const;

  const Model& model;
  const Job& job;
  const NetworkSettings& settings;
  const std::vector<double>& widths;
  const Dataset& data;
  Feed test;
};

/// The distinct widths of sorted cells, in runs that are trained together. Runs are bounded so that
/// their weights stay in the cache.
std::vector<std::vector<Index>> packs_of(std::span<const Cell> cells);

/// Trains the networks for cells that differ only in width and switch point, and that either all
/// reuse weights or all start from scratch.
class Task {
 public:
  Task(const Context& context, std::span<const Cell> cells, Reporter& reporter);

  void run();

  [[nodiscard]] const Course& course() const { return course_; }

  /// Called with each network before its first epoch and after its last.
  std::function<void(const Learner&)> observer = [](const Learner&) {};

 private:
  void run_scratch();
  void run_chain();
  [[nodiscard]] Learner from_scratch(Index width) const;
  /// Trains to the end, emitting each network as it gets there. False if the task must stop.
  bool train(std::vector<Learner*> learners, const std::function<void(const Learner&)>& save);
  void emit(const Learner& learner);
  void emit_rows(Index width, Row row);
  [[nodiscard]] Row row_of(const Learner& learner) const;

  const Context& context_;
  std::span<const Cell> cells_;
  Reporter& reporter_;
  double last_mark_;  // when time was last shared out among networks
  Course course_;
  std::map<Index, double> seconds_;
  double total_units_ = 0;
  double done_units_ = 0;
  double last_save_;
};

}  // namespace ddsweep::network
