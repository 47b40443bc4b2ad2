#pragma once

#include <cstddef>
#include <span>

namespace ddsweep {

/// Asks for huge pages under memory not yet touched: fewer faults now, fewer TLB misses later.
void prefer_huge_pages(std::span<std::byte> memory);

/// The bytes that this process may still take: the least that the node, its cgroups, its address
/// space limit and SLURM allow.
double available_memory();

}  // namespace ddsweep
