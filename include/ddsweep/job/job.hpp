#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ddsweep/job/cell.hpp"

namespace ddsweep {

enum class Anchor : std::uint8_t { kGaussian, kConstant };
enum class Schedule : std::uint8_t { kConstant, kBelkin };

enum class ScratchEpochs : std::uint8_t { kSame, kCumulative };
enum class Learning : std::uint8_t { kAuto, kClassification, kRegression };
enum class Scaling : std::uint8_t { kAuto, kNone, kUnit, kStandard };
enum class Missing : std::uint8_t { kRefuse, kDrop };
enum class Presence : std::uint8_t { kAuto, kYes, kNo };
enum class Decimal : std::uint8_t { kAuto, kPoint, kComma };

// The meaning and the limits of each field are in src/job/option_table.cpp.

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
  Index dimension = 100;
  double noise = 0.5;
};

struct ModelSettings {
  ModelKind kind = ModelKind::kRidge;
  std::string features = "relu";
  bool bias = true;
  Anchor anchor = Anchor::kGaussian;
  double bandwidth = 5;
  Index leaves = 100;
};

struct NetworkSettings {
  Index epochs = 6000;
  Index batch = 128;
  double step = 0.01;
  double momentum = 0.95;
  double weight_decay = 0;
  double init_scale = 1;
  Schedule schedule = Schedule::kConstant;
  Index patience = 0;
  Index validation_samples = 1000;
  double growth_scale = 0.1;
  ScratchEpochs scratch_epochs = ScratchEpochs::kSame;
};

/// What to record beside the usual columns. It is not part of an experiment's identity.
struct MeasureSettings {
  bool diagnostics = false;
  bool theory = false;
  bool solver = false;
  bool history = false;
  Index predictions = 0;
};

/// The sorted values of each axis.
using Grid = PerAxis<std::vector<double>>;

struct Job {
  DataSettings data;
  ModelSettings model;
  NetworkSettings network;
  MeasureSettings measure;
  Grid sweep;
};

/// A job as text: "network.epochs" to "6000".
using Settings = std::map<std::string, std::string>;

}  // namespace ddsweep
