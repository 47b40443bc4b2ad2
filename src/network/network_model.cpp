#include "ddsweep/network/network_model.hpp"

#include <numeric>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "network/task.hpp"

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
  add("/hidden", weights.hidden, weights.width);
  add("/output", weights.output, weights.shape.outputs);
}

void add_examples(Arrays& dump, const std::string& split, const Feed& feed) {
  dump.add(split + "_inputs", to_matrix<float>(feed.inputs.table()));
  dump.add(split + "_targets", to_matrix<float>(feed.truth, feed.size()));
}

class NetworkModel final : public Model {
 public:
  NetworkModel(const Job& job, const Dataset& data)
      : Model(ModelKind::kNetwork, data.shape(), own_columns(job.network)),
        context_(*this, job, data),
        density_(context_.test.inputs.density()) {}

  // One chain, and one scratch network for each width, serve every switch point.
  [[nodiscard]] Cell task_key(const Cell& cell) const override {
    return cell.with(Axis::kWidth, 0).with(Axis::kSwitchPoint, cell.reuses_weights() ? kNever : 0);
  }

  [[nodiscard]] Estimate estimate(std::span<const Cell> cells) const override {
    const Index samples = cells.front().samples();
    const double inputs = real(context_.data.shape().inputs);
    Estimate estimate{.sequential = cells.front().reuses_weights()};
    std::vector<std::vector<Index>> packs = packs_of(cells);
    if (estimate.sequential) {
      packs.clear();
      for (const Index width : context_.ladder_to(cells.back().width())) packs.push_back({width});
    }
    for (const auto& pack : packs) {
      const Index units = std::reduce(pack.begin(), pack.end());
      const Index epochs = estimate.sequential ? context_.settings.epochs
                                               : context_.scratch_epochs(pack[pack.size() * 3 / 4]);
      estimate.cost += real(epochs) * epoch_cost(samples, units, std::ssize(pack));
      for (const Index width : pack) {
        estimate.cost += epoch_cost(samples + context_.test.size(), width, 1) / 2;
      }
      // Weights and velocity, as they are, packed, and on their way to a checkpoint.
      estimate.bytes = std::max(
          estimate.bytes, 56 * real(units) * (inputs + real(context_.data.shape().outputs) + 64));
    }
    const bool validates = context_.settings.patience > 0;
    const double examples = real(samples + (validates ? context_.settings.validation_samples : 0));
    const double table_bytes = context_.data.test.inputs.bytes.empty() ? 8 : 1;
    const double fed_bytes = context_.test.inputs.prefers_sparse() ? 11 * density_ : 4;
    // Validation examples are cut from a second draw.
    estimate.bytes += (examples + real(context_.test.size())) *
                          (inputs * fed_bytes + 12 * real(context_.data.shape().outputs) + 100) +
                      examples * inputs * table_bytes * (validates ? 2 : 1);
    return estimate;
  }

  [[nodiscard]] std::vector<std::string> checkpoint_keys(
      std::span<const Cell> cells) const override {
    std::vector<std::string> keys;
    for (const Cell& cell : cells) {
      if (std::string key = context_.checkpoint_key(cell); keys.empty() || keys.back() != key) {
        keys.push_back(std::move(key));
      }
    }
    return keys;
  }

  void run(std::span<const Cell> cells, Reporter& reporter) const override {
    Task(context_, cells, reporter).run();
  }

  [[nodiscard]] Arrays dump(const Cell& cell) const override {
    SilentReporter reporter;
    Task task(context_, {&cell, 1}, reporter);
    std::vector<Learner> seen;
    task.observer = [&](const Learner& learner) {
      if (learner.width() == cell.width()) seen.push_back(learner);
    };
    task.run();
    if (seen.size() != 2) fail("a narrower network of this cell's chain diverged");

    Arrays dump;
    add_examples(dump, "train", task.course().train_feed());
    add_examples(dump, "test", context_.test);
    add_layers(dump, "initial", seen[0].state.weights);
    add_layers(dump, "final", seen[1].state.weights);
    // With early stopping, the final weights are those of the best epoch.
    Arrays::Array order{"batch_order", {seen[1].best_epoch, cell.samples()}, {}, true};
    for (Index epoch = 0; epoch < seen[1].best_epoch; ++epoch) {
      std::ranges::copy(task.course().batch_order(epoch), std::back_inserter(order.values));
    }
    dump.arrays.push_back(std::move(order));
    const NetworkSettings& settings = context_.settings;
    dump.counts = {{"batch", settings.batch}};
    dump.attributes = {{"step", settings.step},
                       {"momentum", settings.momentum},
                       {"weight_decay", settings.weight_decay}};
    return dump;
  }

  [[nodiscard]] double seconds_per_cost() const override {
    constexpr Index kWidth = 100;
    const Learner learner(scratch_weights(context_.data.shape(), kWidth, 0, 1), 1);
    Pack pack(std::array{&learner.state});
    std::vector<std::int32_t> order(std::min<Index>(context_.test.size(), 2048));
    std::iota(order.begin(), order.end(), 0);
    return least_seconds([&] {
             pack.train_epoch(context_.test, order, context_.settings, std::array{0.0F});
           }) /
           epoch_cost(std::ssize(order), kWidth, 1);
  }

 private:
  static std::vector<Column> own_columns(const NetworkSettings& settings) {
    std::vector<Column> columns{
        {"epochs", "epochs run", true},
        {"cumulative_epochs", "epochs run by this network and all that it grew from", true},
        {"best_epoch", "the epoch whose weights are reported", true},
        {"grown", "1 if the network grew from a trained one", true},
        {"dead_units", "hidden units that no training example activates", true}};
    if (settings.scratch_epochs == ScratchEpochs::kCumulative) {
      columns.push_back({"short_test_mse", "test loss after only network.epochs"});
    }
    return columns;
  }

  [[nodiscard]] double epoch_cost(Index samples, Index units, Index networks) const {
    const NetworkSettings& settings = context_.settings;
    const auto [inputs, outputs] = context_.data.shape();
    const double lanes = real(std::max<Index>(round_up(units, 16), 32));
    const double hidden = context_.test.inputs.prefers_sparse()
                              ? real(inputs) * density_ * (2.4 * lanes + 60)
                              : real(inputs) * (2.2 * real(units) + 40 * real(networks));
    const double output = real(round_up(outputs, 16)) * (3 * real(units) + 60 * real(networks));
    const double updates = real(ceil_div(samples, std::min<Index>(settings.batch, 128)));
    const double checks = (settings.schedule == Schedule::kBelkin ? real(samples) : 0) +
                          (settings.patience > 0 ? real(settings.validation_samples) : 0);
    return (real(samples) + checks / 2) * (hidden + output + 500) +
           updates * (8 * real(inputs) * lanes + 2e4);
  }

  Context context_;
  double density_;
};

}  // namespace
}  // namespace ddsweep::network

std::unique_ptr<ddsweep::Model> ddsweep::make_network_model(const Job& job, const Dataset& data) {
  return std::make_unique<network::NetworkModel>(job, data);
}
