#include "ddsweep/job/axis_values.hpp"
#include "ddsweep/job/job_file.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

using testing::ElementsAre;

TEST(JobAxis, ExpandsListsAndRanges) {
  EXPECT_THAT(parse_axis(Axis::kWidth, "9, 1..3, 10..30 by 10, 2"),
              ElementsAre(1, 2, 3, 9, 10, 20, 30));
  EXPECT_THAT(parse_axis(Axis::kWidth, "1..10 log 5"), ElementsAre(1, 2, 3, 6, 10));
  EXPECT_THAT(parse_axis(Axis::kPenalty, "1e-8..1e-2 log 4"), ElementsAre(1e-8, 1e-6, 1e-4, 1e-2));
  EXPECT_THAT(parse_axis(Axis::kLabelNoise, "0..0.3 by 0.1"), ElementsAre(0, 0.1, 0.2, 0.3));
  EXPECT_THAT(parse_axis(Axis::kSwitchPoint, "Never, 0, threshold"),
              ElementsAre(kAtThreshold, 0, kNever));
}

TEST(JobAxis, RefusesWhatItCannotMean) {
  const std::map<std::string, std::string> cases{
      {"1..10 by 4", "miss 10"}, {"9..1", "upwards"},     {"1.5", "whole"},
      {"0", "too small"},        {"1...5", "two dots"},   {"1..9 by 0", "above 0"},
      {"1..9 log 1", "count"},   {"nan", "not a number"}, {"", "no value"},
      {"1,000", "comma inside"}, {"1..1e8", "limit"},     {"1,500, 2,500", "comma inside"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { parse_axis(Axis::kWidth, entry.first); }, refuses(entry.second))
        << entry.first;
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
    EXPECT_EQ(parse_axis(Axis::kRadius, axis_text(values)), values);
  }
}

Job parsed(const std::string& text) { return make_job(parse_job_text(text, "/jobs/a.ini")); }

TEST(JobFile, ReadsWhatPeopleType) {
  const Job job = parsed(
      "; note\r\n[ Data ]\r\nSource = \"my data.csv\"  # here\r\n\r\n[SWEEP]\r\nwidth=3,4 ; "
      "two\r\n\tsamples = 1e3");
  EXPECT_EQ(job.data.source, "/jobs/my data.csv");
  EXPECT_THAT(job.sweep[Axis::kWidth], ElementsAre(3, 4));
  EXPECT_THAT(job.sweep[Axis::kSamples], ElementsAre(1000));
  EXPECT_THAT(job.sweep[Axis::kPenalty], ElementsAre(1e-8));
}

TEST(JobFile, NamesTheLineAndTheFix) {
  EXPECT_THAT([] { parsed("[sweep]\n\nwidht = 3"); },
              refuses("a.ini:3: unknown key 'sweep.widht'; did you mean sweep.width?"));
  EXPECT_THAT([] { parsed("[model]\nseed = 3"); }, refuses("did you mean sweep.seed?"));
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
  EXPECT_EQ(settings_of(make_job(parse_settings(settings_text(settings_of(job))))),
            settings_of(job));
  EXPECT_TRUE(differences(job, job_with({{"model.kind", "network"}}), "network.").empty());
}

TEST(JobSettings, NameTheKeysThatHaveNoEffect) {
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

TEST(JobGrid, ResolvesTheThresholdForEachSampleCount) {
  const Job job = job_with({{"model.kind", "network"},
                            {"sweep.samples", "4000, 4200"},
                            {"sweep.switch_point", "threshold, 53"}});
  const std::vector<Cell> cells = cells_of(job, {784, 10});
  ASSERT_EQ(cells.size(), 3);  // for 4,200 samples the two are one
  EXPECT_EQ(cells[0].switch_point(), 51);
  EXPECT_EQ(pick_cell(job, {784, 10}, "samples=4200,switch_point=threshold"), cells[2]);
  EXPECT_THAT([&] { pick_cell(job, {784, 10}, "samples=4200"); }, refuses("name one switch_point"));
  EXPECT_THAT(
      [&] {
        pick_cell(job, {784, 10}, "samples=4200,switch_point=51");
      },
      refuses("not in the job's grid"));
}

}  // namespace
}  // namespace ddsweep
