// Estimates for models too large to solve. Each result's `error` is the half-width of a 95% interval, and one seed
// gives the same numbers for any number of threads.
#pragma once

#include "peps/results/solution.hpp"
#include "sim/statistics/sampling.hpp"

namespace peps {

/// The long-run means, from exact stationary samples (coupling from the past). Throws `InputError` if the model is at
/// fault or asks for anything else, and `LimitError` if a sample cannot be finished.
Solution sample(const Network& network, const SampleOptions& options = {});

/// The results from trajectories, in the long run.
Solution simulate(const Network& network, const SampleOptions& options = {});

/// The results at each of these times, or numbers of slots, from the same trajectories.
std::vector<Solution> simulate_at(const Network& network, std::span<const double> times,
                                  const SampleOptions& options = {});

/// The first trajectory of the seed, up to a time.
Draws trajectory(const Network& network, double until, const SampleOptions& options = {});

}  // namespace peps
