// One trajectory at a time, event by event or slot by slot.
#pragma once

#include <cstdint>

#include "sim/random/sum_tree.hpp"
#include "sim/random/variates.hpp"
#include "sim/statistics/pulse.hpp"
#include "sim/statistics/sampling.hpp"
#include "sim/trajectory/clocks.hpp"
#include "sim/trajectory/incremental_evaluator.hpp"
#include "sim/trajectory/simulation_plan.hpp"

namespace peps {

/// One per thread. Its arguments must outlive it.
class TrajectorySimulator {
 public:
  TrajectorySimulator(const SimulationPlan& plan, std::uint64_t seed, const Pulse& pulse);

  void begin(std::uint64_t sample);

  /// Takes the next step, unless it comes after `limit` or the state can never change. Throws `InputError` on reaching
  /// a state with a faulty move.
  bool step(double limit);

  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] const State& state() const { return incremental_.state(); }
  /// Of the last step; -1 for a slot.
  [[nodiscard]] int event() const { return event_; }

  /// The value of a watched expression, and those that the last step may have changed.
  [[nodiscard]] double operator[](std::size_t watched) const { return incremental_[watched]; }
  [[nodiscard]] std::span<const std::uint32_t> changed() const { return changed_; }

 private:
  using Way = SimulationPlan::Way;

  // The events of an event list that may fire in this state of its automaton.
  struct Duty {
    int state = -1;
    Few<int> events = {};
  };

  void set_rate(std::size_t event);
  void call_event_lists();
  void wind_clocks();
  void look_ahead();
  void take(std::uint32_t output);
  void fire();
  void follow(const UpdatePlan& update_plan);
  void choose_move();
  void take_slot();
  void settle();
  double list_ways(const SimulationPlan::Party& party, bool needs_weights);
  int target_of(const SimulationPlan::Change& change);
  bool can_change();

  const SimulationPlan& plan_;
  std::uint64_t seed_;
  const Pulse& pulse_;
  IncrementalEvaluator incremental_;
  SumTree rates_;
  Clocks clocks_;
  SlotMap slots_;
  Stream random_;
  std::vector<Variates> variates_;  // By shape.
  std::uint64_t sample_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t work_ = 0;        // Steps and rates set, since the last beat.
  std::uint64_t idle_steps_ = 0;  // Since the state last changed.
  bool is_stuck_ = false;         // Only self-loops are left. They still fire, up to any finite time.
  double time_ = 0;
  double next_time_ = 0;
  int event_ = -1;
  int ending_ = -1;  // The delay that ends next, if that comes before any other event.
  std::vector<std::uint32_t> changed_;
  std::vector<std::size_t> timed_;  // Delays and faulty rates, which wait until the whole move is made.
  std::vector<std::pair<const Way*, double>> ways_;  // With the sum of the weights so far.
  std::vector<std::pair<int, int>> targets_;
  std::vector<Range> box_;
  std::vector<Duty> duties_;  // By event list.
};

}  // namespace peps
