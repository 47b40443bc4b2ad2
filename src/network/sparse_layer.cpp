#include <algorithm>
#include <numeric>

#include "ddsweep/sparse/unroll.hpp"
#include "network/hidden_layer.hpp"

namespace ddsweep::network {
namespace {

// Counts each entry under its index, and calls then(entry, the count before). Addresses are found
// a group ahead of the stores: where speculation past stores is off, as on many shared machines,
// each load would otherwise wait for the store before it, which is four times slower.
void count_entries(std::span<const Pair<float>> entries, std::uint32_t* counts, const auto& then) {
  constexpr std::size_t kGroup = 8;
  for (; entries.size() >= kGroup; entries = entries.subspan(kGroup)) {
    std::array<std::uint32_t, kGroup> found{};
    DDSWEEP_UNROLL for (std::size_t i = 0; i < kGroup; ++i) found[i] = entries[i].index;
    DDSWEEP_UNROLL for (std::size_t i = 0; i < kGroup; ++i) found[i] = counts[found[i]]++;
    DDSWEEP_UNROLL for (std::size_t i = 0; i < kGroup; ++i) then(entries[i], found[i]);
  }
  for (const Pair<float>& entry : entries) then(entry, counts[entry.index]++);
}

class SparseLayer final : public HiddenLayer {
 public:
  explicit SparseLayer(std::span<const State* const> networks)
      : inputs_(networks.front()->weights.shape.inputs),
        bias_row_(round_up(inputs_, 2)),
        tile_width_(kTileVectors * simd_lanes<float>()),
        scratch_(TransposedChunk::kRows * tile_width_) {
    for (const State* network : networks) {
      starts_.push_back(starts_.back() + network->weights.width);
    }
    const Index units = round_up(starts_.back(), simd_lanes<float>());
    steps_.resize(units);
    for (Index first = 0; first < units; first += tile_width_) {
      const Index width = std::min(tile_width_, units - first);
      const AlignedVector<float> zeros((bias_row_ + 2) * width);
      tiles_.push_back({width, zeros, zeros});
    }
    for (std::size_t i = 0; i < networks.size(); ++i) {
      for_each_run(i, [&](Index own, std::size_t tile, Index packed, Index count) {
        std::copy_n(&networks[i]->weights.hidden[own], count, &tiles_[tile].weights[packed]);
        std::copy_n(&networks[i]->velocity.hidden[own], count, &tiles_[tile].velocity[packed]);
      });
    }
  }

  [[nodiscard]] Index chunk_rows() const override { return TransposedChunk::kRows; }

  void set_steps(std::span<const float> steps) override {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      std::fill(steps_.begin() + starts_[i], steps_.begin() + starts_[i + 1], steps[i]);
    }
  }

  void forward(const Inputs& inputs, std::span<const std::int32_t> rows,
               Rows<float> hidden) override {
    chunk_.assign(inputs.sparse<float>(), rows);
    for (const Tile& tile : tiles_) {
      for (Index row = 0; row < std::ssize(rows); ++row) {
        std::copy_n(&tile.weights[bias_row_ * tile.width], tile.width, &scratch_[row * tile.width]);
      }
      add_product(chunk_, 0, chunk_.rows(), tile.weights.data(), tile.width, scratch_.data());
      rectify({scratch_.data(), tile.width}, hidden, std::ssize(rows), tile.width);
      hidden.data += tile.width;
    }
  }

  void backward(Index rows, Rows<const float> hidden, Rows<const float> gradients,
                const Update& update) override {
    transpose();
    // Last tile first: it is still in the cache, as the first will be for the next forward pass.
    for (Index i = std::ssize(tiles_) - 1; i >= 0; --i) {
      const Index first = i * tile_width_;
      mask_inactive({gradients.data + first, gradients.stride},
                    {hidden.data + first, hidden.stride}, {scratch_.data(), tiles_[i].width}, rows,
                    tiles_[i].width);
      train_tile(transposed_, scratch_.data(), update, &steps_[first], tiles_[i]);
    }
  }

  void unpack(std::size_t network, State& state) const override {
    for_each_run(network, [&](Index own, std::size_t tile, Index packed, Index count) {
      std::copy_n(&tiles_[tile].weights[packed], count, &state.weights.hidden[own]);
      std::copy_n(&tiles_[tile].velocity[packed], count, &state.velocity.hidden[own]);
    });
  }

 private:
  // Calls visit(place in the network's own layer, tile, place in the tile, count) for each run of
  // its weights that is contiguous in both.
  void for_each_run(std::size_t network, const auto& visit) const {
    const Index start = starts_[network];
    const Index end = starts_[network + 1];
    for (Index unit = start, count = 0; unit < end; unit += count) {
      const Index tile = unit / tile_width_;
      count = std::min(end, (tile + 1) * tile_width_) - unit;
      for (Index input = 0; input <= inputs_; ++input) {
        const Index row = input == inputs_ ? bias_row_ : input;
        visit(input * (end - start) + unit - start, tile,
              row * tiles_[tile].width + unit % tile_width_, count);
      }
    }
  }

  // A counting sort. The bias is one more pair of inputs, (1, 0) in every example.
  void transpose() {
    auto& [entries, ends] = transposed_;
    ends.assign(bias_row_ / 2 + 1, 0);
    const auto for_each_entry = [&](const auto& then) {
      for (Index block = 0; block < chunk_.blocks(); ++block) {
        count_entries(chunk_.segment(block, 0, chunk_.rows()),
                      &transposed_.ends[block * SparseRows<float>::kPairsPerBlock], then);
      }
    };
    for_each_entry([](const Pair<float>& /*pair*/, std::uint32_t /*before*/) {});
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
    entries.resize(std::max<std::size_t>(entries.size(), ends.back() + chunk_.rows()));
    for_each_entry([sorted = entries.data()](const Pair<float>& pair, std::uint32_t place) {
      sorted[place] = pair;
    });
    for (Index row = 0; row < chunk_.rows(); ++row) {
      entries[ends.back()++] = {0, static_cast<std::uint16_t>(row), 1, 0};
    }
  }

  Index inputs_;
  Index bias_row_;
  Index tile_width_;
  std::vector<Index> starts_{0};  // each network's first unit, and the end
  std::vector<Tile> tiles_;
  AlignedVector<float> steps_;
  AlignedVector<float> scratch_;
  SparseRows<float> chunk_;
  TransposedChunk transposed_;
};

}  // namespace

std::unique_ptr<HiddenLayer> make_sparse_layer(std::span<const State* const> networks) {
  return std::make_unique<SparseLayer>(networks);
}

}  // namespace ddsweep::network
