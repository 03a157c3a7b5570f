// Results from independent trajectories. A long-run mean is each one's time average after a warm-up, and the
// trajectories are made longer until the end of the warm-up no longer differs from what follows it.
#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>

#include <atomic>

#include "../peps/lumping.hpp"
#include "../solvers/stopwatch.hpp"
#include "observer.hpp"
#include "sample.hpp"
#include "tally.hpp"

namespace peps {
namespace {

// The start of a lumped network is not uniform over its states, so it is used only if there is one.
Network lumped_for_walking(const Network& network, const SampleOptions& options) {
  Lumping lumping = options.lumping ? lump(network, options.resources) : Lumping();
  if (lumping.network && Start(*lumping.network, options.resources).is_single()) return std::move(*lumping.network);
  return network;
}

std::vector<Measure> probes_of(const Network& network, std::span<const int> used) {
  std::vector<Measure> probes;
  for (const int index : used) probes.push_back(network.measures[index]);
  return probes;
}

Draws record(const WalkPlan& plan, double until, const SampleOptions& options, const Pulse& pulse) {
  const Network& network = plan.network;
  Draws draws{network.automata};
  for (const Event& event : network.events) draws.event_names.push_back(event.name);
  Walker walker(plan, options.seed, pulse);
  walker.begin(0);
  do {
    draws.states.insert(draws.states.end(), walker.state().begin(), walker.state().end());
    draws.times.push_back(walker.time());
    draws.events.push_back(walker.event());
    options.resources.require(3.0 * static_cast<double>((draws.states.size() + 3 * draws.times.size()) * sizeof(int)),
                              "keeping the trajectory");
  } while (walker.step(until));
  return draws;
}

class Simulation {
 public:
  Simulation(Network network, std::span<const double> times, const SampleOptions& options)
      : options_(options),
        times_(times),
        used_(network.measures_of(network.queries)),
        probes_(probes_of(network, used_)),
        plan_(std::move(network), Observer::watched_for(probes_), options.resources) {}

  std::vector<Solution> run() && {
    const auto long_runs = static_cast<std::size_t>(
        std::ranges::count_if(probes_, [&](const Measure& probe) { return is_long_run(probe, times_[0]); }));
    std::uint64_t total =
        options_.samples.value_or(long_runs == probes_.size()           ? 64
                                  : long_runs > 0 || options_.precision ? 1000
                                                                        : SampleOptions::usual_samples);
    if (long_runs > 0) horizon_ = first_horizon();
    Tally tally = lay_out();
    for (double before = infinity;;) {
      extend(tally, total);
      const std::vector<Solution> solutions = solutions_of(tally);
      const double precision = options_.precision.value_or(usual_precision);
      double excess = 0;
      double long_run_excess = 0;
      for (const Solution& solution : solutions) {
        excess = std::max(excess, excess_of(solution.results, precision));
        for (std::size_t i = 0; i < solution.results.size() && long_runs > 0; ++i) {
          if (is_long_run(network_.queries[i]))
            long_run_excess = std::max(long_run_excess, excess_of({&solution.results[i], 1}, precision));
        }
      }
      const bool is_settled = has_settled(tally, precision);
      const bool may_go_on =
          static_cast<double>(steps_) < (options_.precision || !is_settled ? 10 * usual_steps : usual_steps) &&
          horizon_ < 1e290;
      if (!is_settled && !may_go_on) {
        throw LimitError(
            fmt::format("the results are still drifting at time {:.3g}, so there is no long run to report", horizon_),
            "ask for given times with --time, or use 'solve' or 'sample'");
      }
      // Longer trajectories do not help where each ends in a closed class of its own.
      if (!is_settled || (long_run_excess > 1 && may_go_on && long_run_excess < 0.8 * before)) {
        before = is_settled ? long_run_excess : infinity;
        horizon_ *= is_settled && long_run_excess < 1.3 ? 2 : 4;
        tally = lay_out();
      } else if (options_.precision ? excess > 1
                                    : long_run_excess > 1 && may_go_on && !options_.samples && total < 1'000'000) {
        total = SampleOptions::grow(total, options_.precision ? excess : std::min(long_run_excess, 2.0));
      } else {
        return finish(solutions, tally, long_run_excess > 1);
      }
    }
  }

 private:
  static constexpr double usual_precision = 0.01;
  static constexpr double usual_steps = 5e7;

  static bool is_long_run(const Measure& measure, double time) {
    return measure.kind == Measure::Kind::mean && measure.until.value_or(time) == infinity;
  }

  [[nodiscard]] bool is_long_run(const Query& query) const {
    return std::ranges::all_of(network_.measures_of({&query, 1}),
                               [&](int i) { return is_long_run(network_.measures[i], times_[0]); });
  }

  // Long enough for every automaton to have moved many times.
  double first_horizon() {
    Walker walker(plan_, options_.seed, pulse_);
    walker.begin(UINT64_MAX);
    std::uint64_t steps = 1000 + 20 * network_.automata.size();
    for (const ReplicaGroup& group : network_.groups) steps += 20ULL * group.replicas;
    while (walker.steps() < steps && walker.step(infinity)) {
    }
    return walker.time() > 0 ? std::ldexp(network_.discrete ? 16 : 1, std::ilogb(walker.time()) + 1) : 16;
  }

