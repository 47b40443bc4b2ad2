#include "engine/data_transfer.hpp"

#include <utility>

#include "ddsweep/core/bytes.hpp"
#include "engine/cluster.hpp"

namespace ddsweep {
namespace {

// `values` has those of each table, or none where they went with the rest.
bool share_tables(World& world, Dataset& data, std::vector<Table> values, bool willing,
                  const World::GiveUp& give_up) {
  const std::vector<Table*> tables = data.tables();
  values.resize(tables.size());
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const auto shared = world.share(values[i].own_values(), willing, give_up);
    if (!shared) return false;
    tables[i]->lent = *shared;
  }
  return true;
}

}  // namespace

bool send_data(World& world, Dataset& data, bool willing, const World::GiveUp& give_up) {
  std::vector<Table> values;
  if (data.input_memory() >= kLeastSharedBytes) {
    for (Table* table : data.tables()) {
      values.push_back({0, 0, std::exchange(table->bytes, {}), std::exchange(table->reals, {})});
    }
  }
  std::string rest = to_bytes(data);
  return world.broadcast(rest, give_up) &&
         share_tables(world, data, std::move(values), willing, give_up);
}

Dataset receive_data(World& world, bool willing) {
  const auto never = [](double /*seconds*/) { return false; };
  std::string rest;
  world.broadcast(rest, never);
  auto data = from_bytes<Dataset>(std::move(rest));
  share_tables(world, data, {}, willing, never);
  return data;
}

}  // namespace ddsweep
