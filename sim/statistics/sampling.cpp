#include "sim/statistics/sampling.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "peps/base/error.hpp"

namespace peps {

void SampleOptions::validate() const {
  if (samples && (*samples < 2 || *samples > most_samples))
    throw InputError(fmt::format("the samples must be from 2 to {}", format_count(most_samples)));
  if (precision && !(*precision > 0 && *precision < 1))
    throw InputError(fmt::format("the precision must be between 0 and 1, not {}", *precision));
}

std::uint64_t SampleOptions::grow(std::uint64_t count, double excess) {
  const double needed = 1.1 * excess * excess * static_cast<double>(count);
  if (count == most_samples || (std::isfinite(needed) && excess < 1e3 && needed > 100.0 * most_samples))
    throw LimitError(fmt::format("that precision needs more than {} samples", format_count(most_samples)));
  return std::min(most_samples, static_cast<std::uint64_t>(std::fmin(needed, 16.0 * static_cast<double>(count))) + 1);
}

void Pulse::beat() const {
  if (std::this_thread::get_id() == owner_) resources_.report(stage_, done_);
  if (tbb::is_current_task_group_canceling()) throw Interrupted();
}

void Pulse::for_each_run(std::uint64_t first, std::uint64_t last, std::uint64_t run, std::uint64_t total,
                         const std::function<void(std::uint64_t, std::uint64_t)>& work) {
  // Threads take runs in order, so that they finish together and the count of those taken is the progress.
  std::atomic<std::uint64_t> next = first;
  std::atomic<std::uint64_t> finished = first;
  tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int) {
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
  });
}

}  // namespace peps
