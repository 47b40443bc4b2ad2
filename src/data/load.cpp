#include <algorithm>
#include <array>

#include "data/formats.hpp"
#include "ddsweep/core/digest.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/data/named_sets.hpp"

namespace ddsweep {
namespace {

// Stored results are matched to their data by this: its recipe must not change.
std::string checksum_of(const Dataset& data) {
  Digest digest;
  const auto add = [&](const Examples& examples) {
    const auto& [inputs, targets] = examples;
    digest.add(
        std::array{real(inputs.rows), real(inputs.columns), inputs.divisor, real(targets.outputs)});
    digest.add(inputs.bytes).add(inputs.reals);
    for (Index row = 0; inputs.selection && row < inputs.rows; ++row) {
      const Table one = inputs.slice(row, 1);
      digest.add(one.bytes).add(one.reals);
    }
    digest.add(targets.labels).add(targets.values);
  };
  add(data.unsplit ? data.unsplit->examples : data.train);
  add(data.test);
  if (data.unsplit) digest.add(std::array{real(data.unsplit->held_out)});
  return digest.add(data.target_scale.factors).hex();
}

// The job has made the path absolute already, if the file is in its own folder.
DataSettings with_label_file(const Path& source, DataSettings settings) {
  const Path beside = absolute(source).parent_path() / settings.label;
  if (std::error_code ignored; beside.has_extension() && is_regular_file(beside, ignored)) {
    settings.label = beside;
  }
  if (!has_label_file(settings) && !settings.test_label.empty()) {
    refuse("data.test_label needs data.label to name a file too, and '{}' is none", settings.label);
  }
  return settings;
}

Reading read_source(const Path& source, const DataSettings& settings) {
  if (std::error_code ignored; !exists(source, ignored)) {
    if (source.string().find(',') != std::string::npos) {
      refuse(
          "data.source takes one value, not a list, and there is no {}; run a job for each source, "
          "and give ddtool all their files",
          source.string());
    }
    refuse("data.source is not mnist, fashion-mnist, mnist1d or gaussian, and there is no {}",
           source.string());
  }
  if (!settings.test.empty() && exists(Path(settings.test)) &&
      holds_arrays(source) != holds_arrays(settings.test)) {
    refuse("{} and {} must be of the same format", source.string(), settings.test);
  }
  const auto refuse_categories = [&](std::string_view content) {
    if (settings.categories.empty()) return;
    refuse("data.categories is for tables, and {} holds {}", source.string(), content);
  };
  if (holds_arrays(source)) {
    refuse_categories("arrays");
    return read_arrays(source, settings);
  }
  const TextFile train = read_text_file(source);
  const std::optional<TextFile> test =
      settings.test.empty() ? std::nullopt : std::optional(read_text_file(settings.test));
  if (!is_libsvm(train.text)) return read_tables(train, test, settings);
  refuse_categories("LIBSVM data");
  return read_libsvm(train, test, settings);
}

Dataset read_dataset(const DataSettings& settings) {
  const Path source =
      is_named_source(settings.source) ? find_named_set(settings.source) : Path(settings.source);
  const DataSettings settled = with_label_file(source, settings);
  Reading reading = read_source(source, settled);
  if (has_label_file(settled)) read_label_files(settled, reading);
  return located(source.string(), [&] { return prepare(std::move(reading), settled); });
}

}  // namespace

Dataset load_dataset(const DataSettings& settings) {
  if (settings.source == "gaussian") return make_gaussian(settings);
  Dataset data = settings.source == "mnist1d" ? make_mnist1d(settings) : read_dataset(settings);
  for (const std::string& warning : data.warnings) say("warning: {}", warning);
  data.checksum = checksum_of(data);
  return data;
}

}  // namespace ddsweep
