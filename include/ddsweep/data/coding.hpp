// How a file's columns became inputs and its labels targets, so that new examples can follow.
#pragma once

#include <map>

#include "ddsweep/core/files.hpp"
#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

struct Coding {
  struct Input {
    Index place;  ///< in the file
    std::string name{};
    std::vector<std::string>
        categories{};  ///< in their usual spelling, and in the order of their indicators
  };

  Index file_columns = 0;
  std::vector<Input> inputs;
  Index first_index = 1;  ///< of a LIBSVM file
  bool divides_by_255 = false;
  std::vector<Value> classes{};            ///< as the file spelled them
  std::vector<std::string> label_names{};  ///< of a table's columns
};

/// The examples in a file, encoded and scaled as those of `data` were. A table's columns are found
/// by name, if both files have names. Otherwise it must have all the columns of the first file, or
/// just the inputs.
Table read_new_inputs(const Path& path, const Coding& coding, const Dataset& data,
                      const DataSettings& settings);

/// That of data whose columns are all inputs, as they are.
Coding plain_coding(Index inputs);

}  // namespace ddsweep
