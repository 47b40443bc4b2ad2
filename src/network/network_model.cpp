#include "ddsweep/network/network_model.hpp"

#include <numeric>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "network/cost.hpp"

namespace ddsweep::network {
namespace {

void add_layers(Arrays& dump, const std::string& group, const Network& network) {
  const std::vector<LayerShape> layers = network.architecture.layers();
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string name = group + (i + 1 == layers.size() ? "output"
                                      : i == 0               ? "hidden"
                                                             : fmt::format("hidden{}", i + 1));
    const Eigen::Map<const MatrixOf<float>> matrix(network.weights()[i].data(),
                                                   layers[i].fan_in() + 1, layers[i].outputs);
    dump.add(name + "_weights", matrix.topRows(matrix.rows() - 1));
    dump.add(name + "_bias", matrix.row(matrix.rows() - 1));
  }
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

std::vector<double> predict(const Network& network, const SharedData& data, const Table& inputs) {
  const Index outputs = data.shape().outputs;
  // Any label will do, since only the outputs are wanted.
  const Examples examples{inputs, {outputs, std::vector<std::int32_t>(inputs.rows)}};
  const FloatExamples set(examples, data.target_scale,
                          TestExamples::of(data).inputs.prefers_sparse());
  const std::vector<float> values = Pack(network).evaluate(set, {inputs.rows}).front().predictions;
  return {values.begin(), values.end()};
}

class NetworkModel final : public Model {
 public:
  [[nodiscard]] std::vector<Parameter> parameters() const override { return own_parameters(); }
  [[nodiscard]] std::vector<Column> columns(const Job& job) const override {
    return own_columns(job);
  }

  [[nodiscard]] Index parameter_count(const Cell& cell, Shape shape) const override {
    return std::lround(std::min(architecture_of(cell, shape).parameters(), 1e18));
  }

  [[nodiscard]] bool uses_layout(const Job& job) const override {
    return job.uses(*job.schema->find(kStride));
  }

  [[nodiscard]] Index spare_examples(const Cell& setting) const override {
    return Regime(setting).validation_samples;
  }

  void check(const Sweep& sweep, const Cell& cell) const override {
    check_architecture(architecture_of(cell, sweep.data.shape(cell)));
    if (uses_cross_entropy(cell) && !sweep.data.first().test.targets.are_classes()) {
      refuse(
          "network.loss = cross_entropy needs classes, and {} has regression targets; use "
          "network.loss = mse, or data.task = classification if its labels are classes",
          sweep.job[kSource].text());
    }
    if (const Regime regime(cell);
        regime.is_cumulative && (regime.patience > 0 || regime.is_belkin || regime.is_cosine)) {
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
    std::vector cuts{kStep, kMomentum, kWeightDecay, kInit, kInitScale};
    cuts.insert(cuts.begin(), reuses_weights(cell) ? kGrowthScale : kWidth);
    return {{kWidth, kSwitchPoint, kStep, kMomentum, kWeightDecay, kInit, kInitScale, kGrowthScale},
            cuts};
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
    Fitted fitted{{}, [network = learner.network, data = sweep.data.of(cell)](const Table& inputs) {
                    return predict(network, *data, inputs);
                  }};
    add_layers(fitted.weights, "", learner.network);
    return fitted;
  }

  [[nodiscard]] Arrays dump(const Sweep& sweep, const Cell& cell) const override {
    SilentReporter reporter;
    TrainingTask task(sweep, {&cell, 1}, reporter);
    const std::vector<Learner> seen = train_alone(task, cell);

    Arrays dump;
    add_examples(dump, "train", task.trainer().train_set());
    add_examples(dump, "test", task.test());
    add_layers(dump, "initial/", seen[0].network);
    add_layers(dump, "final/", seen[1].network);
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
    constexpr double kTrialCost = 1e9;
    const Cell setting = blocks_of(sweep.job).front().setting;
    const auto data = sweep.data.of(setting);
    const TestExamples& test = TestExamples::of(*data);
    Architecture trial = architecture_of(setting, sweep.data.shape(setting));
    trial.width = trial.has_convolutions() ? std::min(kTrialWidth, sweep.widest()) : kTrialWidth;
    const Regime regime(setting);
    Pack pack({{trial, {scratch_weights(trial, Init::kHe, 0, 1)}}}, regime.arrays());
    const TrainingCost cost(sweep, setting);
    const auto cost_of = [&](Index examples) {
      return cost.epoch(examples, std::array{trial.width});
    };
    Index examples = std::min<Index>(test.size(), 2048);
    while (examples > 1 && cost_of(examples) > kTrialCost) examples /= 2;
    std::vector<std::int32_t> order(examples);
    std::iota(order.begin(), order.end(), 0);
    const auto train = [&] {
      pack.train_epoch(test, {0, order, regime.batch, std::array{Rates{}}});
    };
    return least_seconds(train) / cost_of(examples);
  }
};

}  // namespace
}  // namespace ddsweep::network

std::shared_ptr<const ddsweep::Model> ddsweep::make_network_model() {
  return std::make_shared<network::NetworkModel>();
}
