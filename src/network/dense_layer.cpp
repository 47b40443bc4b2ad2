#include <algorithm>

#include <cblas.h>

#include "network/hidden_layer.hpp"

namespace ddsweep::network {
namespace {

class DenseLayer final : public HiddenLayer {
 public:
  explicit DenseLayer(std::span<const State* const> networks)
      : columns_(networks.front()->weights.shape.inputs + 1), chunk_(kRows * columns_, 1) {
    const auto padded = [](const std::vector<float>& values) {
      AlignedVector<float> copy(values.begin(), values.end());
      copy.resize(round_up(std::ssize(copy), simd_lanes<float>()));
      return copy;
    };
    Index widest = 0;
    for (const State* network : networks) {
      layers_.push_back({network->weights.width, padded(network->weights.hidden),
                         padded(network->velocity.hidden)});
      widest = std::max(widest, network->weights.width);
    }
    scratch_.resize(kRows * round_up(widest, simd_lanes<float>()));
  }

  [[nodiscard]] Index chunk_rows() const override { return kRows; }

  void set_steps(std::span<const float> steps) override {
    steps_.assign(steps.begin(), steps.end());
  }

  void forward(const Inputs& inputs, std::span<const std::int32_t> rows,
               Rows<float> hidden) override {
    const MatrixOf<float>& dense = inputs.dense<float>();
    const Index count = std::ssize(rows);
    // The last column stays 1, for the bias.
    for (Index row = 0; row < count; ++row) {
      std::copy_n(dense.row(rows[row]).data(), dense.cols(), &chunk_[row * columns_]);
    }
    for (const Tile& layer : layers_) {
      const Index stride = round_up(layer.width, simd_lanes<float>());
      multiply_chunk(CblasNoTrans, {count, columns_, layer.width},
                     {layer.weights.data(), layer.width}, 0, {scratch_.data(), stride});
      rectify({scratch_.data(), stride}, hidden, count, layer.width);
      hidden.data += layer.width;
    }
  }

  void backward(Index rows, Rows<const float> hidden, Rows<const float> gradients,
                const Update& update) override {
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      auto& [width, weights, velocity] = layers_[i];
      const Index stride = round_up(width, simd_lanes<float>());
      mask_inactive(gradients, hidden, {scratch_.data(), stride}, rows, width);
      begin_update(update, weights.data(), velocity.data(), std::ssize(weights));
      multiply_chunk(CblasTrans, {columns_, rows, width}, {scratch_.data(), stride}, 1,
                     {velocity.data(), width});
      if (update.last) end_update(steps_[i], weights.data(), velocity.data(), std::ssize(weights));
      hidden.data += width;
      gradients.data += width;
    }
  }

  void unpack(std::size_t network, State& state) const override {
    std::copy_n(layers_[network].weights.begin(), state.weights.hidden.size(),
                state.weights.hidden.begin());
    std::copy_n(layers_[network].velocity.begin(), state.velocity.hidden.size(),
                state.velocity.hidden.begin());
  }

 private:
  static constexpr Index kRows = 256;

  // result = kept * result + chunk * right, with the chunk transposed or not
  void multiply_chunk(CBLAS_TRANSPOSE transpose, ProductSize size, Rows<const float> right,
                      float kept, Rows<float> result) const {
    const auto blas = [](Index count) { return static_cast<int>(count); };
    cblas_sgemm(CblasRowMajor, transpose, CblasNoTrans, blas(size.rows), blas(size.columns),
                blas(size.depth), 1, chunk_.data(), blas(columns_), right.data, blas(right.stride),
                kept, result.data, blas(result.stride));
  }

  Index columns_;
  AlignedVector<float> chunk_;
  AlignedVector<float> scratch_;
  std::vector<Tile> layers_;
  std::vector<float> steps_;
};

}  // namespace

std::unique_ptr<HiddenLayer> make_dense_layer(std::span<const State* const> networks) {
  return std::make_unique<DenseLayer>(networks);
}

}  // namespace ddsweep::network
