#pragma once

#include <string>
#include <string_view>

#include "ddsweep/model/sweep.hpp"

namespace ddsweep {

/// What rows mean, and the latest run that added to them.
struct Header {
  Job job;
  std::string data_checksum;
  Shape shape;
  /// For each axis outside [sweep] that rows use, every value that their jobs have given it,
  /// sorted. It is fixed while it has only one.
  std::map<Name, std::vector<Value>> values = listed_values(job);
  Ladders ladders{};  ///< as far up as rows depend on them
  std::string libraries{};
  std::string program_version{};
  double started = 0;  ///< seconds since 1970
  double updated = 0;
  Index done_at_start = 0;     ///< of the job's cells; with `started`, this gives a rate
  double target_variance = 0;  ///< of the test examples, to judge losses by; 0 if it is not known
  std::vector<std::string> data_warnings{};
  std::string input_shape{};  ///< as data.shape takes it, if any row depends on it

  /// Whether rows have a column for this axis.
  [[nodiscard]] bool is_swept(const Parameter& parameter) const;

  /// Takes on the values of each axis that `stored` has already swept, so that a job may give it
  /// any others.
  void inherit_axes(const Header& stored);
  /// Adds the values and the ladders of other rows.
  void unite(const Header& other);

 private:
  static std::map<Name, std::vector<Value>> listed_values(const Job& job);
};

/// Whether the two have one model, data and ladders, so that equal cells have equal results.
bool is_compatible(const Header& first, const Header& second);

/// Whether, beyond that, they have a value of each axis in common, so that one file may hold both.
bool is_same_experiment(const Header& first, const Header& second);

/// A line, after a line break, for each thing that makes them different experiments.
std::string differences_text(const Header& first, const Header& second, std::string_view first_name,
                             std::string_view second_name);

/// The overrides with which `job` would add to `stored`, if all that it does is to replace fixed
/// values. Otherwise empty.
std::string lists_to_join(const Header& stored, const Header& job);

/// Refuses, showing each difference, unless rows of the two could stand in one file.
void require_same_experiment(const Header& first, const Header& second, std::string_view first_name,
                             std::string_view second_name);

}  // namespace ddsweep
