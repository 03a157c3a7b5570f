// What is asked of anything that draws samples, and how they are shared out among threads.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <thread>

#include "peps/base/resources.hpp"

namespace peps {

struct SampleOptions {
  static constexpr std::uint64_t usual_samples = 10'000;
  static constexpr std::uint64_t most_samples = 1'000'000'000;

  std::optional<std::uint64_t> samples = {};  ///< With a precision, how many to begin with.
  std::optional<double> precision = {};       ///< Goes on until each interval is within this share of its value.
  std::uint64_t seed = 1;
  bool keep = false;  ///< Also give the samples themselves, or for a simulation its first trajectory.
  bool lumping = true;
  std::optional<int> phases = {};  ///< For `sample`, as in `SolveOptions`.
  Resources resources = {};

  /// Throws `InputError` if an option is out of range.
  void validate() const;

  /// How many samples to have next, if `count` left the worst interval `excess` times too wide. Throws `LimitError` if
  /// that is too many.
  [[nodiscard]] static std::uint64_t grow(std::uint64_t count, double excess);
};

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
};

}  // namespace peps
