#pragma once

#include <sstream>
#include <string>
#include <utility>

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

namespace ddsweep {

/// Messages between ranks and checkpoints: any value whose type has a `serialize` member. Enough
/// `room` spares a large one from being copied as it grows.
template <typename T>
std::string to_bytes(const T& value, std::size_t room = 0) {
  std::string bytes;
  bytes.reserve(room);
  std::ostringstream stream(std::move(bytes));
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <typename T>
T from_bytes(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  T value{};
  cereal::BinaryInputArchive{stream}(value);
  return value;
}

}  // namespace ddsweep
