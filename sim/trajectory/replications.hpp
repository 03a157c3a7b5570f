// Trajectories of one length, and the estimates that they give. A long-run result is taken from the last three quarters
// of each, and its drift is how much the eighth before that differs.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>

#include "sim/statistics/pulse.hpp"
#include "sim/statistics/tally.hpp"
#include "sim/trajectory/observer.hpp"

namespace peps {

class Replications {
 public:
  /// Where a time is infinite, that is the long run. Its arguments must outlive it.
  Replications(Network network, std::span<const double> times, const SampleOptions& options);

  [[nodiscard]] const SimulationPlan& plan() const { return plan_; }
  [[nodiscard]] bool needs_long_run(const Measure& measure) const;

  /// Forgets the trajectories so far. The next are this long, if any result needs the long run.
  void restart(double horizon);
  void extend(std::uint64_t total);

  /// Since the restart.
  [[nodiscard]] double steps() const { return static_cast<double>(steps_); }
  /// Whether every drift is within its noise, or negligible beside the precision.
  [[nodiscard]] bool has_settled(double precision) const;
  /// Whether each mean or percentile of sojourns or passages has enough values to have an interval.
  [[nodiscard]] bool has_enough() const { return has_enough_; }
  /// Whether percentiles are taken from only a share of the sojourns.
  [[nodiscard]] bool is_thinned() const { return survey_.kept_share < 1; }
  [[nodiscard]] std::vector<Solution> solutions() const;

  /// How long the first trajectory was followed for.
  double first_length();

 private:
  Interval add_checkpoints(std::size_t probe, double time, std::size_t column);
  void add_drift(std::size_t probe, std::size_t column);
  void integrate(std::size_t probe, std::size_t column, double from, double until, double scale);
  [[nodiscard]] double sojourns_seen() const;
  void thin(double expected);
  void run_trajectories(std::uint64_t total);
  void pool();

  const SampleOptions& options_;
  std::span<const double> times_;
  std::vector<int> used_;
  Survey survey_;
  SimulationPlan plan_;
  const Network& network_ = plan_.network;
  Pulse pulse_{options_.resources, "simulating"};
  double horizon_ = 0;
  double sojourns_each_ = 0;           // That a trajectory is expected to give to percentiles.
  std::vector<Interval> ranges_;       // By column: each probe at each time, and then the drifts.
  std::vector<std::size_t> drifting_;  // The probe of each drift.
  std::optional<Tally> tally_;
  std::map<std::size_t, std::vector<Observations>> pools_;  // By probe, then by trajectory.
  std::vector<double> rows_;                                // Kept if anything is pooled.
  bool has_enough_ = true;
  std::atomic<std::uint64_t> steps_ = 0;
};

}  // namespace peps
