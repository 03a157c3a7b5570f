// Schedulers that decide as they run, on a cluster or a grid.
#pragma once

#include <array>

#include "input/parameters.hpp"
#include "peps/results/solution.hpp"
#include "sim/statistics/sampling.hpp"
#include "sim/traces/task_execution.hpp"

namespace peps {

struct Forecast {
  std::string policy;
  /// Its results are `makespan` and `sd`, or for a stream of jobs `response`; then `p50`, `p95` and `p99` of that; and
  /// then the policy's own.
  Solution solution = {};
  std::vector<std::string> plan = {};               ///< What the policy decided beforehand, in words.
  std::vector<std::pair<double, double>> cdf = {};  ///< Points of the distribution function.
  /// With `SampleOptions::keep`: the first run. An execution's `task` is its job, counted from 0 and best-effort ones
  /// last.
  std::vector<TaskExecution> run = {};

  const Result& operator[](std::string_view name) const { return solution[name]; }
};

/// Of a scenario in TOML, whose keys the parameters replace. Each sample is one whole run. Throws `InputError`, and
/// `LimitError` or `Unstable`.
Forecast forecast(const Source& scenario, const Parameters& parameters = {}, const SampleOptions& options = {});

/// Of the results that `forecast` would give. It throws as that does, but runs nothing.
std::vector<std::string> result_names(const Source& scenario, const Parameters& parameters,
                                      const SampleOptions& options);

/// The keys that its policy takes, as parameters name them.
std::vector<std::string> scenario_keys(const Source& scenario, const Parameters& parameters,
                                       const SampleOptions& options);

/// The keys whose values are files. A policy that reads another must add it.
constexpr std::array<std::string_view, 2> scenario_file_keys{"workflow", "trace"};

/// The files that it reads.
std::vector<std::string> scenario_files(const Source& scenario);

/// Only the `run` that it would keep.
Forecast first_run(const Source& scenario, const Parameters& parameters = {}, const SampleOptions& options = {});

/// The run, in the Paje format.
std::string paje_trace(const Forecast& found);

}  // namespace peps
