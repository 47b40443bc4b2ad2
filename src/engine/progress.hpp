#pragma once

#include <string>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// A bar on a terminal, and a line now and then in a log.
class Progress {
 public:
  Progress(Index cells, double cost);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  void add(Index cells, double cost);
  /// Shows the progress if it is time to.
  void tick();
  /// Takes the bar off the terminal, so that a message can be printed.
  void erase() const;

  [[nodiscard]] Index cells_done() const { return cells_done_; }

 private:
  Index cells_;
  double cost_;
  Index cells_done_ = 0;
  double cost_done_ = 0;
  bool on_terminal_;
  double began_;
  double next_;
};

}  // namespace ddsweep
