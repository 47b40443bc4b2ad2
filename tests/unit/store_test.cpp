#include "ddsweep/store/store.hpp"

#include "ddsweep/store/checkpoints.hpp"
#include "ddsweep/store/results_file.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

Results results_of(const std::vector<double>& seeds, const Settings& settings = {}) {
  Results results{{job_with(settings), "checksum", {4, 2}}, common_columns()};
  for (const double seed : seeds) {
    results.rows.push_back(
        {cells_of(results.header.job)[0].with(kSeed, seed),
         {{kParameters, 10}, {kTrainMse, seed}, {kTestMse, 0.5}, {kSeconds, 1e-3}}});
    results.rows.back().provenance = Interned(Provenance{"1.2", measures_of(results.header.job)});
  }
  return results;
}

class StoreOnDisk : public InScratchFolder {
 public:
  [[nodiscard]] Store writer() const { return Store(Contents(file)); }

  const Path file = folder / "r.h5";
};

TEST_F(StoreOnDisk, KeepsEverythingInARow) {
  Results results = results_of({0, 1, 2});
  results.rows[1].set_failed(Status::kError, "no\nluck");
  results.rows[2].details.edit().history = {{{Name("time"), 0.5}, {kTestMse, 2}},
                                            {{Name("time"), 7}, {kTrainMse, 8}}};
  results.rows[0].details.edit().targets = Interned(std::vector{1.0, 0.0});
  results.rows[2].details.edit().targets = Interned(std::vector{0.0, 1.0, 0.0, 1.0});
  results.rows[0].details.edit().predictions = {0.5, 0.25};
  results.rows[2].details.edit().predictions = {1, 2, 3, 4};
  write_file(file, encode_results(results));
  const Results read = read_results(file);
  EXPECT_EQ(read.rows[1].details->reason, "no luck");
  for (const int i : {0, 2}) {
    EXPECT_EQ(read.rows[i].cell, results.rows[i].cell);
    EXPECT_EQ(read.rows[i].values, results.rows[i].values);
    EXPECT_EQ(read.rows[i].details->history, results.rows[i].details->history);
    EXPECT_EQ(read.rows[i].details->predictions, results.rows[i].details->predictions);
    EXPECT_EQ(read.rows[i].details->targets, results.rows[i].details->targets);
    EXPECT_EQ(read.rows[i].provenance, results.rows[i].provenance);
  }
}

TEST_F(StoreOnDisk, KeepsEachCellAsAskedAndAsResolved) {
  const std::vector<Settings> jobs{{{"model.features", "relu, fourier, forest"},
                                    {"model.leaves", "4, 9"},
                                    {"sweep.width", "3, threshold"}},
                                   {{"sweep.width", ""},
                                    {"sweep.ratio", "0.5, 0.501, 2"},
                                    {"sweep.samples", "20, all"},
                                    {"model.bias", "yes, no"}},
                                   {{"model.kind", "network"},
                                    {"sweep.switch_point", "0, 4, threshold, never"},
                                    {"network.patience", "0, 3"},
                                    {"network.validation_samples", "10"},
                                    {"network.epochs", "1, 2"},
                                    {"sweep.width", "2, 3, 8"}}};
  for (const Settings& settings : jobs) {
    const Sweep sweep(job_with(settings), image_data(4, 2, 1));
    Results results{{.job = sweep.job, .shape = {4, 2}, .ladders = sweep.ladders()}, sweep.columns};
    for (const Cell& cell : cells_of(sweep.job)) {
      results.rows.emplace_back(sweep.blank_row(sweep.resolve(cell))).cell = cell;
    }
    std::string bytes = encode_results(results);
    const Results read = decode_results(bytes, file);
    EXPECT_TRUE(std::ranges::equal(read.rows, results.rows, {}, &Row::cell, &Row::cell));
    EXPECT_TRUE(std::ranges::equal(read.rows, results.rows, {}, &Row::resolved, &Row::resolved));
    EXPECT_TRUE(read.header.ladders == sweep.ladders());
  }
}

TEST_F(StoreOnDisk, AFlippedByteIsNoticedOrHarmless) {
  const Results results = results_of({0, 1, 2});
  const std::string bytes = encode_results(results);
  for (std::size_t at = 0; at < bytes.size(); at += 61) {
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ 0x10);
    try {
      const Results read = decode_results(damaged, file);
      ASSERT_EQ(read.rows.size(), 3);
      for (const int i : {0, 1, 2}) {
        ASSERT_TRUE(read.rows[i].values == results.rows[i].values &&
                    read.rows[i].cell == results.rows[i].cell)
            << at;
      }
    } catch (const DamagedFile&) {  // NOLINT(bugprone-empty-catch): noticed
    }
  }
}

