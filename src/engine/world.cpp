// MPI's default error handler ends every rank, which is right: the store survives any kill.
#include "ddsweep/engine/world.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <list>
#include <map>
#include <utility>

#include <mpi.h>

#include "ddsweep/core/descriptor.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/threads.hpp"

namespace ddsweep {

// A farewell is each side's last message, so that none is in flight at MPI_Finalize.
enum class Tag : std::uint8_t { kMessage, kHeartbeat, kFarewell };

struct Transfer {
  World::Message message;
  Tag tag;
  MPI_Request request = MPI_REQUEST_NULL;
};

namespace {

constexpr double kHeartbeatSeconds = 2;
constexpr double kShortestPause = 50e-6;
constexpr double kLongestPause = 5e-3;
constexpr double kLonePause = 50e-3;
constexpr std::size_t kPieceBytes = std::size_t{1} << 26U;

bool is_complete(Transfer& transfer) {
  int complete = 0;
  MPI_Test(&transfer.request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

// A shell from `srun --pty` is one task of a step, but what is typed in it runs alone. The port is
// also inherited by the tasks of a further srun, which have no terminal.
bool is_typed_in_slurm_shell() {
  return environment("SLURM_PTY_PORT") && Descriptor("/dev/tty", O_RDONLY) &&
         environment_number("SLURM_TASK_PID") != getpid();
}

// How many processes the launcher started. SLURM_NTASKS would not do: a lone process in a batch
// script sees it too.
double launched_processes() {
  if (const auto size = environment_number("OMPI_COMM_WORLD_SIZE")) return *size;
  if (is_typed_in_slurm_shell() && !environment("MPI_LOCALNRANKS")) return 1;  // MPICH's mpiexec
  return environment_number("PMI_SIZE")
      .value_or(environment_number("SLURM_STEP_NUM_TASKS").value_or(1));
}

[[noreturn]] void refuse_launch(double processes) {
  refuse(
      "{} processes were started, but MPI does not connect them, so each would run the whole "
      "job; use `srun --mpi=pmix`, or the mpirun of {}",
      processes, World::library_version());
}

}  // namespace

struct World::Traffic {
  struct Peer {
    double heard = 0;  // on the clock below
    bool has_left = false;
  };

  explicit Traffic(Index ranks) : peers(ranks) {}

  void post(Index to, Tag tag, std::string bytes = {}) {
    Transfer& transfer = outgoing.emplace_back(Transfer{{to, std::move(bytes)}, tag});
    MPI_Isend(transfer.message.bytes.data(), static_cast<int>(transfer.message.bytes.size()),
              MPI_BYTE, static_cast<int>(to), static_cast<int>(tag), MPI_COMM_WORLD,
              &transfer.request);
    last_post = steady_seconds();
    is_leaving = is_leaving || tag == Tag::kFarewell;
  }

  void start_receiving() {
    // Twice, because a probe that finds nothing is what makes Open MPI look for traffic.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      MPI_Message matched = MPI_MESSAGE_NULL;
      MPI_Status status;
      MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &matched, &status);
      if (found == 0) {
        ++misses;
        continue;
      }
      int size = 0;
      MPI_Get_count(&status, MPI_BYTE, &size);
      peers[status.MPI_SOURCE].heard = listened;
      Transfer& transfer = incoming[status.MPI_SOURCE].emplace_back(
          Transfer{{status.MPI_SOURCE, std::string(size, '\0')}, static_cast<Tag>(status.MPI_TAG)});
      MPI_Imrecv(transfer.message.bytes.data(), size, MPI_BYTE, &matched, &transfer.request);
    }
  }

  std::optional<Transfer> take_received() {
    const auto ready = std::ranges::find_if(
        incoming, [](auto& queue) { return is_complete(queue.second.front()); });
    if (ready == incoming.end()) return std::nullopt;
    Transfer transfer = std::move(ready->second.front());
    ready->second.pop_front();
    if (ready->second.empty()) incoming.erase(ready);
    return transfer;
  }

  // Large transfers move only while they are tested, so this does not sleep unless asked to.
  bool wait_for(Transfer& transfer, const GiveUp& give_up, double pause = 0) {
    for (const double began = steady_seconds(); !is_broken && !is_complete(transfer);) {
      is_broken = give_up(steady_seconds() - began);
      pause > 0 ? sleep_seconds(pause) : std::this_thread::yield();
    }
    return !is_broken;
  }

  bool meet(MPI_Comm ranks, const GiveUp& give_up) {
    Transfer transfer{};
    MPI_Ibarrier(ranks, &transfer.request);
    return wait_for(transfer, give_up, kLongestPause / 10);
  }

  bool broadcast(std::span<std::byte> bytes, MPI_Comm ranks, const GiveUp& give_up) {
    for (std::size_t sent = 0; sent < bytes.size() && !is_broken; sent += kPieceBytes) {
      Transfer transfer{};
      MPI_Ibcast(&bytes[sent], static_cast<int>(std::min(kPieceBytes, bytes.size() - sent)),
                 MPI_BYTE, 0, ranks, &transfer.request);
      wait_for(transfer, give_up);
    }
    return !is_broken;
  }

