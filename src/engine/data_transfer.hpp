// The data's way from the master to the other ranks, which call these two together.
#pragma once

#include "ddsweep/data/dataset.hpp"
#include "ddsweep/engine/world.hpp"

namespace ddsweep {

/// Large inputs move to memory that the `willing` ranks of a node share, the master's own too. No
/// task may be reading them. False if it gave up.
bool send_data(World& world, Dataset& data, bool willing, const World::GiveUp& give_up);
Dataset receive_data(World& world, bool willing);

}  // namespace ddsweep
