#pragma once

#include <optional>

#include "network/first_layer.hpp"
#include "network/layer.hpp"
#include "network/scoring.hpp"

namespace ddsweep::network {

struct Epoch {
  Index number;  ///< from 0
  std::span<const std::int32_t> order;
  Index batch_size;
  std::span<const Rates> rates;  ///< for each network
};

/// What an evaluation gives beside the losses.
struct Extras {
  Index predictions = 0;  ///< for so many of the first examples
  bool dead_units = false;
};

/// Independent networks that take the same batches, and so share the work of reading them. They may
/// differ in width, if that leaves them the same chunk_rows.
class Pack {
 public:
  /// Their arrays move in and out one at a time, so that memory never holds all of them twice.
  /// Of so many `arrays`, those that a network lacks start at zero.
  Pack(std::vector<Network> networks, std::size_t arrays);
  /// A copy of one, to evaluate.
  explicit Pack(const Network& network) : Pack(std::vector<Network>(1, network), 1) {}
  [[nodiscard]] std::vector<Network> unpack() &&;

  void train_epoch(const FloatExamples& set, const Epoch& epoch);
  std::vector<Errors> evaluate(const FloatExamples& set, Extras extras = {}) const;

  /// Divergence anywhere in a network reaches its output bias within a step.
  [[nodiscard]] bool is_finite(std::size_t network) const {
    return layers_[network].back().has_finite_bias();
  }
  [[nodiscard]] Weights weights(std::size_t network) const { return read_array(0, network); }

 private:
  [[nodiscard]] Weights read_array(std::size_t array, std::size_t network) const;
  /// What one thread needs to take a chunk through the networks.
  struct Workspace {
    Chunk chunk;
    /// For each layer. All but the first hold one network's at a time.
    std::vector<AlignedVector<float>> values;
    AlignedVector<float> scratch{};
  };
  /// By network, layer and unit: the largest size of its activations.
  using Activity = std::vector<std::vector<std::vector<float>>>;

  [[nodiscard]] Workspace make_workspace() const;
  /// Where the chunk's values in one of a network's layers are, from 0 for the first.
  [[nodiscard]] Maps maps(Workspace& space, std::size_t network, std::size_t layer) const;
  /// From the first layer's activations to the outputs, which it returns.
  Rows<float> forward(Workspace& space, std::size_t network) const;
  /// Writes each network's outputs for some rows, side by side.
  void predict(const Inputs& inputs, RowRange rows, ViewOf<float> outputs,
               Activity& activity) const;
  void train_chunk(const FloatExamples& set, std::span<const std::int32_t> rows, Index batch,
                   const Update& update);

  std::vector<Network> networks_;  // with empty arrays
  Loss loss_;
  Index chunk_rows_;

  FirstLayer first_layer_;
  std::vector<std::vector<Layer>> layers_;  // the rest, for each network
  Index first_stride_ = 0;
  std::optional<Workspace> training_;  // made by the first epoch
};

}  // namespace ddsweep::network