  std::optional<std::uint64_t> masters_size(std::uint64_t size, const GiveUp& give_up) {
    if (!broadcast(std::as_writable_bytes(std::span(&size, 1)), MPI_COMM_WORLD, give_up)) {
      return std::nullopt;
    }
    return size;
  }

  std::vector<Peer> peers;
  std::list<Transfer> outgoing;
  // For each sender, so that one which freezes in mid-message holds up no other.
  std::map<Index, std::list<Transfer>> incoming;
  double last_post = steady_seconds();
  double last_poll = last_post;
  double listened = 0;  // a clock that stands still while this process is busy or suspended
  bool is_leaving = false;
  bool is_broken = false;
};

World::World(Alone /*unused*/) {}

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
  traffic_ = std::make_unique<Traffic>(size);
}

World::~World() {
  if (!traffic_) return;
  if (rank_ > 0) traffic_->post(0, Tag::kFarewell);
  while ((rank_ > 0 && !dismissed()) || !traffic_->outgoing.empty()) {
    if (!poll()) sleep_seconds(pause());
  }
  MPI_Finalize();
}

std::vector<Index> World::dismiss() {
  if (!traffic_) return {};
  if (traffic_->is_broken) return silent_ranks(0);
  for (Index worker = 1; worker < size_; ++worker) traffic_->post(worker, Tag::kFarewell);
  while (true) {
    while (poll()) {
    }
    std::vector<Index> silent = silent_ranks(kAnswerSeconds);
    if (silent.size() == silent_ranks(0).size()) return silent;
    sleep_seconds(pause());
  }
}

bool World::dismissed() const { return traffic_->peers[0].has_left; }

std::vector<Index> World::silent_ranks(double seconds) const {
  std::vector<Index> silent;
  for (Index worker = 1; worker < size_; ++worker) {
    const auto& [heard, has_left] = traffic_->peers[worker];
    if (!has_left && traffic_->listened - heard >= seconds) silent.push_back(worker);
  }
  return silent;
}

void World::send(Index to, std::string bytes) {
  if (bytes.size() > INT_MAX) fail("a message between ranks is larger than 2 GB");
  traffic_->post(to, Tag::kMessage, std::move(bytes));
  pause_ = 0;
}

std::optional<World::Message> World::poll() {
  if (!traffic_) return std::nullopt;
  Traffic& traffic = *traffic_;
  const double now = steady_seconds();
  traffic.listened += std::min(now - std::exchange(traffic.last_poll, now), kHeartbeatSeconds / 2);
  if (rank_ > 0 && !traffic.is_leaving && now > traffic.last_post + kHeartbeatSeconds) {
    traffic.post(0, Tag::kHeartbeat);
  }
  traffic.outgoing.remove_if(is_complete);
  traffic.start_receiving();
  while (auto transfer = traffic.take_received()) {
    if (transfer->tag == Tag::kHeartbeat) continue;
    pause_ = 0;
    if (transfer->tag == Tag::kMessage) return std::move(transfer->message);
    traffic.peers[transfer->message.from].has_left = true;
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

bool World::broadcast(std::string& bytes, const GiveUp& give_up) {
  const auto size = traffic_->masters_size(bytes.size(), give_up);
  if (!size) return false;
  bytes.resize(*size);
  return traffic_->broadcast(std::as_writable_bytes(std::span(bytes)), MPI_COMM_WORLD, give_up);
}

// The window is never freed, because a thread that was left running may still read it.
std::optional<std::string_view> World::share(std::span<std::byte> bytes, bool willing,
                                             const GiveUp& give_up) {
  const auto size = traffic_->masters_size(bytes.size(), give_up);
  if (size == 0) return "";
  // The calls below block, so they begin only once every rank is known to be there.
  if (!size || !traffic_->meet(MPI_COMM_WORLD, give_up)) return std::nullopt;
  const int rank = static_cast<int>(rank_);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm sharers = MPI_COMM_NULL;
  MPI_Comm owners = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
  MPI_Comm_split(node, willing ? 0 : rank + 1, rank, &sharers);
  int place = 0;
  MPI_Comm_rank(sharers, &place);
  MPI_Comm_split(MPI_COMM_WORLD, place == 0 ? 0 : MPI_UNDEFINED, rank, &owners);

  MPI_Win window = MPI_WIN_NULL;
  std::byte* start = nullptr;
  auto extent = static_cast<MPI_Aint>(place == 0 ? *size : 0);
  int unit = 1;
  MPI_Win_allocate_shared(extent, unit, MPI_INFO_NULL, sharers, &start, &window);
  MPI_Win_shared_query(window, 0, &extent, &unit, &start);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  for (std::size_t done = 0; place == 0 && done < *size; done += kPieceBytes) {
    const std::span piece(start + done, std::min(kPieceBytes, *size - done));
    if (rank == 0) {
      std::ranges::copy(bytes.subspan(done, piece.size()), piece.begin());
      release_pages(bytes.subspan(done, piece.size()));
    }
    if (!traffic_->broadcast(piece, owners, give_up)) return std::nullopt;
  }
  MPI_Win_sync(window);
  if (!traffic_->meet(MPI_COMM_WORLD, give_up)) return std::nullopt;
  MPI_Win_sync(window);
  MPI_Win_unlock_all(window);
  return std::string_view(reinterpret_cast<const char*>(start), *size);
}

void World::abort(Exit status) {
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(status));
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
