#include "ddsweep/data/sample.hpp"

#include "data/formats.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/random.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

Examples draw_examples(const Dataset& data, Index seed, Index count) {
  if (data.teacher_noise) {
    return gaussian_examples(data.shape().inputs, *data.teacher_noise, seed, false, count);
  }
  return data.train.select(Random(seed, Purpose::kSubset).shuffled(data.train.size(), count));
}

Targets with_label_noise(Targets targets, Index seed, double level) {
  if (level == 0) return targets;
  Random random(seed, Purpose::kLabelNoise);
  for (std::int32_t& label : targets.labels) {
    const bool redrawn = random.uniform() < level;
    const auto other = static_cast<std::int32_t>(random.below(targets.outputs));
    if (redrawn) label = other;
  }
  for (double& value : targets.values) value += level * random.normal();
  return targets;
}

void check_job_fits_data(const Job& job, const Dataset& data) {
  const double samples = job.sweep[Axis::kSamples].back();
  const std::string available = counted(data.train.size(), "training example");
  if (samples > real(data.pool_size())) {
    refuse("sweep.samples asks for {}, but {} has only {}", samples, job.data.source, available);
  }
  if (job.network.patience > 0 &&
      samples + real(job.network.validation_samples) > real(data.pool_size())) {
    refuse("{} samples and {} network.validation_samples are more than the {} of {}", samples,
           job.network.validation_samples, available, job.data.source);
  }
  if (job.measure.predictions > data.test.size()) {
    refuse("measure.predictions asks for {}, but there are only {}", job.measure.predictions,
           counted(data.test.size(), "test example"));
  }
  if (const double noise = job.sweep[Axis::kLabelNoise].back();
      noise > 1 && data.test.targets.are_classes()) {
    refuse("sweep.label_noise is a share of the labels, from 0 to 1, not {}", noise);
  }
}

}  // namespace ddsweep
