#include <bit>

#include "data/array.hpp"
#include "data/formats.hpp"
#include "data/hazards.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/data/sample.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

using Numbers = std::vector<std::vector<double>>;

Numbers random_numbers(Random& random) {
  Numbers rows(3 + random.below(20), std::vector<double>(3 + random.below(6)));
  for (auto& row : rows) {
    for (double& value : row) {
      value = random.uniform() < 0.3 ? 0 : random.normal() * std::pow(10, random.below(12) - 6);
    }
    row.back() = random.normal();
  }
  return rows;
}

void expect_holds(const Table& table, const Numbers& rows, Index first_column) {
  ASSERT_EQ(table.rows, std::ssize(rows));
  ASSERT_EQ(table.columns, std::ssize(rows[0]) - first_column);
  for (Index i = 0; i < table.rows; ++i) {
    for (Index j = 0; j < table.columns; ++j) ASSERT_EQ(table.at(i, j), rows[i][first_column + j]);
  }
}

Reading table_of(const std::string& text, const DataSettings& settings = {.label = "0"}) {
  return read_tables({"t.csv", text}, {}, settings);
}

TEST(DataRoundTrip, TablesInEveryDialect) {
  for (Index seed = 0; seed < 300; ++seed) {
    Random random(seed, Purpose::kErrorProbe);
    const Numbers rows = random_numbers(random);
    const std::string delimiter = std::array{",", ";", "\t", "|", "  ", " , "}[random.below(6)];
    const std::string quote = random.uniform() < 0.3 ? "\"" : "";
    const bool decimal_comma = random.uniform() < 0.5 && (delimiter == ";" || !quote.empty());
    const bool header = random.uniform() < 0.5;
    std::string text = header && random.uniform() < 0.5 ? "Measurements\n\n" : "";
    std::vector<std::string> fields;
    for (std::size_t j = 0; j < rows[0].size(); ++j) {
      fields.push_back(fmt::format("{0}c{1}{0}", quote, j));
    }
    if (header) text += join(fields, delimiter) + '\n';
    for (const auto& row : rows) {
      for (std::size_t j = 0; j < row.size(); ++j) {
        fields[j] = fmt::format("{0}{1}{0}", quote,
                                replace_all(number_text(row[j]), ".", decimal_comma ? "," : "."));
      }
      text += join(fields, delimiter) + (random.uniform() < 0.1 ? "\n\n" : "\n");
    }
    SCOPED_TRACE(text);
    expect_holds(table_of(text).train.inputs, rows, 1);
  }
}

TEST(DataRoundTrip, Libsvm) {
  for (Index seed = 0; seed < 100; ++seed) {
    Random random(seed, Purpose::kErrorProbe);
    const Numbers rows = random_numbers(random);
    std::string text;
    for (const auto& row : rows) {
      text += fmt::format("{:+}", row[0]);
      for (std::size_t j = 1; j < row.size(); ++j) {
        text += row[j] == 0 ? "" : fmt::format(" {}:{}", j, row[j]);
      }
      text += " # note\n";
    }
    ASSERT_TRUE(is_libsvm(text));
    expect_holds(read_libsvm({"t", text}, {}, {}).train.inputs, rows, 1);
  }
}

std::string encoded(const Numbers& rows, bool big_endian, bool by_columns) {
  std::string bytes;
  for (std::size_t at = 0; at < rows.size() * rows[0].size(); ++at) {
    const double value = by_columns ? rows[at % rows.size()][at / rows.size()]
                                    : rows[at / rows[0].size()][at % rows[0].size()];
    for (unsigned i = 0; i < 8; ++i) {
      bytes +=
          static_cast<char>(std::bit_cast<std::uint64_t>(value) >> 8 * (big_endian ? 7 - i : i));
    }
  }
  return bytes;
}

TEST(DataRoundTrip, NpyAndIdxAndTheirTruncations) {
  for (Index seed = 0; seed < 100; ++seed) {
    Random random(seed, Purpose::kErrorProbe);
    const Numbers rows = random_numbers(random);
    const std::string header = fmt::format(
        "{{'descr': '{}f8', 'fortran_order': {}, 'shape': ({}, {}), }}\n",
        seed % 2 == 0 ? '>' : '<', seed % 3 == 0 ? "True" : "False", rows.size(), rows[0].size());
    const std::string npy = std::string("\x93NUMPY\x01\0", 8) +
                            std::string{static_cast<char>(header.size()), 0} + header +
                            encoded(rows, seed % 2 == 0, seed % 3 == 0);
    const std::string idx = std::string{0, 0, 0x0e, 2,
                                        0, 0, 0,    static_cast<char>(rows.size()),
                                        0, 0, 0,    static_cast<char>(rows[0].size())} +
                            encoded(rows, true, false);
    expect_holds(parse_npy(npy).table, rows, 0);
    expect_holds(parse_idx(idx).table, rows, 0);
    EXPECT_THROW(parse_npy(npy.substr(0, random.below(std::ssize(npy)))), InputError);
    EXPECT_THROW(parse_idx(idx.substr(0, random.below(std::ssize(idx)))), InputError);
  }
}

TEST(DataTable, EncodesWordsWhateverTheirCase) {
  const Reading reading =
      table_of(",y,colour,x\n1,Yes,red,5\n2,no,\"dark, blue\",6\n3,YES,Red,7\n", {.label = "Y"});
  expect_holds(reading.train.inputs, {{0, 1, 5}, {1, 0, 6}, {0, 1, 7}}, 0);
  expect_holds(reading.train.labels, {{1}, {0}, {1}}, 0);
}

