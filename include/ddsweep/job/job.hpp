#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ddsweep/job/cell.hpp"

namespace ddsweep {

enum class Anchor : std::uint8_t { kGaussian, kConstant };
enum class Schedule : std::uint8_t { kConstant, kBelkin };

// The meaning and the limits of each field are in src/job/options.cpp.

struct DataSettings {
  std::string source;
  Index test_samples = 0;
};

struct ModelSettings {
  ModelKind kind = ModelKind::kRidge;
  std::string features = "relu";
  bool bias = true;
  Anchor anchor = Anchor::kGaussian;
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
};

/// The sorted values of each axis.
using Grid = PerAxis<std::vector<double>>;

struct Job {
  DataSettings data;
  ModelSettings model;
  NetworkSettings network;
  Grid sweep;
};

/// A job as text: "network.epochs" to "6000".
using Settings = std::map<std::string, std::string>;

}  // namespace ddsweep
