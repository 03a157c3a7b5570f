#include "sim/statistics/pulse.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "peps/base/error.hpp"

namespace peps {

void Pulse::beat() const {
  if (std::this_thread::get_id() == owner_) resources_.report(stage_, done_);
  if (has_failed_.load(std::memory_order_relaxed)) throw Interrupted();
}

void Pulse::for_each_run(std::uint64_t first, std::uint64_t last, std::uint64_t run, std::uint64_t total,
                         const std::function<void(std::uint64_t, std::uint64_t)>& work) {
  // Threads take runs in order, so that they finish together and the count of those taken is the progress.
  std::atomic<std::uint64_t> next = first;
  std::atomic<std::uint64_t> finished = first;
  const auto take_runs = [&] {
    for (std::uint64_t from = 0; (from = next.fetch_add(run)) < last;) {
      if (std::this_thread::get_id() == owner_) done_ = static_cast<double>(from) / static_cast<double>(total);
      beat();
      work(from, std::min(last, from + run));
      finished += run;
    }
    // The hook runs only on its owner, which must go on calling it while others finish.
    for (int turns = 0; std::this_thread::get_id() == owner_ && finished < last; ++turns) {
      turns < 1000 ? std::this_thread::yield() : std::this_thread::sleep_for(std::chrono::microseconds(200));
      beat();
    }
  };
  // The first exception is carried round oneTBB, which may have been built on another C++ runtime and would garble it.
  std::exception_ptr failure;
  tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int) {
    try {
      take_runs();
    } catch (...) {
      if (!has_failed_.exchange(true)) failure = std::current_exception();
    }
  });
  has_failed_ = false;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace peps
