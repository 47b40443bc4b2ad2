#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ddsweep/data/dataset.hpp"
#include "ddsweep/model/arrays.hpp"
#include "ddsweep/model/row.hpp"

namespace ddsweep {

class Sweep;

/// What a set of cells will take.
struct Estimate {
  /// In floating-point operations at the speed of a large float64 product. It must not depend on
  /// the machine, because shards on different machines have to agree on their shares.
  double cost = 0;
  double bytes = 0;
  bool may_end_early = false;  ///< so that the cost is only an upper bound

  double parallel_cost = 0;  ///< the part of the cost that is in loops which threads can share
  /// The part of the bytes that it can do without, at the price of time, if memory is short.
  double spare_bytes = 0;

  void serialize(auto& archive) { archive(cost, bytes, may_end_early, parallel_cost, spare_bytes); }
};

enum class Memory : std::uint8_t { kAmple, kShort };

/// How a cell's result depends on the narrower widths of its setting, which are its *ladder*.
enum class Dependence : std::uint8_t {
  kNone,
  kOnLadder,  ///< on which widths those are
  kChained,   ///< on their results too, so that it is computed after them
};

/// Which cells do part of their work in common.
struct Sharing {
  std::vector<Name> axes{};  ///< cells that differ only in these start as one task
  std::vector<Name> cuts{};  ///< those of them along which the engine may cut it, for idle workers
};

/// What the library that a model calls asks of the threads of one process.
struct ThreadLimits {
  std::string_view library;
  Index most = std::numeric_limits<Index>::max();
  double address_space = 0;  ///< that it reserves for each, which counts under `ulimit -v`
};

/// What a compute thread has for a program that it starts.
struct Seat {
  std::string results;  ///< the absolute path of the run's file; empty if it has none
  Index cores = 1;
  std::string gpu{};  ///< as CUDA_VISIBLE_DEVICES names it; empty if none is given

  void serialize(auto& archive) { archive(results, cores, gpu); }
};

/// One cell's trained model. It may refer to the sweep.
struct Fitted {
  Arrays weights;
  /// For scaled inputs, the outputs in the targets' own units, row-major.
  std::function<std::vector<double>(const Table&)> predict;
};

/// A running task's line to the engine. What it sends is stored in the order sent.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void emit(Row row) = 0;
  /// The share of the task that is done.
  virtual void progress(double share) = 0;
  /// If true, the task should emit and save what it can, soon, and return. Any thread may ask.
  [[nodiscard]] virtual bool stopping() const = 0;

  /// Replaces a checkpoint; an empty `state` removes it.
  virtual void save(const std::string& key, std::string state) = 0;
  /// What an earlier run saved under one of the task's checkpoint keys; empty if nothing.
  [[nodiscard]] virtual std::string restore(const std::string& key) const = 0;

  [[nodiscard]] virtual Seat seat() const { return {}; }
  /// If it is short, the task has not been given its spare bytes.
  [[nodiscard]] virtual Memory memory() const { return Memory::kAmple; }
};

/// For work whose rows and checkpoints are not wanted.
class SilentReporter : public Reporter {
 public:
  void emit(Row /*row*/) override {}
  void progress(double /*share*/) override {}
  [[nodiscard]] bool stopping() const override { return false; }
  void save(const std::string& /*key*/, std::string /*state*/) override {}
  [[nodiscard]] std::string restore(const std::string& /*key*/) const override { return ""; }
};

/// Describes one `model.kind`, and turns its cells into rows, with no MPI and no files. It has no
/// state: all threads share it, and `sweep` has the job and the data. The cells that it is given
/// are resolved, and every span of them is sorted. Only the first two methods have no default.
class Model {
 public:
  virtual ~Model() = default;

  /// Emits one row for each cell, unless it is asked to stop. If it throws, the rest fail.
  virtual void run(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter) const = 0;

  /// The numbers that it trains. This must not fall as the width grows, and places the threshold.
  [[nodiscard]] virtual Index parameter_count(const Cell& cell, Shape shape) const = 0;

  /// Whether it runs somebody else's program, which makes its schema open. It then has no count of
  /// parameters and no threshold, but for those that its rows report.
  [[nodiscard]] virtual bool is_open() const { return false; }
  /// Only the master calls it. The checksum of what it gives identifies the experiment.
  [[nodiscard]] virtual Dataset load(const Job& job) const {
    return load_dataset(data_settings(job));
  }

  /// Its own keys and columns, beside those that every model has.
  [[nodiscard]] virtual std::vector<Parameter> parameters() const { return {}; }
  [[nodiscard]] virtual std::vector<Column> columns(const Job& /*job*/) const { return {}; }

  /// Whether its results depend on how the inputs form a signal or an image.
  [[nodiscard]] virtual bool uses_layout(const Job& /*job*/) const { return false; }

  /// Refuses what it cannot compute. It is called with the widest cell of each setting.
  virtual void check(const Sweep& /*sweep*/, const Cell& /*cell*/) const {}
  /// What `width = all` means, if a setting has a last width.
  [[nodiscard]] virtual std::optional<Index> widest(const Cell& /*setting*/,
                                                    Shape /*shape*/) const {
    return std::nullopt;
  }
  /// Whether it takes `width = inf`.
  [[nodiscard]] virtual bool has_limit() const { return false; }
  /// The examples that it draws beside the samples, which `samples = all` must leave.
  [[nodiscard]] virtual Index spare_examples(const Cell& /*setting*/) const { return 0; }

  /// If a cell depends on its ladder, so must the narrower cells of its setting.
  [[nodiscard]] virtual Dependence dependence(const Cell& /*cell*/) const {
    return Dependence::kNone;
  }
  /// This must be the same for all cells with one setting and dependence.
  [[nodiscard]] virtual Sharing sharing(const Sweep& /*sweep*/, const Cell& /*cell*/) const {
    return {};
  }
  /// By default, wider cells start first.
  [[nodiscard]] virtual Estimate estimate(const Sweep& sweep, std::span<const Cell> cells) const;
  /// Times a moment of typical work on this machine, to turn costs into seconds.
  [[nodiscard]] virtual std::optional<double> seconds_per_cost(const Sweep& /*sweep*/) const {
    return std::nullopt;
  }
  /// The most snapshots in a row's history.
  [[nodiscard]] virtual Index history_length(const Job& /*job*/) const { return 0; }
  [[nodiscard]] virtual ThreadLimits thread_limits() const { return {}; }

  /// The checkpoints that a task may save. A key must tell every value that its state depends on,
  /// as the text of a cell does.
  [[nodiscard]] virtual std::vector<std::string> checkpoint_keys(
      const Sweep& /*sweep*/, std::span<const Cell> /*cells*/) const {
    return {};
  }

  /// Everything needed to recompute one cell without ddsweep.
  [[nodiscard]] virtual Arrays dump(const Sweep& sweep, const Cell& cell) const;
  [[nodiscard]] virtual Fitted fit(const Sweep& sweep, const Cell& cell) const;
};

/// Makes `model.kind = kind` available. Call it before any job is read.
void register_model(const std::string& kind, std::shared_ptr<const Model> model);

const Model& model_of(const Job& job);

/// The schema of each registered model, with that of `default_kind` first.
std::vector<Schema> model_schemas(std::string_view default_kind = "");

}  // namespace ddsweep
