#include "ddsweep/core/bytes.hpp"
#include "ddsweep/engine/run.hpp"
#include "ddsweep/job/options.hpp"
#include "engine/cluster.hpp"
#include "engine/pool.hpp"

namespace ddsweep {

void serve_master(World& world, const ModelFactory& make_model) {
  world.send(0, to_bytes(report_this_rank()));
  auto first = world.wait();
  if (!first) return;  // the job was refused, or is complete
  const auto start = std::get<Start>(from_bytes<Order>(std::move(first->bytes)));
  std::string data;
  world.broadcast(data);
  Pool pool(std::make_shared<Sweep>(make_job(start.job), from_bytes<Dataset>(std::move(data)),
                                    make_model),
            start.threads);

  bool told_of_signal = false;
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
    if (stop_signalled() && !std::exchange(told_of_signal, true)) report.signalled = true;
    if (report.has_news()) world.send(0, to_bytes(report));
  }
}

}  // namespace ddsweep