TEST(DataTable, OneWordInSeveralSpellingsIsOneCategory) {
  const Reading reading =
      table_of("y,site\n0,C\u00f4te sud\n1,Co\u0302te\u00a0sud\n0,C\u00d4TE  \uff53ud.\n");
  EXPECT_EQ(reading.train.inputs.columns, 1);
}

TEST(DataTable, RefusesWhatItWouldHaveToGuess) {
  const std::map<std::string, std::string> cases{
      {"y,a,b\n1,2,3\n1,oops,3\n0,2,3\n", "line 3, column 'a': 'oops' is not a number"},
      {"oops,2,3\n1,2,3\n0,2,4\n", "line 1 could be a header or data"},
      {"y,a,b\n1,2,3\n1,2\n0,2,3\n", "line 3 has 2 fields"},
      {"y,a,b\n1,2,3\n1,NaN,3\n0,2,\n", "2 rows: line 3, column 'a'; line 4, column 'b'"},
      {"y,a,b\n1,2,3\n1,-inf,3\n", "line 3, column 'a': '-inf' is infinite"},
      {"y;a\n1;1,234\n0;2,345\n", "decimal mark or a thousands separator"},
      {"y;a\n1;950\n0;2.345\n", "line 3: in '2.345', is that a decimal mark"},
      {"y,a\n1,12%\n0,15%\n", "'12%' looks like a number"},
      {"y,a\nx,1\nz,2\nx,2\nTotal,5\n", "line 5, column 'y': 'Total'"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { table_of(entry.first); }, refuses(entry.second)) << entry.first;
  }
  EXPECT_THAT([] { table_of("y,a\n1,2\n3,4\n", {}); }, refuses("the columns are 'y', 'a'"));
}

TEST(DataPrepare, StandardisesByTheTrainingRowsAlone) {
  const DataSettings settings{.label = "y"};
  const Dataset data = prepare(read_tables({"a", "y,a,b\n0,1,0.1\n1,3,0.1\n"},
                                           TextFile{"b", "y,a,b\n0,12,7\n1,2,8\n"}, settings),
                               settings);
  expect_holds(data.train.inputs, {{-1, 0}, {1, 0}}, 0);
  expect_holds(data.test.inputs, {{10, 0}, {0, 0}}, 0);
}

TEST(DataPrepare, TellsClassesFromRegression) {
  const auto labelled = [](int distinct, double step) {
    std::string text = "y,a\n";
    for (int i = 0; i < 60; ++i) text += fmt::format("{},{}\n", i % distinct * step, i);
    return prepare(table_of(text), {});
  };
  EXPECT_EQ(labelled(20, 3).shape().outputs, 20);
  EXPECT_FALSE(labelled(2, 0.5).test.targets.are_classes());
  EXPECT_THAT([&] { labelled(21, 1); }, refuses("set data.task"));
  EXPECT_THAT([&] { labelled(1, 1); }, refuses("only one class"));
}

TEST(DataHazards, RepeatsWithinAndAcrossTheSplit) {
  Dataset data = image_data(64, 3, 0.5, 100);
  EXPECT_THAT(hazards_of(data, 0), testing::IsEmpty());
  const Examples pool = data.train;
  data.test = pool.slice(200, 200);
  data.train = pool.slice(0, 250);
  EXPECT_THAT(hazards_of(data, 0), testing::ElementsAre(testing::StartsWith("25% of the test")));
  data.train = pool.select(std::vector{0, 1, 2, 0, 1});
  EXPECT_THAT(hazards_of(data, 0),
              testing::ElementsAre(testing::StartsWith("40% of the training")));
}

TEST(DataHazards, TheStartOfASortedTestSet) {
  Dataset data = image_data(64, 3, 0.5, 300);
  EXPECT_THAT(hazards_of(data, 60), testing::IsEmpty());
  std::ranges::sort(data.test.targets.labels);
  EXPECT_THAT(hazards_of(data, 60), testing::ElementsAre(testing::HasSubstr("lack 2 classes")));
  EXPECT_THAT(hazards_of(data, 0), testing::IsEmpty());
}

TEST(DataHazards, AColumnOfIds) {
  std::string text = "y,time,Id,size\n";
  for (int i = 0; i < 30; ++i) text += fmt::format("{},{}.5,{},{}\n", i / 15, i, 2 * i, i % 7);
  EXPECT_THAT(table_of(text).hazards,
              testing::ElementsAre(testing::StartsWith("column 'Id' counts up")));
  EXPECT_THAT(table_of(text, {.label = "y", .ignore = "Id"}).hazards, testing::IsEmpty());
}

TEST(DataSample, FewerSamplesAndLessNoiseArePartOfMore) {
  const Dataset data = image_data(20, 10, 0.3);
  const Examples many = draw_examples(data, 4, 400);
  const Examples few = draw_examples(data, 4, 50);
  EXPECT_EQ(few.inputs.bytes, many.slice(0, 50).inputs.bytes);
  const Targets light = with_label_noise(many.targets, 4, 0.2);
  const Targets heavy = with_label_noise(many.targets, 4, 0.6);
  EXPECT_TRUE(std::ranges::equal(with_label_noise(few.targets, 4, 0.6).labels,
                                 std::span(heavy.labels).first(50)));
  int changed = 0;
  for (Index i = 0; i < 400; ++i) {
    changed += heavy.labels[i] != many.targets.labels[i] ? 1 : 0;
    EXPECT_TRUE(light.labels[i] == many.targets.labels[i] || light.labels[i] == heavy.labels[i]);
  }
  EXPECT_NEAR(changed, 400 * 0.6 * 0.9, 35);
}

}  // namespace
}  // namespace ddsweep
