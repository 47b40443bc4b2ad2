#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace ddsweep {

/// Asks for huge pages under memory not yet touched: fewer faults now, fewer TLB misses later.
void prefer_huge_pages(std::span<std::byte> memory);

/// Reserves room in a vector, on huge pages.
void reserve_large(auto& vector, std::size_t count) {
  vector.reserve(count);
  prefer_huge_pages(
      {static_cast<std::byte*>(static_cast<void*>(vector.data())), count * sizeof(*vector.data())});
}

/// Zeros, on huge pages.
std::string large_string(std::size_t size);

/// The bytes that this process may take: the least that the node, its cgroups, its address space
/// limit and SLURM allow.
double available_memory();

/// The most that one file or array may take, which leaves room for what is made from it.
inline double memory_for_one_input() { return available_memory() / 2; }

/// What `ulimit -v` leaves beside the libraries and stacks; infinite with no limit.
double available_address_space();

/// The most that this process has held so far.
double peak_memory();

}  // namespace ddsweep
