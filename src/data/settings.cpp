#include "ddsweep/data/settings.hpp"

#include "ddsweep/core/error.hpp"
#include "ddsweep/job/grid.hpp"

namespace ddsweep {
namespace {

const std::vector<std::string> kNamedSources{"mnist", "fashion-mnist", "gaussian", "mnist1d"};

const Name kTestFraction("data.test_fraction");
const Name kTestSamples("data.test_samples");
const Name kInputs("data.inputs");
const Name kShape("data.shape");
const Name kIgnore("data.ignore");
const Name kKeep("data.keep");
const Name kCategories("data.categories");
const Name kTask("data.task");
const Name kScale("data.scale");
const Name kMissing("data.missing");
const Name kHeader("data.header");
const Name kDecimal("data.decimal");
const Name kLabels("data.labels");
const Name kCase("data.case");

}  // namespace

bool is_named_source(std::string_view source) {
  return std::ranges::count(kNamedSources, source) > 0;
}

std::vector<Parameter> data_parameters() {
  using enum Parameter::Type;
  using enum Parameter::Role;
  const auto text = [](Name key, const char* meaning, Parameter::Type type = kText) {
    return Parameter{.key = key, .meaning = meaning, .type = type, .role = kFixed};
  };
  const auto choice = [](Name key, const char* meaning, const std::vector<std::string>& words) {
    return Parameter{key, meaning, kWord, words.front(), 0, 0, words, kFixed};
  };
  const std::vector<Condition> if_generated{{kSource, {"gaussian"}}};
  const std::vector<Condition> if_split{{kTestSource, {""}}, {kSource, kNamedSources, true}};
  return {
      {.key = kSource,
       .meaning =
           "mnist, fashion-mnist, mnist1d, gaussian, or the path of a table (CSV, TSV), of arrays "
           "(.npz, .npy, HDF5), of a LIBSVM file or of a folder of IDX files",
       .type = kPath,
       .words = kNamedSources,
       .role = kFixed},
      text(kTestSource, "the test examples, if they are in a file of their own", kPath),
      {kTestFraction, "otherwise, the share to hold out", kReal, "0.2", 0, 1, {}, kFixed, if_split},
      choice(kSplit,
             "seed: each seed holds out its own share, with copies of a row on one side; fixed: "
             "one hold-out for all",
             {"seed", "fixed"}),
      {kTestSamples,
       "use only this many test examples; 0 uses them all",
       kWhole,
       "0",
       0,
       1e9,
       {},
       kFixed},
      {.key = kLabel,
       .meaning = "the column to predict, by name or by position from 0 (-1 is the last), the name "
                  "of an array, or a file of labels; a list for several regression targets",
       .type = kText,
       .role = kFixed,
       .may_name_file = true},
      text(kTestLabel, "the labels of data.test, if data.label is a file", kPath),
      text(kInputs, "the array of inputs, if the file has several candidates"),
      {.key = kShape,
       .meaning = "for convolutions, if the file does not tell: as in 40, 28 x 28 or 3 channels x "
                  "32 x 32",
       .type = kText,
       .role = kFixed,
       .used_if = {{kSource, {"gaussian"}, true}}},
      text(kIgnore, "columns to drop, by name or position"),
      text(kKeep, "columns to learn from even though they look like ids"),
      text(kCategories, "columns to turn into indicators even though they hold numbers"),
      choice(kTask, "classification or regression, if the labels do not tell",
             {"auto", "classification", "regression"}),
      choice(kScale,
             "none, unit (divide by 255) or standard; auto is unit for byte images and standard "
             "otherwise",
             {"auto", "none", "unit", "standard"}),
      choice(kTargetScale,
             "none or standard, for regression targets; auto is standard if the inputs are "
             "standardised",
             {"auto", "none", "standard"}),
      choice(kMissing, "what to do with rows that lack a value: refuse or drop",
             {"refuse", "drop"}),
      choice(kHeader, "whether a table's first row names its columns, if that is not plain",
             {"auto", "true", "false"}),
      choice(kDecimal, "a table's decimal mark, point or comma, if that is not plain",
             {"auto", "point", "comma"}),
      choice(kCase, "keep or ignore letter case in words; auto ignores it, but asks in short codes",
             {"auto", "keep", "ignore"}),
      {kDimension,
       "gaussian: the number of inputs",
       kWhole,
       "100",
       1,
       1e6,
       {},
       kAxis,
       if_generated},
      {kNoise,
       "gaussian: the deviation of the teacher's noise",
       kReal,
       "0.5",
       0,
       1e30,
       {},
       kAxis,
       if_generated},
      {kSpectrum,
       "gaussian: input i has a variance in proportion to i to minus this power",
       kReal,
       "0",
       0,
       20,
       {},
       kAxis,
       if_generated},
      {kTeacher,
       "gaussian: linear, or a sum of random relu, tanh, erf or sign units",
       kWord,
       "linear",
       0,
       0,
       {"linear", "relu", "tanh", "erf", "sign"},
       kAxis,
       if_generated},
      {kSignal,
       "gaussian: a linear teacher's coefficient i is in proportion to i to minus this power",
       kReal,
       "0",
       -10,
       20,
       {},
       kAxis,
       {if_generated[0], {kTeacher, {"linear"}}}},
      {kTeacherWidth,
       "gaussian: the units of any other teacher",
       kWhole,
       "100",
       1,
       1e6,
       {},
       kAxis,
       {if_generated[0], {kTeacher, {"linear"}, true}}},
      {kLabels,
       "gaussian: real, or sign for two classes",
       kWord,
       "real",
       0,
       0,
       {"real", "sign"},
       kFixed,
       if_generated}};
}

DataSettings data_settings(const Job& job) {
  if (!job[kSource].is_used()) {
    refuse("data.source is required: {}", job.schema->find(kSource)->meaning);
  }
  const auto place_of = [&](Name key) {
    const std::vector<std::string>& words = job.schema->find(key)->words;
    return std::ranges::find(words, job[key].text()) - words.begin();
  };
  return {job[kSource].text(),
          job[kTestSource].text(),
          job[kTestFraction].number(),
          job[kTestSamples].whole(),
          job[kLabel].text(),
          job[kInputs].text(),
          job[kIgnore].text(),
          job[kCategories].text(),
          static_cast<Learning>(place_of(kTask)),
          static_cast<Scaling>(place_of(kScale)),
          static_cast<Missing>(place_of(kMissing)),
          static_cast<Presence>(place_of(kHeader)),
          static_cast<Decimal>(place_of(kDecimal)),
          job[kSource].is("gaussian") ? Generator{.has_sign_labels = job[kLabels].is("sign")}.at(
                                            blocks_of(job).front().setting)
                                      : Generator{},
          static_cast<Splitting>(place_of(kSplit)),
          static_cast<TargetScaling>(place_of(kTargetScale)),
          static_cast<LetterCase>(place_of(kCase)),
          job[kKeep].text(),
          job[kTestLabel].text(),
          job[kShape].text()};
}

}  // namespace ddsweep
