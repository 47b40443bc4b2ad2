#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace ddsweep {

/// Asks for huge pages under memory not yet touched: fewer faults now, fewer TLB misses later.
void prefer_huge_pages(std::span<std::byte> memory);

/// That, and has the caller's team touch it. New memory costs more than a pass over it, and a piece
/// that writes one column would otherwise pay for all of it.
void prepare_pages(std::span<std::byte> memory);

/// Gives back the whole pages under memory that will not be read again, so that a copy of it can
/// grow as it shrinks.
void release_pages(std::span<std::byte> memory);

/// Reserves room in an empty vector, with its pages prepared.
void reserve_large(auto& vector, std::size_t count) {
  if (vector.capacity() >= count) return;
  vector.reserve(count);
  prepare_pages(
      {static_cast<std::byte*>(static_cast<void*>(vector.data())), count * sizeof(*vector.data())});
}

/// Zeros, on huge pages.
std::string large_string(std::size_t size);

/// The bytes that this process may take: the least that the node, its cgroups, its address space
/// limit and SLURM allow.
double available_memory();

/// Whether so many bytes can be taken beside what the process holds now.
bool has_room_for(double bytes);

/// Runs work that needs so many bytes more than was planned, unless they are not free. It waits for
/// other such work to end, rather than count on the same room.
bool with_unplanned_memory(double bytes, const std::function<void()>& work);

/// What the ranks of a node can put in memory that they share.
double shareable_memory();

/// The most that one file or array may take, which leaves room for what is made from it.
inline double memory_for_one_input() { return available_memory() / 2; }

/// What `ulimit -v` leaves beside the libraries and stacks; infinite with no limit.
double available_address_space();

/// The most that this process has held so far.
double peak_memory();

}  // namespace ddsweep
