#pragma once

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/files.hpp"
#include "ddsweep/core/matrix.hpp"
#include "ddsweep/core/random.hpp"
#include "ddsweep/data/dataset.hpp"
#include "ddsweep/engine/aliases.hpp"
#include "ddsweep/engine/tasks.hpp"
#include "ddsweep/logistic/logistic_model.hpp"
#include "ddsweep/network/network_model.hpp"
#include "ddsweep/ridge/ridge_model.hpp"
#include "ddsweep/spectral/spectral_model.hpp"

namespace ddsweep {

/// Matches a function that refuses its input with a message that holds `text`.
inline auto refuses(const std::string& text) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

inline std::vector<Schema> test_schemas() {
  static std::once_flag once;  // some tests make jobs in several threads
  std::call_once(once, [] {
    register_model("ridge", make_ridge_model());
    register_model("flow", make_flow_model());
    register_model("truncated", make_truncated_model());
    register_model("logistic", make_logistic_model());
    register_model("network", make_network_model());
  });
  return model_schemas("ridge");
}

inline Job job_with(Settings settings) {
  settings.insert({{"data.source", "mnist"}, {"sweep.samples", "30"}, {"sweep.width", "5"}});
  return make_job(test_schemas(), settings);
}

inline Job with_keys(const Job& job, Settings settings) {
  settings.merge(settings_of(job));
  return job_with(settings);
}

inline Matrix normal_matrix(Index rows, Index columns, Index seed) {
  Random random(seed, Purpose::kErrorProbe, 1);
  return Matrix::NullaryExpr(rows, columns, [&] { return random.normal(); });
}

/// Byte images with about `ink` of their pixels set, and labels that depend on them.
inline Examples random_images(Index rows, Index pixels, Index classes, double ink, Index seed) {
  Random random(seed, Purpose::kErrorProbe);
  Examples examples{{rows, pixels, {}, {}, 255}, {classes}};
  for (Index row = 0; row < rows; ++row) {
    const Index label = examples.targets.labels.emplace_back(random.below(classes));
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      const bool set = random.uniform() < (pixel % classes == label ? 1.5 : 1) * ink;
      examples.inputs.bytes.push_back(static_cast<char>(set ? 1 + random.below(255) : 0));
    }
  }
  return examples;
}

inline Dataset image_data(Index pixels, Index classes, double ink, Index tests = 50,
                          Index pool = 400) {
  return {random_images(pool, pixels, classes, ink, 1),
          random_images(tests, pixels, classes, ink, 2), "checksum"};
}

/// Keeps what a task reports, and asks it to stop after `patience` questions.
struct Collector final : Reporter {
  void emit(Row row) override {
    EXPECT_TRUE(rows.emplace(row.cell, row).second) << "a cell came twice";
  }
  void progress(double /*share*/) override {}
  [[nodiscard]] bool stopping() const override { return --patience < 0; }
  [[nodiscard]] Memory memory() const override { return given_memory; }
  void save(const std::string& key, std::string state) override {
    checkpoints[key] = std::move(state);
  }
  [[nodiscard]] std::string restore(const std::string& key) const override {
    return checkpoints.contains(key) ? checkpoints.at(key) : "";
  }

  /// Runs the cells that have no row yet, resolved and grouped as the engine would.
  Collector& run(const Job& job, const Dataset& data) {
    const Sweep sweep(job, data);
    std::vector<Cell> cells = resolved_cells(sweep, cells_of(job));
    std::erase_if(cells, [&](const Cell& cell) { return rows.contains(cell); });
    for (const Task& task : make_tasks(sweep, cells)) sweep.model.run(sweep, task.cells, *this);
    return *this;
  }

  std::map<Cell, Row> rows;
  std::map<std::string, std::string> checkpoints;
  Memory given_memory = Memory::kAmple;
  mutable std::atomic<Index> patience = std::numeric_limits<Index>::max();
};

inline void on_every_simd_target(const std::function<void()>& body) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

class InScratchFolder : public testing::Test {
 public:
  InScratchFolder() { create_directory(folder); }
  ~InScratchFolder() override { remove_all(folder); }

  [[nodiscard]] Path put(const std::string& name, std::string_view bytes) const {
    write_file(folder / name, bytes);
    return folder / name;
  }

  const Path folder = std::filesystem::temp_directory_path() / ("ddsweep-" + unique_name());
};

}  // namespace ddsweep