  // The columns are each probe at each time, and then the drift of each long-run mean.
  Tally lay_out() {
    checkpoints_.clear();
    steps_ = 0;
    std::vector<Interval> ranges;
    const auto integrate = [&](std::size_t probe, double from, double until, double scale) {
      if (from > 0) checkpoints_.push_back({std::min(from, until), probe, ranges.size(), -scale, true});
      checkpoints_.push_back({until, probe, ranges.size(), scale, true});
    };
    for (const double time : times_) {
      for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
        const Measure& measure = probes_[probe];
        const double until = measure.until.value_or(time);
        Interval range = network_.expressions[measure.function].range;
        if (is_long_run(measure, time)) {
          integrate(probe, horizon_ / 4, horizon_, 4 / (3 * horizon_));
        } else if (measure.kind == Measure::Kind::accumulated) {
          integrate(probe, measure.from, until, 1);
          const double length = std::max(0.0, until - measure.from);
          range = apply(Op::multiply, range, Interval{measure.goal == Expr::zero ? length : 0, length});
        } else {
          if (measure.from > 0) checkpoints_.push_back({measure.from, probe, ranges.size(), 0});
          checkpoints_.push_back({until, probe, ranges.size()});
          if (measure.kind == Measure::Kind::reach) range = {0, until < measure.from ? 0.0 : 1.0};
        }
        ranges.push_back(range);
      }
    }
    drifts_.clear();
    for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
      if (!is_long_run(probes_[probe], times_[0])) continue;
      integrate(probe, horizon_ / 8, horizon_ / 4, 8 / horizon_);
      integrate(probe, horizon_ / 4, horizon_, -4 / (3 * horizon_));
      drifts_.emplace_back(probe, ranges.size());
      ranges.push_back({0, 0});
    }
    std::ranges::stable_sort(checkpoints_, {}, &Checkpoint::time);
    return Tally(ranges);
  }

  void extend(Tally& tally, std::uint64_t total) {
    tbb::enumerable_thread_specific<Walker> walkers(std::cref(plan_), options_.seed, std::cref(pulse_));
    tally.extend(total, std::clamp<std::uint64_t>(total / 1024, 1, 256), pulse_,
                 [&](std::uint64_t first, std::uint64_t last, std::span<double> rows) {
                   Walker& walker = walkers.local();
                   Observer observer(network_, probes_, checkpoints_);
                   const std::size_t width = rows.size() / (last - first);
                   std::uint64_t steps = 0;
                   for (std::uint64_t sample = first; sample < last; ++sample) {
                     walker.begin(sample);
                     observer.observe(walker, rows.subspan((sample - first) * width, width));
                     steps += walker.steps();
                   }
                   steps_ += steps;
                   all_steps_ += steps;
                 });
  }

  [[nodiscard]] bool has_settled(const Tally& tally, double precision) const {
    const double leniency =
        1.5 + 0.1 * std::log2(static_cast<double>(drifts_.size()) + 1);  // Many tests fail one by chance.
    return std::ranges::all_of(drifts_, [&](const auto& columns) {
      const Result drift = tally.estimate(columns.second);
      return std::abs(drift.value) <=
             std::max(leniency * drift.error, 1e-3 * precision * std::abs(tally.estimate(columns.first).value));
    });
  }

  [[nodiscard]] std::vector<Solution> solutions_of(const Tally& tally) const {
    std::vector<Solution> solutions;
    std::vector<std::size_t> column_of(network_.measures.size());
    for (std::size_t column = 0; const double time : times_) {
      for (const int measure : used_) column_of[measure] = column++;
      solutions.push_back({.time = time < infinity ? std::optional(time) : std::nullopt,
                           .is_long_run = network_.is_long_run(time),
                           .states = undefined,
                           .solved_states = undefined,
                           .closed_classes = undefined,
                           .results = tally.estimate(network_, column_of),
                           .warnings = network_.warnings});
    }
    return solutions;
  }

  std::vector<Solution> finish(std::vector<Solution> solutions, const Tally& tally, bool is_wide) {
    for (Solution& solution : solutions) {
      solution.effort.used("trajectories");
      solution.sampling = {.samples = tally.count(), .seed = options_.seed, .events = static_cast<double>(all_steps_)};
      if (horizon_ > 0) solution.sampling->horizon = horizon_;
      if (is_wide)
        solution.warnings.push_back(
            diagnostic({}, "warning", "some long-run intervals are wider than 1%", "--precision goes on for longer"));
    }
    if (options_.keep) {
      double until = 0;
      for (const Checkpoint& checkpoint : checkpoints_)
        until = std::max(until, checkpoint.time < infinity ? checkpoint.time : 0);
      Walker walker(plan_, options_.seed, pulse_);
      walker.begin(0);
      std::vector<double> row(times_.size() * probes_.size() + drifts_.size());
      Observer(network_, probes_, checkpoints_).observe(walker, row);
      solutions.back().sampling.value().draws = record(plan_, std::max(until, walker.time()), options_, pulse_);
    }
    return solutions;
  }

  const SampleOptions& options_;
  std::span<const double> times_;
  std::vector<int> used_;
  std::vector<Measure> probes_;
  WalkPlan plan_;
  const Network& network_ = plan_.network;
  Pulse pulse_{options_.resources, "simulating"};
  double horizon_ = 0;
  std::vector<Checkpoint> checkpoints_;
  std::vector<std::pair<std::size_t, std::size_t>> drifts_;  // The columns of a long-run mean and of its drift.
  std::atomic<std::uint64_t> steps_ = 0;                     // At this horizon.
  std::atomic<std::uint64_t> all_steps_ = 0;
};

std::vector<Solution> run(const Network& network, std::span<const double> times, const SampleOptions& options) {
  options.validate();
  std::vector<Solution> solutions;
  double seconds = 0;
  options.resources.run([&] {
    const Stopwatch stopwatch(seconds);
    solutions = Simulation(lumped_for_walking(network, options), times, options).run();
  });
  for (Solution& solution : solutions) solution.effort.seconds = seconds;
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
  return record(WalkPlan(lumped_for_walking(network, options), {}, options.resources), until, options,
                Pulse(options.resources, "simulating"));
}

}  // namespace peps
