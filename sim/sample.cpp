// Coupling from the past (Propp and Wilson). If all trajectories that start far enough back agree at time 0, then so
// does the stationary one. The answer does not depend on how far back that is, so a sample is a function of its number
// alone.
#include "sim/sample.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "peps/base/stopwatch.hpp"
#include "peps/lumping/lumping.hpp"
#include "peps/model/fault.hpp"
#include "peps/results/fitted_phases.hpp"
#include "peps/results/truncation.hpp"
#include "sim/perfect/lanes.hpp"
#include "sim/perfect/pilot.hpp"
#include "sim/statistics/pulse.hpp"
#include "sim/statistics/tally.hpp"
#include "sim/trajectory/simulator.hpp"

namespace peps {
namespace {

std::vector<Expr> functions_of(const Network& network, std::span<const int> measures) {
  std::vector<Expr> functions;
  for (const int index : measures) {
    const Measure& measure = network.measures[index];
    if (measure.kind != Measure::Kind::mean || measure.until.value_or(infinity) < infinity)
      throw InputError(measure.place, "'sample' gives long-run means, and this is not one", "use 'simulate'");
    functions.push_back(measure.function);
  }
  return functions;
}

class Sampler {
 public:
  Sampler(Network network, const SampleOptions& options)
      : options_(options),
        measures_(network.measures_of(network.queries)),
        functions_(functions_of(network, measures_)),
        maps_(std::move(network), options.seed, options.resources),
        invariants_(network_, maps_.moves(), options.resources) {}

  Solution run() && {
    Solution solution{
        .states = undefined, .solved_states = undefined, .closed_classes = 1, .warnings = network_.warnings};
    if (StateSpace* const space = invariants_.space()) {
      solution.states = space->unlumped_count(space->reachable());
      solution.solved_states = space->size();
      solution.warnings = space->warnings();
    } else {
      look_for_faults();
    }
    course_ = find_course(maps_, invariants_, functions_, options_.keep, pulse_);
    start_.emplace(invariants_, *course_.bounding);
    in_lanes_ = suits_lanes(maps_) && course_.bounding->most_listed == 0 && !course_.bounding->counts_customers &&
                invariants_.laws().empty();
    solution.statistics.used(course_.bounding->name);

    std::vector<Interval> ranges;
    std::vector<std::size_t> column_of(network_.measures.size());
    Mapper mapper(maps_);
    for (const int measure : measures_) {
      column_of[measure] = ranges.size();
      ranges.push_back(mapper.bound(network_.measures[measure].function, invariants_.box()));
    }
    ranges.push_back({0, 0});  // The coupling time.
    Tally tally(ranges);
    for (std::uint64_t total = options_.samples.value_or(options_.precision ? 1000 : SampleOptions::usual_samples);;) {
      extend(tally, total);
      solution.results = tally.estimate(network_, column_of);
      tally.require_values(network_, {&solution, 1});
      check_truncation(network_, solution, usual_tolerance);
      double excess = 0;
      for (std::size_t i = 0; i < solution.results.size() && options_.precision; ++i)
        excess = std::max(excess, network_.queries[i].open_range.empty()
                                      ? excess_of({&solution.results[i], 1}, *options_.precision)
                                      : 0);
      if (excess <= 1) break;
      total = SampleOptions::grow(total, excess);
    }
    solution.sampling = {
        .samples = tally.count(),
        .seed = options_.seed,
        .coupling = Sampling::Coupling{tally.estimate(functions_.size()).value, tally.greatest(functions_.size())}};
    if (options_.keep) solution.sampling->draws = Draws{network_.automata, std::move(states_)};
    return solution;
  }

 private:
  // Bounds pass over a bad rate as if it could not be reached. Without the state space, a trajectory is the check on
  // that.
  void look_for_faults() const {
    constexpr int most_events = 100'000;
    const SimulationPlan plan(network_, {}, options_.resources);
    TrajectorySimulator simulator(plan, options_.seed, pulse_);
    simulator.begin(0);
    for (int event = 0; event < most_events && simulator.step(infinity);) ++event;
  }

  void extend(Tally& tally, std::uint64_t total) {
    if (options_.keep) {
      options_.resources.require(static_cast<double>(total * width_ * sizeof(int)), "keeping the samples");
      states_.resize(total * width_);
    }
    constexpr std::uint64_t steps_in_a_run = 1U << 16U;
    const std::uint64_t run =
        in_lanes_ ? 4 * sample_lanes : std::clamp<std::uint64_t>(steps_in_a_run / course_.horizon, 1, 256);
    tally.extend(total, run, pulse_,
                 [&](std::uint64_t first, std::uint64_t last, std::span<double> rows) { draw(first, last, rows); });
  }

