// Results from independent trajectories. A long-run mean is each one's time average after a warm-up, and the
// trajectories are made longer until the end of the warm-up no longer differs from what follows it.
#include <fmt/format.h>

#include <utility>

#include "peps/base/stopwatch.hpp"
#include "peps/lumping/lumping.hpp"
#include "peps/results/truncation.hpp"
#include "peps/rewrite/phases.hpp"
#include "sim/sample.hpp"
#include "sim/statistics/pulse.hpp"
#include "sim/trajectory/replications.hpp"

namespace peps {
namespace {

// The start of a lumped network is not uniform over its states, so it is used only if there is one. Delays
// that are running tell replicas apart.
Network lumped_for_simulation(const Network& network, const SampleOptions& options) {
  Lumping lumping = options.lumping && !has_delays(network) ? lump(network, options.resources) : Lumping();
  if (lumping.network && Start(*lumping.network, options.resources).is_single()) return std::move(*lumping.network);
  return network;
}

Draws record(const SimulationPlan& plan, double until, const SampleOptions& options) {
  const Pulse pulse(options.resources, "simulating");
  const Network& network = plan.network;
  Draws draws{network.automata};
  for (const Event& event : network.events) draws.event_names.push_back(event.name);
  TrajectorySimulator simulator(plan, options.seed, pulse);
  simulator.begin(0);
  do {
    draws.states.insert(draws.states.end(), simulator.state().begin(), simulator.state().end());
    draws.times.push_back(simulator.time());
    draws.events.push_back(simulator.event());
    options.resources.require(3.0 * static_cast<double>((draws.states.size() + 3 * draws.times.size()) * sizeof(int)),
                              "keeping the trajectory");
  } while (simulator.step(until));
  return draws;
}

// Long enough for every automaton to have moved many times.
double first_horizon(const SimulationPlan& plan, const SampleOptions& options) {
  const Pulse pulse(options.resources, "simulating");
  TrajectorySimulator simulator(plan, options.seed, pulse);
  simulator.begin(UINT64_MAX);
  std::uint64_t steps = 1000 + 20 * plan.network.automata.size();
  for (const ReplicaGroup& group : plan.network.groups) steps += 20ULL * group.replicas;
  while (simulator.steps() < steps && simulator.step(infinity)) {
  }
  return simulator.time() > 0 ? std::ldexp(plan.network.discrete ? 16 : 1, std::ilogb(simulator.time()) + 1) : 16;
}

// Decides how many trajectories to run, and for how long.
class Simulation {
 public:
  Simulation(Network network, std::span<const double> times, const SampleOptions& options)
      : options_(options), replications_(std::move(network), times, options) {
    const std::vector<int> used = network_.measures_of(network_.queries);
    const auto long_runs =
        std::ranges::count_if(used, [&](int i) { return replications_.needs_long_run(network_.measures[i]); });
    total_ = options.samples.value_or(long_runs == std::ssize(used)        ? 64
                                      : long_runs > 0 || options.precision ? 1000
                                                                           : SampleOptions::usual_samples);
    if (long_runs > 0) horizon_ = first_horizon(replications_.plan(), options);
  }

