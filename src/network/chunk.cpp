#include "network/chunk.hpp"

#include <numeric>

namespace ddsweep::network {

Chunk::Chunk(const Architecture& architecture) {
  if (!architecture.has_convolutions()) return;
  const LayerShape layer = architecture.layers().front();
  const Index inputs = architecture.shape.inputs;
  sources_.setConstant(layer.to().size(), layer.fan_in(), inputs);
  for (const Link& link : layer.links()) {
    for (Index channel = 0; channel < layer.inputs; ++channel) {
      sources_(link.to, link.tap * layer.inputs + channel) =
          architecture.shape.layout.input_at(link.from, channel);
    }
  }
  const Index rows = padded_width(architecture.chunk_rows());
  own_dense_.setZero(rows, padded_width(inputs));
  by_input_.setZero(inputs + 1, rows);
  patch_.resize(layer.fan_in(), rows);
}

void Chunk::gather(const Inputs& inputs, std::span<const std::int32_t> chosen) {
  rows_ = std::ssize(chosen);
  const Index columns = inputs.table().columns;
  if (sources_.size() > 0) {
    for (Index row = 0; row < rows_; ++row) {
      inputs.table().read_row(chosen[row], std::span(own_dense_.row(row).data(), columns));
    }
    transpose({own_dense_.data(), own_dense_.cols()}, rows_, columns,
              {by_input_.data(), by_input_.cols()});
  } else if (inputs.prefers_sparse()) {
    own_sparse_.assign(inputs.sparse_rows(), chosen);
    sparse_ = &own_sparse_;
  } else {
    const MatrixOf<float>& all = inputs.dense<float>();
    own_dense_.resize(kChunkRows, columns);
    for (Index row = 0; row < rows_; ++row) {
      std::copy_n(all.row(chosen[row]).data(), columns, own_dense_.row(row).data());
    }
    dense_ = {own_dense_.data(), columns, 1};
  }
}

void Chunk::read(const Inputs& inputs, Index first_row) {
  const Table some = inputs.table().slice(first_row, rows_);
  if (inputs.prefers_sparse()) {
    own_sparse_ = std::move(to_chunks<float>(some).front());
    sparse_ = &own_sparse_;
    return;
  }
  own_dense_.resize(kChunkRows, some.columns);
  for (Index row = 0; row < rows_; ++row) {
    some.read_row(row, std::span(own_dense_.row(row).data(), some.columns));
  }
  dense_ = {own_dense_.data(), some.columns, 1};
}

void Chunk::point_at(const Inputs& inputs, Index first_row, Index count) {
  rows_ = count;
  if (sources_.size() > 0) {
    std::vector<std::int32_t> chosen(count);
    std::iota(chosen.begin(), chosen.end(), first_row);
    gather(inputs, chosen);
  } else if (inputs.table().is_large()) {
    read(inputs, first_row);
  } else if (inputs.prefers_sparse()) {
    sparse_ = &inputs.chunks<float>()[first_row / kChunkRows];
  } else {
    dense_ = {inputs.dense<float>().row(first_row).data(), inputs.table().columns, 1};
  }
}

Entries<float> Chunk::patch(Index position) {
  if (sources_.size() == 0) return dense_;
  for (Index i = 0; i < patch_.rows(); ++i) {
    std::copy_n(by_input_.row(sources_(position, i)).data(), rows_, patch_.row(i).data());
  }
  return {patch_.data(), 1, patch_.cols()};
}

}  // namespace ddsweep::network
