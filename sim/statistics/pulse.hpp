// How samples are shared out among threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "peps/base/resources.hpp"

namespace peps {

/// Lets long work on any thread show progress and be stopped. The hook runs only on the thread that made this.
class Pulse {
 public:
  Pulse(const Resources& resources, std::string_view stage) : resources_(resources), stage_(stage) {}

  [[nodiscard]] const Resources& resources() const { return resources_; }

  /// Throws if the job is to stop, or has failed on another thread.
  void beat() const;

  /// Calls `work(first, last)` in parallel for runs of at most `run` numbers from `first` to before `last`, and reports
  /// them as a share of `total`.
  void for_each_run(std::uint64_t first, std::uint64_t last, std::uint64_t run, std::uint64_t total,
                    const std::function<void(std::uint64_t, std::uint64_t)>& work);

 private:
  const Resources& resources_;
  std::string_view stage_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::optional<double> done_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace peps