  std::vector<Solution> run() && {
    replications_.restart(horizon_);
    for (double before = infinity;;) {
      replications_.extend(total_);
      const bool is_settled = replications_.has_settled(precision_) && (replications_.has_enough() || horizon_ == 0);
      const bool may_go_on =
          replications_.steps() < (options_.precision || !is_settled ? 10 : 1) * usual_steps && horizon_ < 1e290;
      if (!is_settled && !may_go_on && replications_.has_enough()) {
        throw LimitError(
            fmt::format("the results are still drifting at time {:.3g}, so there is no long run to report", horizon_),
            "ask for given times with --time, or use 'solve' or 'sample'");
      }
      std::vector<Solution> solutions = is_settled || !may_go_on ? replications_.solutions() : std::vector<Solution>();
      for (Solution& solution : solutions) check_truncation(network_, solution, usual_tolerance);
      const double excess = excess_in(solutions, false);
      const double long_run_excess = excess_in(solutions, true);
      if (is_settled && options_.precision && excess > 1) require_progress(excess);
      // Longer trajectories do not help where each ends in a closed class of its own.
      if (may_go_on && (!is_settled || (long_run_excess > 1 && long_run_excess < 0.8 * before))) {
        before = is_settled ? long_run_excess : infinity;
        earlier_steps_ += replications_.steps();
        replications_.restart(horizon_ *= is_settled && long_run_excess < 1.3 ? 2 : 4);
      } else if (options_.precision ? excess > 1
                                    : long_run_excess > 1 && may_go_on && !options_.samples && total_ < 1'000'000) {
        total_ = SampleOptions::grow(total_, options_.precision ? excess : std::min(long_run_excess, 2.0));
      } else {
        return finish(std::move(solutions), long_run_excess > 1);
      }
    }
  }

 private:
  static constexpr double usual_steps = 5e7;

  [[nodiscard]] double excess_in(std::span<const Solution> solutions, bool only_long_run) const {
    double worst = 0;
    for (std::size_t i = 0; i < network_.queries.size(); ++i) {
      const Query& query = network_.queries[i];
      const auto is_long_run = [&](int measure) { return replications_.needs_long_run(network_.measures[measure]); };
      if (!query.open_range.empty() ||
          (only_long_run && !std::ranges::all_of(network_.measures_of({&query, 1}), is_long_run)))
        continue;
      for (const Solution& solution : solutions)
        worst = std::max(worst, excess_of({&solution.results[i], 1}, precision_));
    }
    return worst;
  }

  // More trajectories do not narrow a percentile once as many of its values are kept as there is room for.
  void require_progress(double excess) {
    if (!replications_.is_thinned() || excess < 0.9 * std::exchange(thinned_excess_, excess)) return;
    throw LimitError(fmt::format("that precision needs more sojourns for a percentile than fit in {} of memory",
                                 format_bytes(options_.resources.memory)));
  }

  std::vector<Solution> finish(std::vector<Solution> solutions, bool is_wide) {
    for (Solution& solution : solutions) {
      solution.sampling = {.samples = total_, .seed = options_.seed, .events = earlier_steps_ + replications_.steps()};
      if (horizon_ > 0) solution.sampling->horizon = horizon_;
      if (is_wide)
        solution.warnings.push_back(
            diagnostic({}, "warning", "some long-run intervals are wider than 1%", "--precision goes on for longer"));
    }
    if (options_.keep)
      solutions.back().sampling.value().draws = record(replications_.plan(), replications_.first_length(), options_);
    return solutions;
  }

  const SampleOptions& options_;
  double precision_ = options_.precision.value_or(0.01);
  Replications replications_;
  const Network& network_ = replications_.plan().network;
  std::uint64_t total_ = 0;
  double horizon_ = 0;
  double earlier_steps_ = 0;
  double thinned_excess_ = infinity;
};

std::vector<Solution> run(const Network& network, std::span<const double> times, const SampleOptions& options) {
  options.validate();
  std::vector<Solution> solutions;
  double seconds = 0;
  options.resources.run([&] {
    const Stopwatch stopwatch(seconds);
    solutions = Simulation(lumped_for_simulation(network, options), times, options).run();
  });
  for (Solution& solution : solutions) solution.statistics.seconds = seconds;
  return solutions;
}

}  // namespace

Solution simulate(const Network& network, const SampleOptions& options) {
  network.require_long_run();
  return std::move(run(network, std::array{infinity}, options)[0]);
}

std::vector<Solution> simulate_at(const Network& network, std::span<const double> times, const SampleOptions& options) {
  network.require_times(times);
  return times.empty() ? std::vector<Solution>() : run(network, times, options);
}

Draws trajectory(const Network& network, double until, const SampleOptions& options) {
  network.require_times({&until, 1});
  return record(SimulationPlan(lumped_for_simulation(network, options), {}, options.resources), until, options);
}

}  // namespace peps
