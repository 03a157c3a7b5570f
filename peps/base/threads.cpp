// The threads that jobs run on.
#include <fmt/format.h>
#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <future>
#include <list>
#include <mutex>
#include <thread>

#include "peps/base/error.hpp"
#include "peps/base/resources.hpp"

namespace peps {
namespace {

// oneTBB frees an arena only once a worker has visited it, which short jobs seldom wait for. So arenas are reused.
class Arenas {
 public:
  using Arena = std::list<tbb::task_arena>::iterator;

  // It is never destroyed, since jobs on other threads may outlast the program's own.
  static Arenas& all() {
    static Arenas& arenas = *new Arenas;
    return arenas;
  }

  Arena borrow(int threads) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(idle_, threads, &tbb::task_arena::max_concurrency);
    if (found == idle_.end()) return busy_.emplace(busy_.end(), threads);
    busy_.splice(busy_.end(), idle_, found);
    return found;
  }

  void give_back(Arena arena) {
    const std::lock_guard lock(mutex_);
    idle_.splice(idle_.begin(), busy_, arena);
  }

 private:
  Arenas() {
    const auto after_fork = [] { all().mutex_.unlock(); };
    pthread_atfork([] { all().prepare_to_fork(); }, after_fork, after_fork);
  }

  // A child has none of its parent's workers, but oneTBB would believe that it had, and start no others.
  void prepare_to_fork() {
    mutex_.lock();
    if (!busy_.empty() || idle_.empty()) return;
    idle_.clear();
    tbb::task_scheduler_handle scheduler{tbb::attach()};
    tbb::finalize(scheduler, std::nothrow);
  }

  std::mutex mutex_;
  std::list<tbb::task_arena> idle_;
  std::list<tbb::task_arena> busy_;
};

struct Loan {
  explicit Loan(int threads) : arena(Arenas::all().borrow(threads)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { Arenas::all().give_back(arena); }

  Arenas::Arena arena;
};

}  // namespace

void Resources::run(const std::function<void()>& job) const {
  if (threads < 1 || threads > max_threads)
    throw InputError(fmt::format("the number of threads must be from 1 to {}", max_threads));
  std::optional<tbb::global_control> beyond_the_cores;
  if (threads > tbb::info::default_concurrency())
    beyond_the_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
  Loan(threads).arena->execute(job);
}

void Resources::wait_for(std::string_view stage, std::function<void()> call) const {
  constexpr std::chrono::milliseconds period(50);
  std::packaged_task<void()> task(std::move(call));
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  while (done.wait_for(period) != std::future_status::ready) report(stage);
  done.get();
}

}  // namespace peps
