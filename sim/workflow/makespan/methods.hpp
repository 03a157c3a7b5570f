// The ways to find the law of a makespan. Each adds its results, its distribution function and what else it knows.
#pragma once

#include <cstdint>

#include "sim/statistics/values.hpp"
#include "sim/workflow/makespan/runner.hpp"

namespace peps {

/// A makespan is near its mean if it is within this factor.
constexpr double nearness = 1.1;

/// Returns the makespan of each sample.
std::vector<double> monte_carlo(const SchedulingProblem& problem, const DrawPlan& plan, const MakeRunner& make_runner,
                                bool is_fixed, Makespan& found);

/// Whichever of those below the options name.
void analyse(const SchedulingProblem& problem, const ActivityNetwork& activity_network, Makespan& found);

/// Kulkarni and Adlakha's chain, for exponential and Erlang durations, with proved bounds.
void solve_exactly(const SchedulingProblem& problem, const ActivityNetwork& activity_network, Makespan& found);

/// What is known of two finish times that are taken as normal.
enum class Correlation : std::uint8_t {
  none,             ///< Sculli.
  common_ancestor,  ///< CorLCA, of Canon and Jeannot.
  all,              ///< Their Cordyn.
};
void approximate(const SchedulingProblem& problem, const ActivityNetwork& activity_network, Correlation correlation,
                 Makespan& found);

/// A law that is later than the true one at every level, or for the last earlier.
enum class Bound : std::uint8_t { dodin, kleindorfer_upper, kleindorfer_lower };
void bound(const SchedulingProblem& problem, const ActivityNetwork& activity_network, Bound kind, Makespan& found);

/// Adds the results of an approximation, from its distribution function, which is linear between its points.
void add_approximation(const SchedulingProblem& problem, const ActivityNetwork& activity_network, double mean,
                       double variance, Makespan& found);

/// The mean time for each round of a graph that is repeated for ever. A round waits for the one before it only where
/// the workflow says so, and on each processor.
Result cycle_time(const SchedulingProblem& problem, const ActivityNetwork& activity_network);

}  // namespace peps
