#include <numeric>

#include "core/cgroup.hpp"
#include "ddsweep/core/digest.hpp"
#include "ddsweep/core/process.hpp"
#include "ddsweep/core/text.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

// Random123's published answer for Philox4x32-10 with a zero key and a zero counter.
TEST(CoreRandom, IsPhilox) {
  Random random(0, Purpose{0}, 0);
  for (const double word : {0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U}) {
    EXPECT_EQ(random.uniform(), (word + 0.5) * 0x1p-32);
  }
}

TEST(CoreRandom, NormalsHaveTheRightMoments) {
  constexpr int kCount = 200'000;
  Random random(3, Purpose::kFeature, 7);
  std::array<double, 4> moments{};
  for (int i = 0; i < kCount; ++i) {
    const double value = random.normal();
    for (int power = 1; power <= 4; ++power) moments[power - 1] += std::pow(value, power) / kCount;
  }
  EXPECT_THAT(moments,
              testing::ElementsAre(testing::DoubleNear(0, 0.01), testing::DoubleNear(1, 0.015),
                                   testing::DoubleNear(0, 0.04), testing::DoubleNear(3, 0.1)));
}

TEST(CoreRandom, ShufflesAreUniformAndShareTheirStart) {
  std::map<std::vector<std::int32_t>, int> counts;
  for (Index seed = 0; seed < 6000; ++seed) ++counts[Random(seed, Purpose::kSubset).shuffled(3, 3)];
  EXPECT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 120);
  auto longer = Random(5, Purpose::kSubset).shuffled(1000, 300);
  longer.resize(20);
  EXPECT_EQ(Random(5, Purpose::kSubset).shuffled(1000, 20), longer);
}

TEST(CoreText, ReadsDurations) {
  EXPECT_EQ(parse_duration("90s"), 90);
  EXPECT_EQ(parse_duration("1h30m"), 5400);
  for (const char* bad : {"", "90", "2 hours", "-1h", "1:00:00"}) {
    EXPECT_THAT([&] { parse_duration(bad); }, refuses("not a duration"));
  }
}

TEST(CoreText, CountsAndJoinsLines) {
  EXPECT_EQ(counted(1234567, "class"), "1,234,567 classes");
  EXPECT_EQ(counted(1, "cell"), "1 cell");
  EXPECT_EQ(with_plain_newlines("a\r\nb\rc\n\r"), "a\nb\nc\n\n");
}

TEST(CoreDigest, IsSha256) {
  EXPECT_THAT(sha256("abc"), testing::StartsWith("ba7816bf8f01cfea414140de5dae2223"));
}

using CoreFiles = InScratchFolder;

TEST_F(CoreFiles, ReadsGzipMembersAndRefusesEveryTruncation) {
  const std::string text(100'000, 'x');
  const std::string packed = run_process({"gzip"}, text).value().output;
  EXPECT_EQ(read_file(put("two.gz", packed + packed)), text + text);
  for (std::size_t size = 2; size < packed.size(); size += 7) {
    EXPECT_THAT([&] { read_file(put("cut.gz", packed.substr(0, size))); },
                refuses("truncated or damaged"));
  }
}

TEST_F(CoreFiles, AFailedWriteLeavesNoDraft) {
  EXPECT_ANY_THROW(write_file(folder / "absent" / "file", "half done", {.drafts = folder}));
  EXPECT_TRUE(is_empty(folder));
}

TEST(CoreCgroups, MayHaveColonsInTheirPaths) {
  EXPECT_EQ(cgroup_folders("memory", std::istringstream("0::/pods/a.slice:containerd:b\n")).back(),
            "/sys/fs/cgroup/pods/a.slice:containerd:b");
}

}  // namespace
}  // namespace ddsweep
