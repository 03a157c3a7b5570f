// A way of scheduling, read from a scenario.
#pragma once

#include <cstdint>

#include "input/settings.hpp"
#include "sim/online/event_loop.hpp"
#include "sim/workflow/platform.hpp"

namespace peps {

struct Policy {
  enum class Load : std::uint8_t {
    batch,   ///< A fixed amount of work, which has a makespan.
    stream,  ///< Jobs that keep coming, which have response times if the system is stable.
    replay,  ///< The jobs of a trace, which have response times whatever the load.
  };

  Load load;
  bool is_random;
  std::vector<std::string> figures;
  std::function<void(EventLoop&)> play;  ///< It is called on any thread, and leaves a number for each of the figures.
  std::vector<std::string> plan = {};
  std::vector<std::string> warnings = {};
};

Policy work_stealing(const Settings& settings, const SampleOptions& options);
Policy batch_queue(const Settings& settings, const SampleOptions& options);
Policy brokering(const Settings& settings, const SampleOptions& options);
Policy moldable_chains(const Settings& settings, const SampleOptions& options);
Policy moldable_tasks(const Settings& settings, const SampleOptions& options);

/// Jobs that keep coming, of which the first tenth warm the system up.
struct Arrivals {
  /// From the keys `rate`, `arrivals` and `jobs`.
  explicit Arrivals(const Settings& settings);

  Law gap;
  int measured;
  int first;  ///< Of those that are measured.

  [[nodiscard]] int end() const { return first + measured; }

  /// Throws `Unstable` if `what` cannot keep up, given the time for which each job would occupy all of it.
  void require_stable(double demand, std::string_view what) const;
};

/// A law with a mean of its own.
Law timed_law(const Settings& settings, std::string_view key, std::optional<Law> usual = {});

}  // namespace peps
