// Reads measures off a trajectory, as one row of numbers.
#pragma once

#include "walker.hpp"

namespace peps {

/// A time at which a measure's running value, scaled, is added to a column.
struct Checkpoint {
  double time;
  std::size_t probe;
  std::size_t column;
  double scale = 1;
  bool integrates = false;  ///< Takes the integral so far, and not the value or whether the goal was reached.
};

class Observer {
 public:
  /// The expressions that a plan must watch for these measures, the probes.
  static std::vector<Expr> watched_for(std::span<const Measure> probes);

  /// Its arguments must outlive it. The checkpoints are in order of time.
  Observer(const Network& network, std::span<const Measure> probes, std::span<const Checkpoint> checkpoints)
      : network_(network), probes_(probes), checkpoints_(checkpoints), gauges_(probes.size()) {}

  /// The walker has just begun, and the row holds zeros. Throws `LimitError` if a run to a goal goes on too long.
  void observe(Walker& walker, std::span<double> row);

 private:
  struct Gauge {
    double value = 0;
    double integral = 0;
    double since = 0;
    bool is_stopped = false;
    bool has_reached = false;
  };

  void read(const Walker& walker, std::size_t probe, double time);

  const Network& network_;
  std::span<const Measure> probes_;
  std::span<const Checkpoint> checkpoints_;
  std::vector<Gauge> gauges_;
};

}  // namespace peps
