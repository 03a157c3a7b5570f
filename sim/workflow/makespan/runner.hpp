// What runs a workflow on a block of random durations.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "sim/workflow/activity_network.hpp"
#include "sim/workflow/draws.hpp"

namespace peps {

/// One per thread.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  struct Outputs {
    SampleRow makespan;
    SampleRow hazard;  ///< The failures expected in each sample.
    /// By task: gains the number of the first `samples` in which it is on a longest path.
    std::span<std::uint64_t> critical;
    std::size_t samples = block_samples;
  };

  /// It may overwrite the rows.
  virtual void run(std::span<SampleRow> rows, Outputs& outputs) = 0;

  /// What happened in one of the samples that these rows were last run for.
  virtual std::vector<TaskExecution> executions(std::span<const SampleRow> rows, std::size_t sample) = 0;
};

using MakeRunner = std::function<std::unique_ptr<Runner>()>;

/// Follows a static schedule, with a sample in each vector lane. The arguments of each must outlive it.
std::unique_ptr<Runner> static_runner(const ActivityNetwork& activity_network, const DrawPlan& plan);

/// A processor that falls idle takes the ready task of the highest upward rank, and then waits for its inputs. Of
/// several, the one that would run it fastest takes it.
std::unique_ptr<Runner> dynamic_runner(const SchedulingProblem& problem, const DrawPlan& plan);

}  // namespace peps
