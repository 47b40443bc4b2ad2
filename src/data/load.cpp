#include <array>

#include "data/idx.hpp"
#include "ddsweep/core/digest.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/data/dataset.hpp"
#include "ddsweep/data/named_sets.hpp"
#include "ddsweep/job/options.hpp"

namespace ddsweep {
namespace {

// Stored results are matched to their data by this: its recipe must not change.
std::string checksum_of(const Dataset& data) {
  Digest digest;
  for (const Examples* examples : {&data.train, &data.test}) {
    const auto& [inputs, targets] = *examples;
    digest.add(std::array{real(inputs.rows), real(inputs.columns), inputs.divisor, real(targets.outputs)});
    digest.add(inputs.bytes).add(inputs.reals).add(targets.labels).add(targets.values);
  }
  return digest.hex();
}

}  // namespace

Dataset load_dataset(const DataSettings& settings) {
  const Path source = is_named_source(settings.source) ? find_named_set(settings.source) : Path(settings.source);
  if (std::error_code ignored; !exists(source, ignored)) {
    refuse("data.source is not mnist or fashion-mnist, and there is no {}", source.string());
  }
  Dataset data = read_idx_folder(source);
  if (data.train.inputs.columns != data.test.inputs.columns) {
    refuse("{}: training examples have {}, but test examples have {}", source.string(),
           counted(data.train.inputs.columns, "feature"), data.test.inputs.columns);
  }
  if (settings.test_samples > data.test.size()) {
    refuse("data.test_samples asks for {}, but {} has only {}", settings.test_samples,
           settings.source, counted(data.test.size(), "test example"));
  }
  if (settings.test_samples > 0) data.test = data.test.slice(0, settings.test_samples);
  data.checksum = checksum_of(data);
  return data;
}

}  // namespace ddsweep