  // No sample is ever dropped: those that are not settled start twice as far back, or the whole job fails.
  void draw(std::uint64_t first, std::uint64_t last, std::span<double> rows) {
    Mapper mapper(maps_);
    std::vector<std::uint64_t> open(last - first);
    std::iota(open.begin(), open.end(), first);
    for (std::uint64_t horizon = course_.horizon; !open.empty(); horizon *= 2) {
      if (horizon > course_.limit) {
        throw LimitError(fmt::format("a sample did not coalesce in {} steps, and leaving it out would bias the rest",
                                     format_count(static_cast<double>(horizon) / 2)),
                         "'simulate' estimates the long run without that");
      }
      const std::vector<std::uint64_t> samples = std::exchange(open, {});
      const auto finish = [&](std::uint64_t sample, std::span<const Range> boxes, std::uint64_t steps) {
        const std::size_t columns = functions_.size() + 1;
        if (!record(sample, boxes, mapper, rows.subspan((sample - first) * columns, columns))) open.push_back(sample);
        rows[(sample - first + 1) * columns - 1] = static_cast<double>(steps);
      };
      for (std::span<const std::uint64_t> left = samples; !left.empty();) {
        if (in_lanes_ && left.size() >= sample_lanes / 4) {
          LaneRun run{left.first(std::min(left.size(), sample_lanes)), invariants_.box(), horizon, period_};
          run_lanes(maps_, run, pulse_);
          for (std::size_t i = 0; i < run.samples.size(); ++i)
            finish(left[i], std::span(run.boxes).subspan(i * width_, width_), run.steps[i]);
          left = left.subspan(run.samples.size());
        } else {
          BoundingSet set = *start_;
          const std::uint64_t steps = run_from(horizon, left[0], set, mapper);
          finish(left[0], set.boxes(), steps);
          left = left.subspan(1);
        }
      }
    }
  }

  // Returns how many steps, in whole periods, the set took to become a single state.
  std::uint64_t run_from(std::uint64_t horizon, std::uint64_t sample, BoundingSet& set, Mapper& mapper) const {
    constexpr std::uint64_t longest_stride = 1024;
    std::uint64_t steps = 0;
    for (std::uint64_t step = horizon, strides = 1; step > 0; ++strides) {
      if (strides % 256 == 0) pulse_.beat();
      const bool is_open = steps == 0 || !set.is_single();
      const std::uint64_t stride = is_open ? period_ : std::min(step, longest_stride);
      mapper.draw(sample, step - stride, step);
      set.advance(mapper);
      step -= stride;
      steps += is_open ? stride : 0;
    }
    return steps;
  }

  bool record(std::uint64_t sample, std::span<const Range> boxes, Mapper& mapper, std::span<double> row) {
    if (options_.keep && !(boxes.size() == width_ && is_point(boxes))) return false;
    if (!settle(boxes, functions_, mapper, width_, row)) return false;
    for (std::size_t i = 0; i < width_ && options_.keep; ++i) states_[sample * width_ + i] = boxes[i].first;
    for (std::size_t i = 0; i < functions_.size(); ++i) {
      if (std::isfinite(row[i])) continue;
      State state;
      for (const Range range : boxes) state.push_back(range.first);
      refuse_value(network_, network_.measures[measures_[i]].place, row[i], state);
    }
    return true;
  }

  const SampleOptions& options_;
  std::vector<int> measures_;
  std::vector<Expr> functions_;
  RandomMaps maps_;
  const Network& network_ = maps_.network();
  StateInvariants invariants_;
  std::size_t width_ = network_.automata.size();
  std::uint64_t period_ = BoundingSet::period(network_);
  Pulse pulse_{options_.resources, "sampling"};
  Course course_{};
  std::optional<BoundingSet> start_;
  bool in_lanes_ = false;
  std::vector<int> states_;
};

Solution sample_chain(const Network& network, const SampleOptions& options) {
  Solution solution;
  double seconds = 0;
  options.resources.run([&] {
    const Stopwatch stopwatch(seconds);
    Lumping lumping = options.lumping ? lump(network, options.resources) : Lumping();
    solution = Sampler(std::move(lumping.network).value_or(network), options).run();
    solution.states = lumping.states.value_or(solution.states);
  });
  solution.statistics.seconds = seconds;
  return solution;
}

}  // namespace

Solution sample(const Network& network, const SampleOptions& options) {
  options.validate();
  return std::move(with_phases(network, {options.phases, options.lumping}, [&](const Network& expanded) {
    return std::vector{sample_chain(expanded, options)};
  })[0]);
}

}  // namespace peps