TEST_F(StoreOnDisk, InterleavedWritersLoseNothing) {
  std::array writers{writer(), writer(), writer()};
  Random random(1, Purpose::kErrorProbe);
  std::size_t committed = 0;
  for (int step = 0; step < 40; ++step) {
    Store& store = writers[random.below(3)];
    random.uniform() < 0.4 ? store.fold()
                           : store.commit(results_of({static_cast<double>(committed++)}));
    ASSERT_EQ(Contents(file).results().rows.size(), committed);
  }
  writers[0].fold();
  std::string bytes = read_file(file);
  EXPECT_EQ(decode_results(bytes, file).rows.size(), committed);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(writers[0].parts_folder()), {}), 1);
}

TEST_F(StoreOnDisk, WritersInThreadsEachLeaveTheirRowsInTheFile) {
  constexpr int kWriters = 6;
  static constexpr int kCommits = 4;
  const auto write = [&](int number) {
    Store store = writer();
    std::jthread folding([&] { store.fold_if_older(0); });
    for (int i = 0; i < kCommits; ++i) store.commit(results_of({real(number * kCommits + i)}));
    folding.join();
    store.fold();
    std::string bytes = read_file(file);
    EXPECT_EQ(std::ranges::count(decode_results(bytes, file).rows, number,
                                 [](const Row& row) { return row.cell.seed() / kCommits; }),
              kCommits);
  };
  std::vector<std::jthread> writers;
  for (int number = 0; number < kWriters; ++number) writers.emplace_back(write, number);
}

TEST_F(StoreOnDisk, KnowsWhatTheFileAloneLacks) {
  Store store = writer();
  store.commit(results_of({0}));
  store.fold();
  store.commit(results_of({1, 2}));
  EXPECT_EQ(Contents(file).rows_only_in_parts(), 2);
  store.fold();
  EXPECT_EQ(Contents(file).rows_only_in_parts(), 0);
}

TEST(StoreUnion, AnOkRowBeatsAFailedOneInEitherOrder) {
  Results failed = results_of({0});
  failed.rows[0].set_failed(Status::kError, "no luck");
  Results first = failed;
  first.absorb(results_of({0}), "a", "b");
  Results second = results_of({0});
  second.absorb(failed, "a", "b");
  EXPECT_TRUE(first.rows.at(0).ok() && second.rows.at(0).ok());
}

TEST(StoreUnion, ARowWithoutAWantedMeasureIsMissingUntilItHasIt) {
  Results plain = results_of({0});
  Results measured = results_of({0}, {{"measure.diagnostics", "true"}});
  measured.columns.push_back({Name("loo_mse"), "loss"});
  measured.rows[0].set(Name("loo_mse"), 7);
  const std::vector cells{plain.rows[0].cell};
  EXPECT_EQ(plain.missing(cells, measured.header.job), cells);
  plain.absorb(measured, "a", "b");
  EXPECT_TRUE(plain.missing(cells, measured.header.job).empty());
  EXPECT_EQ(plain.rows[0][Name("loo_mse")], 7);
}

TEST(StoreIdentity, LaddersMustAgreeAsFarAsBothGo) {
  Header stored = results_of({}).header;
  const Cell setting = cells_of(stored.job)[0].setting();
  stored.ladders[setting] = {4, 8, 16};
  Header job = stored;
  for (const auto& ladder : std::vector<std::vector<Index>>{{}, {4, 8}, {4, 8, 16, 32}}) {
    job.ladders[setting] = ladder;
    EXPECT_TRUE(is_same_experiment(stored, job));
  }
  job.ladders[setting] = {4, 6};
  EXPECT_THAT([&] { require_same_experiment(stored, job, "a", "b"); },
              refuses("4, 8, 16 in a, but 4, 6 in b"));
}

TEST(StoreIdentity, AFixedValueMustBeListedToBecomeAnAxis) {
  const auto with = [](const char* leaves) {
    return results_of({}, {{"model.features", "forest"}, {"model.leaves", leaves}}).header;
  };
  EXPECT_TRUE(is_same_experiment(with("5"), with("5, 9")));
  EXPECT_TRUE(is_same_experiment(
      with("5"),
      results_of({}, {{"model.features", "relu, forest"}, {"model.leaves", "5"}}).header));
  EXPECT_EQ(lists_to_join(with("5"), with("9")), "--model.leaves=\"5, 9\"");
  Header later = with("7");
  later.inherit_axes(with("5"));
  EXPECT_FALSE(is_same_experiment(with("5"), later));
  later.inherit_axes(with("5, 9"));
  EXPECT_TRUE(is_same_experiment(with("5, 9"), later));
}

TEST_F(StoreOnDisk, CheckpointsBelongToOneExperimentAndSurviveNoDamage) {
  const Header header = results_of({}).header;
  EXPECT_TRUE(Checkpoints(folder, header).save({{"key", "state"}}));
  Checkpoints later(folder, header);
  EXPECT_EQ(later.load("key"), "state");
  EXPECT_FALSE(later.save({{"key", "state"}}));
  EXPECT_EQ(Checkpoints(folder, results_of({}, {{"model.kind", "network"}}).header).load("key"),
            "");
  const Path saved = std::filesystem::directory_iterator(folder)->path();
  write_file(saved, read_file(saved) + '!');
  EXPECT_EQ(Checkpoints(folder, header).load("key"), "");
}

}  // namespace
}  // namespace ddsweep
