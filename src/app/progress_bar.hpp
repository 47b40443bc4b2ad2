#pragma once

#include <optional>
#include <string>

#include "ddsweep/engine/run.hpp"

namespace ddsweep {

/// A bar on a terminal, and a line now and then in a log.
class ProgressBar {
 public:
  /// Shows the progress if it is time to.
  void show(const Progress& progress);

 private:
  std::optional<double> began_;
  double next_ = 0;
};

/// A few lines a second on the standard output, for a program that draws its own bar.
class ProgressFeed {
 public:
  void show(const Progress& progress);
  /// Whether that program has gone, so that the run should stop too.
  static bool is_unread();

 private:
  double next_ = 0;
};

/// Prints a message in place of the bar, if there is one.
void print_over_bar(const std::string& line);

}  // namespace ddsweep
