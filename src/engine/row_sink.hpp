#pragma once

#include <map>
#include <string>
#include <vector>

#include "ddsweep/model/row.hpp"

namespace ddsweep {

/// Where a master puts what its workers report. By default it keeps no checkpoints.
class RowSink {
 public:
  virtual ~RowSink() = default;

  virtual void add(std::vector<Row> rows, std::map<std::string, std::string> checkpoints) = 0;
  /// The run is stopping.
  virtual void hurry() {}

  [[nodiscard]] virtual bool has_checkpoints() { return false; }
  [[nodiscard]] virtual std::string checkpoint(const std::string& /*key*/) { return ""; }
};

}  // namespace ddsweep
