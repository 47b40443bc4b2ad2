// The keys of [data].
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ddsweep/data/generator.hpp"
#include "ddsweep/job/job.hpp"

namespace ddsweep {

inline const Name kSource("data.source");
inline const Name kTestSource("data.test");
inline const Name kLabel("data.label");
inline const Name kTestLabel("data.test_label");
inline const Name kSplit("data.split");
inline const Name kTargetScale("data.target_scale");
inline const Name kDimension("data.dimension");
inline const Name kNoise("data.noise");
inline const Name kSpectrum("data.spectrum");
inline const Name kSignal("data.signal");
inline const Name kTeacher("data.teacher");
inline const Name kTeacherWidth("data.teacher_width");

// In the order of their parameters' words.
enum class Learning : std::uint8_t { kAuto, kClassification, kRegression };
enum class Scaling : std::uint8_t { kAuto, kNone, kUnit, kStandard };
enum class Missing : std::uint8_t { kRefuse, kDrop };
enum class Presence : std::uint8_t { kAuto, kYes, kNo };
enum class Decimal : std::uint8_t { kAuto, kPoint, kComma };
enum class Splitting : std::uint8_t { kBySeed, kFixed };
enum class TargetScaling : std::uint8_t { kAuto, kNone, kStandard };
enum class LetterCase : std::uint8_t { kAuto, kKeep, kIgnore };

struct DataSettings {
  std::string source;
  std::string test;
  double test_fraction = 0.2;
  Index test_samples = 0;
  std::string label;
  std::string inputs;
  std::string ignore;
  std::string categories;
  Learning task = Learning::kAuto;
  Scaling scale = Scaling::kAuto;
  Missing missing = Missing::kRefuse;
  Presence header = Presence::kAuto;
  Decimal decimal = Decimal::kAuto;
  Generator generator{};
  Splitting split = Splitting::kBySeed;
  TargetScaling target_scale = TargetScaling::kAuto;
  LetterCase letter_case = LetterCase::kAuto;
  std::string keep{};
  std::string test_label{};
  std::string shape{};
};

std::vector<Parameter> data_parameters();

/// With the first value of each of a generator's lists.
DataSettings data_settings(const Job& job);

/// Whether `data.source` names a data set rather than a path.
bool is_named_source(std::string_view source);

}  // namespace ddsweep
