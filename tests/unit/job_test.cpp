#include "ddsweep/features/feature_map.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "ddsweep/job/job_file.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

using testing::ElementsAre;

Parameter parameter(const std::string& key) {
  for (const Schema& schema : test_schemas()) {
    if (const Parameter* found = schema.find(Name(key))) return *found;
  }
  fail("no key {}", key);
}

std::vector<Value> parse_axis(const std::string& name, std::string_view text) {
  return sorted_set(parse_list(parameter("sweep." + name), text));
}

TEST(JobAxis, ExpandsListsAndRanges) {
  EXPECT_THAT(parse_axis("width", "9, 1..3, 10..30 by 10, 2"), ElementsAre(1, 2, 3, 9, 10, 20, 30));
  EXPECT_THAT(parse_axis("width", "1..10 log 5"), ElementsAre(1, 2, 3, 6, 10));
  EXPECT_THAT(parse_axis("penalty", "1e-8..1e-2 log 4"), ElementsAre(1e-8, 1e-6, 1e-4, 1e-2));
  EXPECT_THAT(parse_axis("label_noise", "0..0.3 by 0.1"), ElementsAre(0, 0.1, 0.2, 0.3));
  EXPECT_THAT(parse_axis("switch_point", "Never, 0, threshold"),
              ElementsAre(0, kInfinity, Name("threshold")));
}

TEST(JobAxis, RefusesWhatItCannotMean) {
  const std::map<std::string, std::string> cases{
      {"1..10 by 4", "miss 10"}, {"9..1", "upwards"},     {"1.5", "whole"},
      {"0", "too small"},        {"1...5", "two dots"},   {"1..9 by 0", "above 0"},
      {"1..9 log 1", "count"},   {"nan", "not a number"}, {"", "no value"},
      {"1,000", "comma inside"}, {"1..1e8", "limit"},     {"1,500, 2,500", "comma inside"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { parse_axis("width", entry.first); }, refuses(entry.second)) << entry.first;
  }
}

TEST(JobAxis, TextReadsBackAsTheSameValues) {
  for (Index seed = 0; seed < 200; ++seed) {
    Random random(seed, Purpose::kErrorProbe);
    std::vector<double> values{random.uniform() < 0.5 ? 0 : random.uniform() * 1e-9};
    for (int i = 0; i < 30; ++i) {
      values.push_back(random.uniform() < 0.1 ? values.back() + random.uniform()
                                              : std::floor(values.back()) + 1 + real(seed % 3));
    }
    if (seed % 2 == 0) std::ranges::rotate(values, values.begin() + random.below(30));
    const std::vector<Value> list(values.begin(), values.end());
    const Parameter radius = parameter("sweep.radius");
    EXPECT_EQ(parse_list(radius, list_text(radius, list)), list);
  }
}

Job parsed(const std::string& text) {
  return make_job(test_schemas(), parse_job_text(text, "/jobs/a.ini"));
}

TEST(JobFile, ReadsWhatPeopleType) {
  const Job job = parsed(
      "; note\r\n[ Data ]\r\nSource = \"my data.csv\"  # here\r\n\r\n[SWEEP]\r\nwidth=3,4 ; "
      "two\r\n\tsamples = 1e3");
  EXPECT_EQ(job[kSource].text(), "/jobs/my data.csv");
  EXPECT_THAT(job.values.at(kWidth), ElementsAre(3, 4));
  EXPECT_THAT(job.values.at(kSamples), ElementsAre(1000));
  EXPECT_THAT(job.values.at(Name("sweep.penalty")), ElementsAre(1e-8));
}

