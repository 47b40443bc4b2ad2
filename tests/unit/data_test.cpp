#include <bit>
#include <set>

#include "data/array.hpp"
#include "data/formats.hpp"
#include "data/hazards.hpp"
#include "data/split.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/data/sample.hpp"
#include "ddsweep/data/source.hpp"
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
      {"y,a,n\nx,p,1\nz,q,2\ny,a,n\nx,p,3\n", "line 4 repeats the header"},
      {"y,a\n1,2\n0,gr\xf6\xdf\n", "line 3 is not UTF-8"},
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

Dataset labelled(const std::function<double(int)>& label_of, const DataSettings& settings = {}) {
  std::string text = "y,a\n";
  for (int i = 0; i < 120; ++i) text += fmt::format("{},{}\n", label_of(i), i);
  return prepare(table_of(text), settings);
}

TEST(DataPrepare, TellsClassesFromRegression) {
  const auto from = [](int least, int distinct, double step) {
    return labelled([=](int i) { return least + i % distinct * step; });
  };
  EXPECT_EQ(from(0, 20, 1).shape().outputs, 20);
  EXPECT_EQ(from(1, 3, 1).shape().outputs, 3);
  EXPECT_EQ(from(-1, 2, 5).shape().outputs, 2);
  EXPECT_FALSE(from(0, 2, 0.5).test.targets.are_classes());
  EXPECT_FALSE(from(2, 21, 1).test.targets.are_classes());
  EXPECT_FALSE(from(0, 21, 2).test.targets.are_classes());
  EXPECT_THAT([&] { from(0, 21, 1); }, refuses("set data.task"));
  EXPECT_THAT([&] { from(4, 16, 1); }, refuses("16 different whole numbers from 4 to 19"));
  EXPECT_THAT([&] { from(0, 3, 2); }, refuses("set data.task"));
  EXPECT_THAT([&] { from(0, 1, 1); }, refuses("only one class"));
}

// Each row has its own number as its target. Some rows have the inputs of earlier ones.
Reading rows_with_copies(Random& random, Index rows, double share_copied) {
  Reading reading{{{rows, 3}, {rows, 1}}};
  std::vector<double>& values = reading.train.inputs.reals;
  for (Index row = 0; row < rows; ++row) {
    const Index original = row > 15 && random.uniform() < share_copied ? random.below(row) : row;
    for (Index i = 0; i < 3; ++i) {
      values.push_back(original < row ? values[3 * original + i] : random.normal());
    }
    reading.train.labels.reals.push_back(real(row));
  }
  return reading;
}

TEST(DataSplit, EachSeedHoldsOutWholeSetsOfCopiesAndScalesByTheRest) {
  for (Index draw = 0; draw < 40; ++draw) {
    Random random(draw, Purpose::kErrorProbe);
    const Index rows = 100 + random.below(200);
    const Reading reading = rows_with_copies(random, rows, 0.2 * real(draw % 4));
    const std::vector<std::int32_t> copies = first_copies(reading.train.inputs);
    const DataSource source(prepare(reading, {.task = Learning::kRegression}));
    std::set<std::vector<double>> tests;
    for (Index seed = 0; seed < 3; ++seed) {
      const auto data = source.of(Cell().at(1, seed));
      const Examples pool = draw_examples(*data, seed, rows - data->test.size());
      EXPECT_GE(pool.size(), source.first().pool_size());
      EXPECT_NEAR(real(data->test.size()), 0.2 * real(rows), 3);
      std::set<Index> trained;
      for (const double row : pool.targets.values) trained.insert(copies[std::lround(row)]);
      for (const double row : data->test.targets.values) {
        EXPECT_FALSE(trained.contains(copies[std::lround(row)]));
      }
      const Eigen::Map<const Matrix> inputs(pool.inputs.reals.data(), pool.size(), 3);
      EXPECT_LT(inputs.colwise().mean().norm(), 1e-12);
      EXPECT_NEAR(inputs.squaredNorm(), 3 * real(pool.size()), 1e-9);
      EXPECT_NEAR(std::pow(data->target_scale.factor(0), -2), variance_of(pool.targets), 1e-7);
      tests.insert(data->test.targets.values);
    }
    EXPECT_EQ(tests.size(), 3);
  }
}

TEST(DataSplit, CoarseInputsAreSplitAtRandomAndTheOverlapIsTold) {
  std::string text = "y,a,b\n";
  for (int i = 0; i < 200; ++i) text += fmt::format("{},{},{}\n", i % 2, i % 3, i % 5);
  const Dataset data = prepare(table_of(text), {});
  EXPECT_EQ(data.test.size(), 40);
  EXPECT_THAT(data.warnings,
              testing::Contains(testing::StartsWith("100% of the test examples (40 of 40)")));
}

