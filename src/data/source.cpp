#include "ddsweep/data/source.hpp"

#include "data/formats.hpp"
#include "data/split.hpp"

namespace ddsweep {
namespace {

bool is_for(const Dataset& data, const Cell& cell) {
  if (data.unsplit) return data.seed == cell.seed();
  return !data.generator || data.generator == data.generator->at(cell);
}

}  // namespace

Shape DataSource::shape(const Cell& cell) const {
  const Shape shape = first_->shape();
  return {first_->generator ? cell[kDimension].whole() : shape.inputs, shape.outputs, shape.layout};
}

double DataSource::extra_bytes(const Cell& cell) const {
  if (is_for(*first_, cell)) return 0;
  if (first_->unsplit) return first_->own_memory();
  return sizeof(double) * real(first_->test.size()) * real(shape(cell).inputs + 1);
}

std::shared_ptr<const SharedData> DataSource::of(const Cell& cell) const {
  if (is_for(*first_, cell)) return first_;
  std::unique_lock lock(mutex_);
  std::erase_if(alive_, [](const auto& data) { return data.expired(); });
  for (const auto& known : alive_) {
    if (auto data = known.lock(); data && is_for(*data, cell)) return data;
  }
  lock.unlock();
  auto data = std::make_shared<const SharedData>(
      first_->unsplit
          ? split_for(first_->unsplit, cell.seed())
          : generate(first_->generator.value_or(Generator{}).at(cell), first_->test.size()));
  lock.lock();
  alive_.emplace_back(recent_.emplace_front(data));
  // What models derive from a data set takes up to twice as much again.
  double bytes = 0;
  std::erase_if(recent_,
                [&](const auto& one) { return (bytes += 3 * one->own_memory()) > kIdleBytes; });
  if (recent_.size() > kMostIdle) recent_.pop_back();
  return data;
}

}  // namespace ddsweep