TEST(JobFile, NamesTheLineAndTheFix) {
  EXPECT_THAT([] { parsed("[sweep]\n\nwidht = 3"); },
              refuses("a.ini:3: unknown key 'sweep.widht'; did you mean sweep.width?"));
  EXPECT_THAT([] { parsed("[model]\nseed = 3"); }, refuses("did you mean sweep.seed?"));
  EXPECT_THAT([] { parsed("[sweep]\nlearning_rate = 3"); },
              refuses("did you mean network.step, which is for model.kind = network?"));
  EXPECT_THAT([] { parsed("[sweep]\nlambda = 3"); }, refuses("did you mean sweep.penalty?"));
  EXPECT_THAT([] { parsed("[sweep]\ndropout = 3"); },
              refuses("'sweep.dropout'; `ddsweep --help` lists"));
  EXPECT_THAT([] { parsed("[data]\nsource = run#2.csv"); },
              refuses("a.ini:2: a value cannot hold '#'"));
  EXPECT_THAT([] { parsed("[sweep]\nseed = 1\nseed = 2"); },
              refuses("already set at /jobs/a.ini:2"));
  EXPECT_THAT([] { parsed("[sweep]\nwidth: 3"); }, refuses("a.ini:2"));
  EXPECT_THAT([] { parsed("[sweep]\nswitch_point = 3"); },
              refuses("the ridge model has no sweep.switch_point"));
  EXPECT_THAT(
      [] {
        job_with({{"sweep.width", "1..10000"}, {"sweep.seed", "1..1000"}});
      },
      refuses("10000000 cells"));
}

TEST(JobSettings, RoundTripAndFillInDefaults) {
  const Job job = job_with({{"model.kind", "network"},
                            {"network.step", "0.010"},
                            {"sweep.switch_point", "never, threshold, 7"}});
  EXPECT_EQ(settings_of(job_with(parse_settings(settings_text(settings_of(job))))),
            settings_of(job));
  EXPECT_EQ(settings_of(job).at("network.step"), "0.01");
  EXPECT_EQ(settings_of(job).at("network.batch"), "128");
}

TEST(JobSettings, NameTheKeysThatHaveNoEffect) {
  register_feature_map("my_own", nullptr);
  const std::vector<std::pair<Settings::value_type, Settings::value_type>> needs{
      {{"data.noise", "0.1"}, {"data.source", "gaussian"}},
      {{"data.dimension", "7"}, {"data.source", "gaussian"}},
      {{"data.test_fraction", "0.5"}, {"data.source", "a.csv"}},
      {{"model.bandwidth", "2"}, {"model.features", "fourier"}},
      {{"model.bandwidth", "2"}, {"model.features", "my_own"}},
      {{"model.leaves", "9"}, {"model.features", "forest"}}};
  for (const auto& [key, need] : needs) {
    EXPECT_THAT(idle_keys(job_with({key})), ElementsAre(testing::StartsWith(key.first)));
    EXPECT_THAT(idle_keys(job_with({key, need})), testing::IsEmpty());
  }
  Settings network{{"model.kind", "network"}, {"network.validation_samples", "50"}};
  EXPECT_THAT(idle_keys(job_with(network)), ElementsAre(testing::HasSubstr("network.patience")));
  network["network.patience"] = "5";
  EXPECT_THAT(idle_keys(job_with(network)), testing::IsEmpty());
}

// The plain way: cross every list, then blank what a cell does not use, and drop the repeats.
std::vector<Cell> crossed_cells(const Job& job) {
  std::vector<Cell> cells;
  const std::size_t length = job.zipped.empty() ? 1 : job.list(job.zipped[0]).size();
  for (std::size_t position = 0; position < length; ++position) {
    std::vector<Cell::Entries> all(1);
    for (const Parameter& axis : job.schema->parameters) {
      std::span<const Value> values = job.list(axis.key);
      if (axis.role != Parameter::Role::kAxis || values.empty()) continue;
      if (std::ranges::count(job.zipped, axis.key) > 0) values = values.subspan(position, 1);
      for (const Cell::Entries& entries : std::exchange(all, {})) {
        const auto value_of = [&](Name key) {
          return key == kSource ? job[key] : Cell(entries)[key];
        };
        for (const Value value : values) {
          all.emplace_back(entries).emplace_back(axis.key,
                                                 axis.is_used(value_of) ? value : Value());
        }
      }
    }
    for (const Cell::Entries& entries : all) cells.emplace_back(entries);
  }
  return sorted_set(std::move(cells));
}

