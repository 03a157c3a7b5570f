#include "sim/trajectory/observer.hpp"

#include <fmt/format.h>

#include <utility>

#include "peps/base/intern.hpp"
#include "peps/model/fault.hpp"

namespace peps {
namespace {

constexpr std::size_t watched_per_probe = 3;

}  // namespace

std::vector<Expr> Survey::watched() const {
  std::vector<Expr> watched;
  for (const Measure& probe : probes) watched.insert(watched.end(), {probe.function, probe.goal, probe.during});
  return watched;
}

Observer::Observer(const Network& network, const Survey& survey)
    : network_(network), survey_(survey), gauges_(survey.probes.size()) {
  for (std::size_t probe = 0; probe < gauges_.size(); ++probe) {
    if (survey.probes[probe].counted != 0) counters_.push_back(probe);
  }
  // If the state says how many are between two events, they are fewer than the states, and seldom many for each.
  double states = 1;
  for (const Automaton& automaton : network.automata) {
    states *= automaton.size;
    most_waiting_ += 16.0 * automaton.size;
  }
  most_waiting_ = std::min(most_waiting_, states);
}

void Observer::read(const TrajectorySimulator& simulator, std::size_t probe, double time) {
  Gauge& gauge = gauges_[probe];
  if (gauge.is_stopped) return;
  const Measure& measure = survey_.probes[probe];
  gauge.integral += gauge.value * (time - gauge.since);
  gauge.since = time;
  gauge.value = simulator[watched_per_probe * probe];
  gauge.has_reached =
      simulator[watched_per_probe * probe + 1] != 0 && (measure.kind != Measure::Kind::reach || time >= measure.from);
  gauge.is_stopped = gauge.has_reached || simulator[watched_per_probe * probe + 2] == 0;
  if (!gauge.is_stopped && !std::isfinite(gauge.value))
    refuse_value(network_, measure.place, gauge.value, simulator.state());
}

void Observer::count(const TrajectorySimulator& simulator, std::size_t probe) {
  const Measure& measure = survey_.probes[probe];
  const Event& event = network_.events[simulator.event()];
  if (measure.kind != Measure::Kind::sojourn) {
    gauges_[probe].integral += (event.tags & measure.counted) != 0 && event.delay && !gauges_[probe].is_stopped ? 1 : 0;
    return;
  }
  if ((event.tags & (measure.counted | measure.leaving)) == 0) return;
  auto& [arrivals, sojourns] = queues_[probe];
  if ((event.tags & measure.counted) != 0) arrivals.push_back(simulator.time());
  if (static_cast<double>(arrivals.size()) > most_waiting_)
    throw LimitError(measure.place,
                     "the first event keeps firing more often than the second, so their firings cannot be matched",
                     "name every way of leaving, as in sojourn(arrive, finish + abandon)");
  if ((event.tags & measure.leaving) == 0) return;
  if (arrivals.empty()) {
    throw InputError(
        measure.place,
        fmt::format("'{}' has fired more often than the first event, so their firings cannot be matched", event.name),
        "start with nothing between them, and name the event that comes first");
  }
  const double sojourn = simulator.time() - arrivals.front();
  arrivals.pop_front();
  ++sojourns.count;
  sojourns.total += sojourn;
  if (measure.level > 0 && Hasher().add(simulator.time()).value() < survey_.kept_share * 0x1p32)
    sojourns.kept.push_back(sojourn);
}

void Observer::advance(TrajectorySimulator& simulator, const Checkpoint& checkpoint) {
  constexpr std::uint64_t most_steps_to_a_goal = 100'000'000;
  const std::uint64_t last_step = checkpoint.time < infinity ? UINT64_MAX : simulator.steps() + most_steps_to_a_goal;
  while (!gauges_[checkpoint.probe].is_stopped && simulator.step(checkpoint.time)) {
    for (const std::size_t probe : counters_) count(simulator, probe);
    for (const std::uint32_t watched : simulator.changed())
      read(simulator, watched / watched_per_probe, simulator.time());
    if (simulator.steps() < last_step) continue;
    throw LimitError(
        survey_.probes[checkpoint.probe].place,
        fmt::format("a trajectory has not reached this goal in {} events, and leaving it out would bias the rest",
                    format_count(most_steps_to_a_goal)),
        "the goal may be rare or out of reach; use 'solve', or ask for reach(goal) by some time in place of this");
  }
  if (checkpoint.time < infinity) read(simulator, checkpoint.probe, checkpoint.time);
}

void Observer::observe(TrajectorySimulator& simulator, std::span<double> row,
                       const std::function<Observations&(std::size_t)>& pool) {
  using Takes = Checkpoint::Takes;
  queues_.clear();
  for (std::size_t probe = 0; probe < gauges_.size(); ++probe) {
    gauges_[probe] = {};
    read(simulator, probe, 0);
  }
  for (const Checkpoint& checkpoint : survey_.checkpoints) {
    advance(simulator, checkpoint);
    const auto [time, probe, column, scale, takes] = checkpoint;
    const Gauge& gauge = gauges_[probe];
    const double integral = gauge.is_stopped || time < infinity ? gauge.integral : infinity;
    if (takes == Takes::value) {
      row[column] +=
          scale *
          (survey_.probes[probe].kind == Measure::Kind::reach ? static_cast<double>(gauge.has_reached) : gauge.value);
    } else if (takes == Takes::integral) {
      row[column] += scale * integral;
    } else if (takes == Takes::passage) {
      pool(probe) = {1, integral, {integral}};
    } else {
      Observations sojourns = std::exchange(queues_[probe].sojourns, {});
      row[column] += scale * sojourns.total / std::max(sojourns.count, 1.0);
      if (takes == Takes::pool) pool(probe) = std::move(sojourns);
    }
  }
}

}  // namespace peps
