#include <algorithm>
#include <array>

#include "data/formats.hpp"
#include "data/hazards.hpp"
#include "ddsweep/core/digest.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/data/named_sets.hpp"

namespace ddsweep {
namespace {

// Stored results are matched to their data by this: its recipe must not change.
std::string checksum_of(const Dataset& data) {
  Digest digest;
  for (const Examples* examples : {&data.train, &data.test}) {
    const auto& [inputs, targets] = *examples;
    digest.add(
        std::array{real(inputs.rows), real(inputs.columns), inputs.divisor, real(targets.outputs)});
    digest.add(inputs.bytes).add(inputs.reals).add(targets.labels).add(targets.values);
  }
  return digest.hex();
}

TextFile read_lines(const Path& path) {
  constexpr std::size_t kLongestLine = 64'000'000;
  TextFile file{path, with_plain_newlines(read_text(path))};
  const std::string_view text = file.text;
  for (std::size_t start = 0; text.size() - start > kLongestLine;) {
    const std::size_t last = text.substr(start, kLongestLine).rfind('\n');
    if (last == std::string_view::npos) {
      refuse("{}: line {} is longer than the limit of {}", file.name,
             std::ranges::count(text.substr(0, start), '\n') + 1, bytes_text(kLongestLine));
    }
    start += last + 1;
  }
  return file;
}

Reading read_source(const Path& source, const DataSettings& settings) {
  if (std::error_code ignored; !exists(source, ignored)) {
    if (source.string().find(',') != std::string::npos) {
      refuse(
          "data.source takes one value, not a list, and there is no {}; run a job for each source, "
          "and give ddtool all their files",
          source.string());
    }
    refuse("data.source is not mnist, fashion-mnist or gaussian, and there is no {}",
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
  const TextFile train = read_lines(source);
  const std::optional<TextFile> test =
      settings.test.empty() ? std::nullopt : std::optional(read_lines(settings.test));
  if (!is_libsvm(train.text)) return read_tables(train, test, settings);
  refuse_categories("LIBSVM data");
  return read_libsvm(train, test, settings);
}

Dataset read_dataset(const DataSettings& settings) {
  if (settings.source == "gaussian") return make_gaussian(settings);
  const Path source =
      is_named_source(settings.source) ? find_named_set(settings.source) : Path(settings.source);
  Reading reading = read_source(source, settings);
  for (const std::string& hazard : reading.hazards) say("warning: {}", hazard);
  return located(source.string(), [&] { return prepare(std::move(reading), settings); });
}

}  // namespace

Dataset load_dataset(const DataSettings& settings) {
  Dataset data = read_dataset(settings);
  if (settings.test_samples > data.test.size()) {
    refuse("data.test_samples asks for {}, but {} has only {}", settings.test_samples,
           settings.source, counted(data.test.size(), "test example"));
  }
  for (const std::string& hazard : hazards_of(data, settings.test_samples)) {
    say("warning: {}", hazard);
  }
  if (settings.test_samples > 0) data.test = data.test.slice(0, settings.test_samples);
  data.checksum =
      data.teacher_noise ? generated_checksum(settings.test_samples) : checksum_of(data);
  return data;
}

}  // namespace ddsweep
