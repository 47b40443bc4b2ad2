#include "ddsweep/network/network_model.hpp"

#include <numeric>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "network/cost.hpp"

namespace ddsweep::network {
namespace {

struct SilentReporter final : Reporter {
  void emit(Row /*row*/) override {}
  void progress(double /*share*/) override {}
  [[nodiscard]] bool stopping() const override { return false; }
  void save(const std::string& /*key*/, std::string /*state*/) override {}
  [[nodiscard]] std::string restore(const std::string& /*key*/) const override { return ""; }
};

void add_layers(Arrays& dump, const std::string& group, const Weights& weights) {
  const auto add = [&](const std::string& name, const std::vector<float>& layer, Index columns) {
    const Eigen::Map<const MatrixOf<float>> matrix(layer.data(), std::ssize(layer) / columns,
                                                   columns);
    dump.add(group + name + "_weights", matrix.topRows(matrix.rows() - 1));
    dump.add(group + name + "_bias", matrix.row(matrix.rows() - 1));
  };
  add("hidden", weights.hidden, weights.width);
  add("output", weights.output, weights.shape.outputs);
}

void add_examples(Arrays& dump, const std::string& split, const FloatExamples& set) {
  dump.add(split + "_inputs", to_matrix<float>(set.inputs.table()));
  const Eigen::Map<const MatrixOf<float>> padded(set.targets.data(), set.size(), set.stride);
  dump.add(split + "_targets", padded.leftCols(set.truth.outputs));
}

// The cell's network before its first epoch and after its last.
std::vector<Learner> train_alone(TrainingTask& task, const Cell& cell) {
  std::vector<Learner> seen;
  task.observer = [&](const Learner& learner) {
    if (learner.width() == cell.width()) seen.push_back(learner);
  };
  task.run();
  if (seen.size() != 2) fail("a narrower network of this cell's chain diverged");
  return seen;
}

std::vector<double> predict(const State& network, const SharedData& data, const Table& inputs) {
  const Index outputs = data.shape().outputs;
  const Examples examples{inputs, {outputs, {}, std::vector<double>(inputs.rows * outputs)}};
  const FloatExamples set(examples, data.target_scale,
                          TestExamples::of(data).inputs.prefers_sparse());
  const std::vector<float> values =
      Pack(std::array{&network}).evaluate(set, inputs.rows).front().predictions;
  return {values.begin(), values.end()};
}

class NetworkModel final : public Model {
 public:
  [[nodiscard]] std::vector<Parameter> parameters() const override { return own_parameters(); }
  [[nodiscard]] std::vector<Column> columns(const Job& job) const override {
    return own_columns(job);
  }

  [[nodiscard]] Index parameter_count(const Cell& cell, Shape shape) const override {
    return (shape.inputs + 1) * cell.width() + (cell.width() + 1) * shape.outputs;
  }

  [[nodiscard]] Index spare_examples(const Cell& setting) const override {
    return Regime(setting).validation_samples;
  }

  void check(const Sweep& /*sweep*/, const Cell& cell) const override {
    if (const Regime regime(cell);
        regime.is_cumulative && (regime.patience > 0 || regime.is_belkin)) {
      refuse(
          "network.scratch_epochs = cumulative needs networks that run all their epochs: no "
          "patience, and a constant schedule");
    }
  }

  [[nodiscard]] Dependence dependence(const Cell& cell) const override {
    if (reuses_weights(cell)) return Dependence::kChained;
    return cell[kScratchEpochs].is("cumulative") ? Dependence::kOnLadder : Dependence::kNone;
  }

  // Networks that take the same batches are packed together. A cut between a chain's widths would
  // only train the narrower ones twice.
  [[nodiscard]] Sharing sharing(const Sweep& /*sweep*/, const Cell& cell) const override {
    std::vector cuts{kStep, kMomentum, kWeightDecay, kInitScale};
    cuts.insert(cuts.begin(), reuses_weights(cell) ? kGrowthScale : kWidth);
    return {{kWidth, kSwitchPoint, kStep, kMomentum, kWeightDecay, kInitScale, kGrowthScale}, cuts};
  }

  [[nodiscard]] Estimate estimate(const Sweep& sweep, std::span<const Cell> cells) const override {
    return TrainingCost(sweep, cells.front()).task(lineages_of(sweep, cells));
  }

  [[nodiscard]] Index history_length(const Job& job) const override {
    constexpr Index kUsualSnapshots = 40;
    return job.is_on(kMeasureHistory) ? kUsualSnapshots : 0;
  }

  [[nodiscard]] std::vector<std::string> checkpoint_keys(
      const Sweep& sweep, std::span<const Cell> cells) const override {
    std::vector<std::string> keys;
    for (const Lineage& lineage : lineages_of(sweep, cells)) {
      keys.push_back(lineage.checkpoint_key());
    }
    return keys;
  }

  void run(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter) const override {
    TrainingTask(sweep, cells, reporter).run();
  }

  [[nodiscard]] Fitted fit(const Sweep& sweep, const Cell& cell) const override {
    SilentReporter reporter;
    TrainingTask task(sweep, {&cell, 1}, reporter);
    const Learner learner = train_alone(task, cell).back();
    if (learner.stage == Learner::Stage::kDiverged) fail("this cell's training diverged");
    Fitted fitted{{}, [network = learner.state, data = sweep.data.of(cell)](const Table& inputs) {
                    return predict(network, *data, inputs);
                  }};
    add_layers(fitted.weights, "", learner.state.weights);
    return fitted;
  }

  [[nodiscard]] Arrays dump(const Sweep& sweep, const Cell& cell) const override {
    SilentReporter reporter;
    TrainingTask task(sweep, {&cell, 1}, reporter);
    const std::vector<Learner> seen = train_alone(task, cell);

    Arrays dump;
    add_examples(dump, "train", task.trainer().train_set());
    add_examples(dump, "test", task.test());
    add_layers(dump, "initial/", seen[0].state.weights);
    add_layers(dump, "final/", seen[1].state.weights);
    // With early stopping, the final weights are those of the best epoch.
    Arrays::Array order{"batch_order", {seen[1].best_epoch, cell.samples()}, {}, true};
    for (Index epoch = 0; epoch < seen[1].best_epoch; ++epoch) {
      std::ranges::copy(task.trainer().batch_order(epoch), std::back_inserter(order.values));
    }
    dump.arrays.push_back(std::move(order));
    return dump;
  }

  [[nodiscard]] std::optional<double> seconds_per_cost(const Sweep& sweep) const override {
    constexpr Index kTrialWidth = 100;
    const Cell setting = blocks_of(sweep.job).front().setting;
    const auto data = sweep.data.of(setting);
    const TestExamples& test = TestExamples::of(*data);
    const Learner learner(setting, scratch_weights(data->shape(), kTrialWidth, 0, 1), 1);
    Pack pack(std::array{&learner.state});
    std::vector<std::int32_t> order(std::min<Index>(test.size(), 2048));
    std::iota(order.begin(), order.end(), 0);
    const auto train = [&] {
      pack.train_epoch(test, order, Regime(setting).batch, std::array{Rates{}});
    };
    return least_seconds(train) /
           TrainingCost(sweep, setting).epoch(std::ssize(order), kTrialWidth, 1);
  }
};

}  // namespace
}  // namespace ddsweep::network

std::shared_ptr<const ddsweep::Model> ddsweep::make_network_model() {
  return std::make_shared<network::NetworkModel>();
}
