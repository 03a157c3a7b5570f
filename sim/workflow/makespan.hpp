// When a workflow will finish, how surely, and which tasks decide it.
#pragma once

#include <cstdint>

#include "peps/results/solution.hpp"
#include "sim/statistics/sampling.hpp"
#include "sim/traces/task_execution.hpp"
#include "sim/workflow/platform.hpp"
#include "sim/workflow/workflow.hpp"

namespace peps {

/// Each processor runs its tasks in this order, each as early as it can.
struct Schedule {
  std::vector<int> order;      ///< All tasks.
  std::vector<int> processor;  ///< By task, from 0. Empty if there are as many processors as needed.
};

/// The first of each is the default.
const std::vector<std::string>& scheduler_names();
const std::vector<std::string>& makespan_methods();

struct MakespanOptions {
  Platform platform = {};
  Shape durations = {};  ///< Of the tasks that have none of their own.
  Shape transfers = {};
  std::string method = makespan_methods()[0];
  std::optional<double> deadline = {};
  bool cycle = false;  ///< Also give the time for each round, if the graph is repeated for ever.
  SampleOptions sampling = {};
};

struct Makespan {
  struct TaskFigures {
    double finish = undefined;  ///< Its mean and deviation, over the first few hundred samples.
    double deviation = undefined;
    double criticality = undefined;  ///< The share of samples whose longest path has it.
  };

  std::string scheduler;
  bool is_dynamic = false;
  std::size_t tasks = 0;
  std::size_t processors = 0;  ///< Zero for as many as needed.
  double work = 0;
  double critical_path = 0;  ///< On mean durations, with free transfers.
  double planned = 0;        ///< The schedule's length on mean durations.
  /// Its results are `mean`, `sd`, `p50`, `p95` and `p99`, and where they apply `on_time`, `success`, `cycle_time` and
  /// `difference`.
  Solution solution = {};
  std::vector<Result> robustness = {};
  std::vector<TaskExecution> plan = {};  ///< On mean durations, in the schedule's order.
  std::vector<TaskExecution> run = {};   ///< The first sample, or else the plan.
  std::vector<TaskFigures> by_task = {};
  std::vector<std::pair<double, double>> cdf = {};  ///< Points of the distribution function.

  const Result& operator[](std::string_view name) const { return solution[name]; }
};

/// The name of a scheduler, or with a schedule any name for that.
struct Contender {
  std::string name = scheduler_names()[0];
  std::optional<Schedule> schedule = {};
};

/// These throw `InputError` and `LimitError`.
Makespan makespan(const Workflow& workflow, const MakespanOptions& options = {}, const Contender& contender = {});

/// Of the results that these options give, but for `difference`.
std::vector<std::string> result_names(const MakespanOptions& options);

/// On the same random durations. Each after the first gets the mean `difference` from it.
std::vector<Makespan> compare(const Workflow& workflow, const MakespanOptions& options,
                              std::span<const Contender> contenders);

enum class Tradeoff : std::uint8_t { robustness, reliability };

/// Throws `InputError` if there is none of this name.
Tradeoff tradeoff_named(std::string_view name);

/// Schedules of which none beats another on both the mean and its deviation, or its chance of success. The quickest is
/// first.
std::vector<Makespan> pareto_front(const Workflow& workflow, const MakespanOptions& options, Tradeoff tradeoff);

/// A table with the columns `task` and `processor`, from 1, in order of `start` if it has that and else as written.
Schedule parse_schedule(Source source, const Workflow& workflow);

/// A table of the plan and each task's figures, which `parse_schedule` reads.
std::string schedule_table(const Makespan& found, const Workflow& workflow);

/// The run, in the Paje format.
std::string paje_trace(const Makespan& found, const Workflow& workflow);

}  // namespace peps
