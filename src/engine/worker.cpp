#include "ddsweep/core/bytes.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/threads.hpp"
#include "ddsweep/engine/run.hpp"
#include "engine/cluster.hpp"
#include "engine/data_transfer.hpp"
#include "engine/pool.hpp"

namespace ddsweep {

void serve_master(World& world, const StopRequest& stop) {
  world.send(0, to_bytes(report_this_rank()));
  std::optional<World::Message> first;
  for (; !(first = world.poll()); sleep_seconds(world.pause())) {
    if (world.dismissed()) return;  // the job was refused, or is complete
  }
  const auto start = std::get<Start>(from_bytes<Order>(std::move(first->bytes)));
  run_on_cpus(start.cpus);
  Dataset data = receive_data(world, start.shares_data);
  Pool pool(std::make_shared<Sweep>(make_job(model_schemas(), start.job), std::move(data)),
            start.seats);

  bool told_of_stop = false;
  while (true) {
    while (auto message = world.poll()) {
      auto order = from_bytes<Order>(std::move(message->bytes));
      if (auto* bundle = std::get_if<Bundle>(&order)) {
        pool.submit(std::move(*bundle));
      } else {
        pool.stop();
      }
    }
    if (world.dismissed()) return;
    Report report = pool.collect(world.pause());
    if (stop() && !std::exchange(told_of_stop, true)) report.wants_stop = true;
    if (report.has_news()) world.send(0, to_bytes(report));
  }
}

}  // namespace ddsweep
