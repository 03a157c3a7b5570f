// Reads measures off a trajectory, as one row of numbers.
#pragma once

#include <cstdint>
#include <deque>

#include "sim/statistics/pooling.hpp"
#include "sim/trajectory/simulator.hpp"

namespace peps {

/// A time at which something of a measure, scaled, is added to a column.
struct Checkpoint {
  enum class Takes : std::uint8_t {
    value,     ///< Or whether the goal was reached.
    integral,  ///< So far.
    sojourn,   ///< The mean of those that ended since the last such checkpoint.
    pool,      ///< The same, and they are also the measure's observations.
    passage,   ///< The time to the goal, as its one observation.
  };

  double time;
  std::size_t probe;
  std::size_t column;
  double scale = 1;
  Takes takes = Takes::value;
};

/// What is read off every trajectory.
struct Survey {
  std::vector<Measure> probes;
  std::vector<Checkpoint> checkpoints = {};  ///< In order of time.
  double kept_share = 1;                     ///< Of the sojourns, for a percentile.

  /// The expressions that a plan must watch.
  [[nodiscard]] std::vector<Expr> watched() const;
};

class Observer {
 public:
  /// Its arguments must outlive it.
  Observer(const Network& network, const Survey& survey);

  /// The simulator has just begun, and the row holds zeros. `pool(probe)` is where that probe's observations go. Throws
  /// `LimitError` if a run to a goal goes on too long.
  void observe(TrajectorySimulator& simulator, std::span<double> row,
               const std::function<Observations&(std::size_t)>& pool);

 private:
  struct Gauge {
    double value = 0;
    double integral = 0;
    double since = 0;
    bool is_stopped = false;
    bool has_reached = false;
  };
  struct Queue {
    std::deque<double> arrivals;
    Observations sojourns;
  };

  void advance(TrajectorySimulator& simulator, const Checkpoint& checkpoint);
  void read(const TrajectorySimulator& simulator, std::size_t probe, double time);
  void count(const TrajectorySimulator& simulator, std::size_t probe);

  const Network& network_;
  const Survey& survey_;
  double most_waiting_ = 1e5;
  std::vector<Gauge> gauges_;
  std::vector<std::size_t> counters_;  // The probes that count firings.
  std::unordered_map<std::size_t, Queue> queues_;
};

}  // namespace peps