TEST(DataHazards, AnyOverlapIsToldWhereverItLies) {
  const Table inputs = image_data(64, 3, 0.5, 10, 12000).train.inputs;
  Reading reading{{inputs, {inputs.rows, 1}},
                  Labelled{image_data(64, 3, 0.5, 100).test.inputs, {100, 1}}};
  for (Table* labels : {&reading.train.labels, &reading.test->labels}) {
    for (Index row = 0; row < labels->rows; ++row) {
      labels->reals.push_back(row < labels->rows / 2 ? 0 : 1);
    }
  }
  EXPECT_THAT(prepare(reading, {}).warnings, testing::IsEmpty());
  EXPECT_THAT(prepare(reading, {.test_samples = 40}).warnings,
              testing::ElementsAre(testing::HasSubstr("lack 1 class")));
  reading.test->inputs.bytes.replace(0, 64, inputs.bytes.substr(inputs.bytes.size() - 64));
  widen(reading.test->inputs);
  for (double& value : reading.test->inputs.reals) value = std::round(255 * value);
  reading.train.inputs.divisor = 1;
  EXPECT_THAT(prepare(reading, {}).warnings,
              testing::ElementsAre(testing::HasSubstr("(1 of 100)")));
}

TEST(DataHazards, AColumnOfIdsMustBeIgnoredOrKept) {
  const auto with = [](const char* name, const std::function<int(int)>& number_of) {
    std::string text = fmt::format("y,time,{},size\n", name);
    for (int i = 0; i < 30; ++i) {
      text += fmt::format("{},{}.5,{},{}\n", i / 15, i, number_of(i), i % 7);
    }
    return text;
  };
  const auto scattered = [](int i) { return i * 7 % 30 * 1000; };
  for (const std::string& text :
       {with("n", [](int i) { return 9 * i; }), with("n", [](int i) { return -9 * i; }),
        with("n", [](int i) { return i * 7 % 30; }), with("patient_id", scattered)}) {
    EXPECT_THAT([&] { table_of(text); }, refuses("like an id"));
    EXPECT_EQ(table_of(text, {.label = "y", .ignore = "2"}).train.inputs.columns, 2);
    EXPECT_EQ(table_of(text, {.label = "y", .keep = "2"}).train.inputs.columns, 3);
  }
  EXPECT_EQ(table_of(with("paid", scattered)).train.inputs.columns, 3);
}

TEST(DataTable, ShortCodesAreNotMergedUnasked) {
  const std::string letters = "y,x\na,1\nA,2\nb,3\na,4\n";
  EXPECT_THAT([&] { table_of(letters); }, refuses("are 'A' and 'a' one word or not?"));
  EXPECT_THAT(table_of(letters, {.label = "y", .letter_case = LetterCase::kKeep}).class_names,
              testing::ElementsAre("A", "a", "b"));
  EXPECT_THAT(
      table_of("y,x\nYes,1\nno,2\nyes,3\n").notes,
      testing::ElementsAre(testing::StartsWith("merged spellings in the labels: 'Yes' and 'yes'")));
}

TEST(DataTable, ReadsWhatOnlyLookedLikeAFault) {
  const auto size_of = [](const std::string& text) {
    const Table inputs = table_of(text).train.inputs;
    return std::pair(inputs.rows, inputs.columns);
  };
  using Size = std::pair<Index, Index>;
  EXPECT_EQ(size_of("y,Weekend\n1,Weekday\n0,Weekend\n1,Weekday\n"), Size(3, 2));
  EXPECT_EQ(size_of("y,lesion\n1,partial\n0,total\n1,partial\n"), Size(3, 2));
  EXPECT_EQ(size_of("1   2.5  3\t\"a b\"\n0   1.5  4\t\"a b\"\n1   0.5  9\t\"c\"\n"), Size(3, 4));
  EXPECT_EQ(size_of("1\tsite 1\n0\tsite 2\n1\tsite 1\n"), Size(3, 2));
  EXPECT_EQ(size_of("3,good,bad\n1,2,3,4,5\n0,2,3,4,6\n1,2,3,4,7\n"), Size(3, 4));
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

TEST(DataSplit, ALargeHoldOutIsReadWhereItLiesAsACopyWouldBe) {
  for (const bool standardises : {false, true}) {
    auto unsplit = std::make_shared<Unsplit>(Unsplit{
        {{9, 1 << 20, {}, {}, 255}, {2, std::vector<std::int32_t>(11)}}, {}, 9, 0, standardises});
    Table& whole = unsplit->examples.inputs;
    whole.rows = 11;
    whole.bytes.resize(whole.rows * whole.columns);
    for (Index row = 0; row < 11; ++row) {
      whole.bytes[row * whole.columns + 3] = static_cast<char>(row * row);
    }
    const Dataset data = split_for(unsplit, 5);
    const Table& held = data.test.inputs;
    ASSERT_TRUE(held.selection);
    const std::vector<std::int32_t> rows = hold_out(*unsplit, 5).test;
    const Table copy = data.input_scale.scaled(whole.select(std::span(rows).subspan(7, 1)));
    std::vector<double> values(held.columns);
    held.read_row(7, std::span(values));
    EXPECT_THAT((std::array{values[3], held.at(7, 3), held.slice(7, 1).at(0, 3)}),
                testing::Each(copy.at(0, 3)));
    EXPECT_EQ(held.divisor, copy.divisor);
    EXPECT_EQ(held.value_bytes(), copy.value_bytes());
  }
}

}  // namespace
}  // namespace ddsweep
