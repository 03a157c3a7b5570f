#include "observer.hpp"

#include <fmt/core.h>

#include "../peps/fault.hpp"

namespace peps {
namespace {

constexpr std::size_t watched_per_probe = 3;

}  // namespace

std::vector<Expr> Observer::watched_for(std::span<const Measure> probes) {
  std::vector<Expr> watched;
  for (const Measure& probe : probes) watched.insert(watched.end(), {probe.function, probe.goal, probe.during});
  return watched;
}

void Observer::read(const Walker& walker, std::size_t probe, double time) {
  Gauge& gauge = gauges_[probe];
  if (gauge.is_stopped) return;
  const Measure& measure = probes_[probe];
  gauge.integral += gauge.value * (time - gauge.since);
  gauge.since = time;
  gauge.value = walker[watched_per_probe * probe];
  gauge.has_reached =
      walker[watched_per_probe * probe + 1] != 0 && (measure.kind != Measure::Kind::reach || time >= measure.from);
  gauge.is_stopped = gauge.has_reached || walker[watched_per_probe * probe + 2] == 0;
  if (!gauge.is_stopped && !std::isfinite(gauge.value))
    refuse_value(network_, measure.place, gauge.value, walker.state());
}

void Observer::observe(Walker& walker, std::span<double> row) {
  constexpr std::uint64_t most_steps_to_a_goal = 100'000'000;
  for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
    gauges_[probe] = {};
    read(walker, probe, 0);
  }
  for (const Checkpoint& checkpoint : checkpoints_) {
    const Gauge& gauge = gauges_[checkpoint.probe];
    const Measure& measure = probes_[checkpoint.probe];
    const std::uint64_t last_step = checkpoint.time < infinity ? UINT64_MAX : walker.steps() + most_steps_to_a_goal;
    while (!gauge.is_stopped && walker.step(checkpoint.time)) {
      for (const std::uint32_t watched : walker.changed()) read(walker, watched / watched_per_probe, walker.time());
      if (walker.steps() < last_step) continue;
      throw LimitError(
          measure.place,
          fmt::format("a trajectory has not reached this goal in {} events, and leaving it out would bias the rest",
                      format_count(most_steps_to_a_goal)),
          "the goal may be rare or out of reach; bound the time, or use 'solve'");
    }
    if (checkpoint.time < infinity) read(walker, checkpoint.probe, checkpoint.time);
    const double integral = gauge.is_stopped || checkpoint.time < infinity ? gauge.integral : infinity;
    row[checkpoint.column] +=
        checkpoint.scale * (checkpoint.integrates                  ? integral
                            : measure.kind == Measure::Kind::reach ? static_cast<double>(gauge.has_reached)
                                                                   : gauge.value);
  }
}

}  // namespace peps