TEST(JobGrid, IsThePlainProductWithoutUnusedKeys) {
  const std::vector<Settings::value_type> lists{
      {"sweep.width", "9, threshold, 4"}, {"sweep.samples", "7, all, 7"},
      {"sweep.seed", "2, 0, 1"},          {"model.features", "relu, forest, fourier"},
      {"model.bandwidth", "3, 1, 2"},     {"model.bias", "yes, no, yes"},
      {"data.noise", "0, 1, 2"}};
  for (Index seed = 0; seed < 40; ++seed) {
    Random random(seed, Purpose::kErrorProbe);
    Settings settings{{"data.source", seed % 2 == 0 ? "gaussian" : "mnist"}};
    std::vector<std::string> zipped;
    for (const auto& list : lists) {
      if (random.uniform() < 0.3) continue;
      settings.insert(list);
      if (random.uniform() < 0.35) zipped.push_back(list.first);
    }
    if (zipped.size() > 1) settings["sweep.zip"] = join(zipped);
    const Job job = job_with(settings);
    const std::vector<Cell> cells = cells_of(job);
    EXPECT_TRUE(cells == crossed_cells(job)) << settings_text(settings);
    EXPECT_TRUE(zipped.size() > 1 ? count_cells(job) >= real(std::ssize(cells))
                                  : count_cells(job) == real(std::ssize(cells)));
    EXPECT_TRUE(cells_of(job_with(settings_of(job))) == cells);
  }
}

TEST(JobGrid, RefusesListsThatCannotBeMeant) {
  const std::vector<std::pair<Settings, std::string>> cases{
      {{{"model.bandwidth", "0,01"}}, "comma inside a number"},
      {{{"model.features", "relu, rleu"}}, "'rleu' is not one of"},
      {{{"model.kind", "ridge, network"}}, "takes one value"},
      {{{"measure.predictions", "1..3"}}, "a measure changes no result"},
      {{{"data.scale", "none, unit"}}, "takes one value"},
      {{{"sweep.ratio", "1"}}, "give only one"},
      {{{"sweep.zip", "width, seed"}, {"sweep.seed", "1..3"}},
       "sweep.width has 1 value and sweep.seed has 3"},
      {{{"sweep.zip", "width, scale"}}, "no axis 'scale'"},
      {{{"model.features", "fourier"}, {"model.bandwidth", "1..5000"}, {"sweep.radius", "1..5000"}},
       "fewer than"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { job_with(entry.first); }, refuses(entry.second));
  }
}

TEST(JobWords, ResolveForEachSampleCount) {
  const Sweep sweep(job_with({{"model.kind", "network"},
                              {"sweep.samples", "100, all"},
                              {"sweep.switch_point", "threshold, 9"}}),
                    image_data(30, 3, 0.3));
  std::vector<Value> points;
  for (const Cell& cell : cells_of(sweep.job)) {
    points.push_back(sweep.resolve(cell)[Name("sweep.switch_point")]);
  }
  EXPECT_THAT(points, ElementsAre(9, 9, 9, 36));
  EXPECT_EQ(resolved_cells(sweep, cells_of(sweep.job)).size(),
            3);  // for 100 samples the two are one
  EXPECT_EQ(sweep.pick("samples=100"), sweep.pick("samples=100,switch_point=threshold"));
  EXPECT_EQ(sweep.pick("switch_point=36").samples(), 400);
  EXPECT_THAT([&] { std::ignore = sweep.pick("samples=all"); }, refuses("name one switch_point"));
  EXPECT_THAT([&] { std::ignore = sweep.pick("samples=100,switch_point=36"); },
              refuses("not in the job's grid"));
}

TEST(JobWords, ResolveTheWidth) {
  const auto widths = [](const Settings& settings) {
    const Sweep sweep(job_with(settings), image_data(50, 3, 0.3));
    std::vector<Index> all;
    for (const Cell& cell : cells_of(sweep.job)) all.push_back(sweep.resolve(cell).width());
    return all;
  };
  EXPECT_THAT(widths({{"sweep.width", ""}, {"sweep.ratio", "0.001, 0.5, 2"}}),
              ElementsAre(1, 15, 60));
  EXPECT_THAT(widths({{"sweep.width", "2, all, threshold"}, {"model.features", "identity"}}),
              ElementsAre(2, 51, 30));
  EXPECT_THAT(
      [&] {
        widths({{"sweep.width", "all"}});
      },
      refuses("needs a model with a last width"));
}

}  // namespace
}  // namespace ddsweep
