#pragma once

#include <map>
#include <string>
#include <vector>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// Named arrays on their way to a file.
struct Arrays {
  struct Array {
    std::string name;
    std::vector<Index> shape;
    std::vector<double> values;  ///< row-major
    bool integer = false;
    std::vector<std::string> dimensions;  ///< earlier arrays that hold its coordinates, or itself
    std::vector<std::string> words{};     ///< in place of the values, for coordinates
  };

  std::vector<Array> arrays;
  std::map<std::string, double> attributes;
  std::map<std::string, Index> counts;       ///< attributes that are whole numbers
  std::map<std::string, std::string> texts;  ///< and those that are text

  /// Adds a row-major matrix, and returns it to be filled in.
  double* add_zeros(std::string name, Index rows, Index columns) {
    Array array{std::move(name), {rows, columns}, std::vector<double>(rows * columns)};
    return arrays.emplace_back(std::move(array)).values.data();
  }

  /// Adds one dimension, unless there are no values.
  void add_list(std::string name, const std::vector<double>& values) {
    if (!values.empty()) arrays.push_back({std::move(name), {std::ssize(values)}, values});
  }

  /// Adds an Eigen matrix, or a vector as one dimension.
  template <typename Dense>
  void add(const std::string& name, const Dense& dense) {
    double* next = add_zeros(name, dense.rows(), dense.cols());
    if (Dense::IsVectorAtCompileTime) arrays.back().shape = {dense.size()};
    for (Index row = 0; row < dense.rows(); ++row) {
      for (Index column = 0; column < dense.cols(); ++column) *next++ = dense(row, column);
    }
  }
};

}  // namespace ddsweep
