#pragma once

#include "ddsweep/linear/error_sums.hpp"
#include "ddsweep/sparse/inputs.hpp"

namespace ddsweep {

/// Targets in the layout that add_errors wants.
class Answers {
 public:
  Answers(const Targets& targets, Index rows)
      : targets_(to_matrix<double>(targets, rows)),
        labels_(targets.labels.begin(), targets.labels.end()),
        classes_(targets.labels),
        are_classes_(targets.are_classes()) {
    labels_.resize(rows);
  }

  [[nodiscard]] const Columns& targets() const { return targets_; }
  [[nodiscard]] std::span<const std::int32_t> classes() const { return classes_; }
  [[nodiscard]] bool are_classes() const { return are_classes_; }
  [[nodiscard]] Truth truth(Index first_row, Index rows) const {
    return {targets_.data() + first_row, targets_.rows(), labels_.data() + first_row, rows,
            targets_.cols()};
  }

 private:
  Columns targets_;
  std::vector<double> labels_;
  std::vector<std::int32_t> classes_;
  bool are_classes_;
};

}  // namespace ddsweep
