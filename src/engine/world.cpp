// MPI's default error handler ends every rank, which is right: the store survives any kill.
#include "ddsweep/engine/world.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <list>
#include <thread>

#include <mpi.h>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"

namespace ddsweep {

struct Transfer {
  World::Message message;
  MPI_Request request = MPI_REQUEST_NULL;
};

namespace {

constexpr double kShortestPause = 50e-6;
constexpr double kLongestPause = 5e-3;
constexpr double kLonePause = 50e-3;

bool is_complete(Transfer& transfer) {
  int complete = 0;
  MPI_Test(&transfer.request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

// How many processes the launcher started. SLURM_NTASKS would not do: a lone process in a batch
// script sees it too. So does a shell from `srun --pty`, which has a port for its terminal.
double launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const auto size = environment_number(name)) return *size;
  }
  return environment("SLURM_PTY_PORT") ? 1 : environment_number("SLURM_STEP_NUM_TASKS").value_or(1);
}

[[noreturn]] void refuse_launch(double processes) {
  refuse(
      "{} processes were started, but MPI does not connect them, so each would run the whole "
      "job; use `srun --mpi=pmix`, or the mpirun of {}",
      processes, World::library_version());
}

}  // namespace

struct World::Traffic {
  std::list<Transfer> outgoing;
  std::list<Transfer> incoming;

  void post(Index to, std::string bytes) {
    Transfer& transfer = outgoing.emplace_back(Transfer{{to, std::move(bytes)}});
    MPI_Isend(transfer.message.bytes.data(), static_cast<int>(transfer.message.bytes.size()),
              MPI_BYTE, static_cast<int>(to), 0, MPI_COMM_WORLD, &transfer.request);
  }
};

World::World() {
  const double launched = launched_processes();
  if (launched <= 1) return;
    // Without PMIx, Open MPI 4 aborts in MPI_Init with pages of text.
#ifdef OPEN_MPI
  if (!environment("PMIX_RANK")) refuse_launch(launched);
#endif
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size != launched) {
    MPI_Finalize();
    refuse_launch(launched);
  }
  rank_ = rank;
  size_ = size;
  traffic_ = std::make_unique<Traffic>();
}

// An empty message is a farewell. Each side's is its last, so none is in flight at MPI_Finalize.
World::~World() {
  if (!traffic_) return;
  const bool is_master = rank_ == 0;
  for (Index other = is_master ? 1 : 0; other < (is_master ? size_ : 1); ++other) {
    traffic_->post(other, "");
  }
  while (farewells_ < (is_master ? size_ - 1 : 1) || !traffic_->outgoing.empty()) {
    if (!poll()) std::this_thread::sleep_for(std::chrono::duration<double>(pause()));
  }
  MPI_Finalize();
}

void World::send(Index to, std::string bytes) {
  if (bytes.size() > INT_MAX) fail("a message between ranks is larger than 2 GB");
  traffic_->post(to, std::move(bytes));
  pause_ = 0;
}

std::optional<World::Message> World::poll() {
  if (!traffic_) return std::nullopt;
  traffic_->outgoing.remove_if(is_complete);
  // Twice, because a probe that finds nothing is what makes Open MPI look at the network.
  for (int misses = 0; misses < 2;) {
    int found = 0;
    MPI_Message matched = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &matched, &status);
    if (found == 0) {
      ++misses;
      continue;
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Transfer& transfer =
        traffic_->incoming.emplace_back(Transfer{{status.MPI_SOURCE, std::string(size, '\0')}});
    MPI_Imrecv(transfer.message.bytes.data(), size, MPI_BYTE, &matched, &transfer.request);
  }
  while (!traffic_->incoming.empty() && is_complete(traffic_->incoming.front())) {
    Message message = std::move(traffic_->incoming.front().message);
    traffic_->incoming.pop_front();
    pause_ = 0;
    if (!message.bytes.empty()) return message;
    ++farewells_;
  }
  return std::nullopt;
}

std::optional<World::Message> World::wait() {
  while (!dismissed()) {
    if (auto message = poll()) return message;
    std::this_thread::sleep_for(std::chrono::duration<double>(pause()));
  }
  return std::nullopt;
}

double World::pause() {
  if (!traffic_) return kLonePause;
  const bool receiving = !traffic_->incoming.empty();
  const double longest =
      receiving || !traffic_->outgoing.empty() ? kLongestPause / 10 : kLongestPause;
  return pause_ = std::clamp(2 * pause_, kShortestPause, longest);
}

void World::broadcast(std::string& bytes) const {
  if (size_ == 1) return;
  constexpr std::uint64_t kPiece = std::uint64_t{1} << 30U;  // MPI counts in int
  std::uint64_t size = bytes.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  bytes.resize(size);
  for (std::uint64_t sent = 0; sent < size; sent += kPiece) {
    MPI_Bcast(&bytes[sent], static_cast<int>(std::min(kPiece, size - sent)), MPI_BYTE, 0,
              MPI_COMM_WORLD);
  }
}

void World::abort() {
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(Exit::kFailure));
  std::abort();
}

std::string World::library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

bool is_first_process() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const auto rank = environment_number(name)) return *rank == 0;
  }
  return true;
}

}  // namespace ddsweep
