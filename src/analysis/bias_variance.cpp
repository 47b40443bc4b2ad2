// Over m seeds with predictions f_j and their mean f: the variance is the mean over examples of
// sum_j |f_j - f|^2 / (m - 1), and bias^2 is the mean loss minus that. The loss of f is the
// ensemble's.
#include <algorithm>

#include "analysis/derived.hpp"

namespace ddsweep {
namespace {

double squared_distance(const auto& first, const auto& second, std::size_t count) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    sum += (double{first[i]} - second[i]) * (double{first[i]} - second[i]);
  }
  return sum;
}

}  // namespace

void add_bias_and_variance(Frame& frame) {
  const auto has_predictions = [](const Record& record) {
    return record.measured() && !record.details->predictions.empty();
  };
  if (std::ranges::none_of(frame.records, has_predictions)) return;
  const Name loss("kept_mse");
  const Name bias("bias_squared");
  const Name variance("variance");
  const Name ensemble("ensemble_mse");
  frame.metrics.insert(frame.metrics.end(),
                       {{loss, "test loss on the examples whose predictions were kept"},
                        {bias, "squared bias over seeds, label noise included"},
                        {variance, "variance of the predictions over seeds"},
                        {ensemble, "loss of the seeds' mean prediction"}});

  for (const Point point : frame.points()) {
    std::vector<Record*> seeds;
    std::size_t size = std::numeric_limits<std::size_t>::max();
    for (Record& record :
         std::span(frame.records).subspan(point.data() - frame.records.data(), point.size())) {
      if (!has_predictions(record)) continue;
      seeds.push_back(&record);
      size = std::min(size, record.details->predictions.size());
    }
    if (seeds.empty()) continue;
    const std::vector<double>& targets = *seeds[0]->details->targets;
    const double count = real(std::ssize(seeds));
    const double examples =
        static_cast<double>(size) / real(frame.headers[seeds[0]->origin].shape.outputs);
    std::vector<double> mean(size);
    for (const Record* seed : seeds) {
      for (std::size_t i = 0; i < size; ++i) mean[i] += seed->details->predictions[i] / count;
    }
    double mean_loss = 0;
    double spread = 0;
    for (Record* seed : seeds) {
      seed->set(loss, squared_distance(seed->details->predictions, targets, size) / examples);
      mean_loss += seed->values[loss] / count;
      spread += squared_distance(seed->details->predictions, mean, size) / examples;
    }
    if (seeds.size() < 2) continue;
    const double ensemble_loss = squared_distance(mean, targets, size) / examples;
    for (Record* seed : seeds) {
      seed->set(variance, spread / (count - 1));
      seed->set(bias, mean_loss - seed->values[variance]);
      seed->set(ensemble, ensemble_loss);
    }
  }
}

}  // namespace ddsweep
