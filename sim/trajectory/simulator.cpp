#include "sim/trajectory/simulator.hpp"

#include <utility>

#include "peps/model/fault.hpp"
#include "sim/statistics/pulse.hpp"

namespace peps {

TrajectorySimulator::TrajectorySimulator(const SimulationPlan& plan, std::uint64_t seed, const Pulse& pulse)
    : plan_(plan),
      seed_(seed),
      pulse_(pulse),
      incremental_(plan.dependency_graph),
      rates_(plan.parties.size()),
      clocks_(plan.shapes.size() > 1 ? plan.parties.size() : 0),
      slots_(plan.slots, plan.network),
      random_({seed, Purpose::path}, 0),
      duties_(plan.event_lists.all.size()) {
  for (const Shape& shape : plan.shapes)
    variates_.emplace_back(shape, Key{seed, Purpose::duration, static_cast<std::uint32_t>(variates_.size())});
}

inline void TrajectorySimulator::set_rate(std::size_t event) {
  ++work_;
  const double rate = incremental_[plan_.watched + event];
  if (rate >= 0 && rate < infinity && plan_.shape_of[event] == 0) return rates_.set(event, rate);
  timed_.push_back(event);
}

inline void TrajectorySimulator::take(std::uint32_t output) {
  output < plan_.watched ? changed_.push_back(output) : set_rate(output - plan_.watched);
}

void TrajectorySimulator::begin(std::uint64_t sample) {
  sample_ = sample;
  random_.restart(sample);
  for (Variates& variates : variates_) variates.restart(sample);
  incremental_.reset(plan_.start.is_single() ? plan_.start.first()
                                             : plan_.start.draw([&] { return random_.uniform(); }));
  steps_ = idle_steps_ = 0;
  timed_.clear();
  is_stuck_ = false;
  time_ = 0;
  event_ = -1;
  next_time_ = 1;
  if (plan_.network.discrete) return;
  const auto restart = [&](int event) {
    if (plan_.shape_of[event] != 0) clocks_.stop(event);
    set_rate(event);
  };
  std::ranges::for_each(plan_.event_lists.wired, restart);
  for (Duty& duty : duties_) {
    for (const int event : std::exchange(duty, {}).events) {
      incremental_.put(plan_.watched + event, 0);
      restart(event);
    }
  }
  look_ahead();
}

void TrajectorySimulator::call_event_lists() {
  const auto put = [&](int event, double rate) {
    incremental_.put(plan_.watched + event, rate);
    set_rate(event);
  };
  for (std::size_t i = 0; i < duties_.size(); ++i) {
    const EventsByState& event_list = plan_.event_lists.all[i];
    Duty& duty = duties_[i];
    if (const int position = state()[event_list.automaton]; position != duty.state) {
      for (const int event : duty.events) put(event, 0);
      duty = {position, event_list.events.at(position)};
    } else if (!event_list.reads_others) {
      continue;
    }
    for (const int event : duty.events) put(event, incremental_.evaluate(plan_.event_lists.rates[event]));
  }
}

void TrajectorySimulator::look_ahead() {
  if (!duties_.empty()) call_event_lists();
  if (!timed_.empty()) wind_clocks();
  const double total = rates_.add_up();
  const auto [end, event] = clocks_.next();
  next_time_ = total > 0 ? time_ + variates_[0].next() / total : infinity;
  ending_ = end <= next_time_ ? static_cast<int>(event) : -1;
  next_time_ = std::min(next_time_, end);
}

void TrajectorySimulator::wind_clocks() {
  for (const std::size_t event : timed_) {
    const double rate = incremental_[plan_.watched + event];
    if (!(rate >= 0 && rate < infinity)) refuse_move(plan_.network, {&plan_.network.events[event], 1}, state());
    if (rate == 0) {
      clocks_.stop(event);
    } else if (!clocks_.is_running(event)) {
      clocks_.start(event,
                    time_ + plan_.network.events[event].delay.value().mean * variates_[plan_.shape_of[event]].next());
    }
  }
  timed_.clear();
}

bool TrajectorySimulator::step(double limit) {
  if (next_time_ > limit || next_time_ == infinity || (is_stuck_ && limit == infinity)) return false;
  constexpr std::uint64_t work_between_beats = 1U << 18U;
  ++steps_;
  if (++work_ > work_between_beats) {
    work_ = 0;
    pulse_.beat();
  }
  time_ = next_time_;
  targets_.clear();
  changed_.clear();
  plan_.network.discrete ? take_slot() : fire();
  return true;
}

void TrajectorySimulator::settle() {
  const auto tell = [&](std::uint32_t output) { take(output); };
  ++idle_steps_;
  for (const auto& [automaton, target] : targets_) {
    if (incremental_.set(automaton, target, tell)) idle_steps_ = 0;
  }
  incremental_.settle(tell);
}

void TrajectorySimulator::take_slot() {
  work_ += plan_.network.events.size();
  box_.clear();
  for (const int position : state()) box_.push_back({position, position});
  const SlotMap::Seen seen = slots_.apply(box_, seed_, sample_, steps_);
  if (seen.is_faulty) refuse_move(plan_.network, plan_.network.events, state());
  for (std::size_t i = 0; i < box_.size(); ++i) targets_.emplace_back(i, box_[i].first);
  settle();
  next_time_ = seen.may_move ? time_ + 1 : infinity;
}

inline void TrajectorySimulator::follow(const UpdatePlan& update_plan) {
  for (const auto [automaton, by] : update_plan.shifts) {
    const int target = state()[automaton] + by;
    if (target < 0 || target >= plan_.network.automata[automaton].size)
      refuse_move(plan_.network, {&plan_.network.events[event_], 1}, state());
  }
  idle_steps_ = 0;
  incremental_.run(update_plan);
  for (const std::uint32_t output : update_plan.outputs) take(output);
}

void TrajectorySimulator::choose_move() {
  for (const SimulationPlan::Party& party : plan_.parties[event_]) {
    const Way* way = party.wide.data();
    if (party.wide.size() != 1 || !party.single.empty()) {
      const double total = list_ways(party, false);
      const double position = ways_.size() > 1 ? random_.uniform() * total : 0;
      way =
          std::find_if(ways_.begin(), ways_.end() - 1, [&](const auto& each) { return position < each.second; })->first;
    }
    for (const SimulationPlan::Change& change : way->changes)
      targets_.emplace_back(change.automaton, target_of(change));
  }
  settle();
}

void TrajectorySimulator::fire() {
  constexpr std::uint64_t long_idle = 256;
  event_ = ending_ >= 0 ? ending_ : static_cast<int>(rates_.find(random_.uniform()));
  const std::optional<UpdatePlan>& update_plan = plan_.update_plans[event_];
  update_plan ? follow(*update_plan) : choose_move();
  if (ending_ >= 0) {
    clocks_.stop(event_);
    set_rate(event_);
  }
  look_ahead();
  is_stuck_ = idle_steps_ >= long_idle && (idle_steps_ > long_idle ? is_stuck_ : !can_change());
}

// Returns their total weight. An event with a rate has at least one.
double TrajectorySimulator::list_ways(const SimulationPlan::Party& party, bool needs_weights) {
  const int source = state()[party.automaton];
  ways_.clear();
  for (auto way =
           std::ranges::lower_bound(party.single, source, {}, [](const Way& each) { return each.arc->from.first; });
       way != party.single.end() && way->arc->from.first == source; ++way)
    ways_.emplace_back(&*way, 0);
  for (const Way& way : party.wide) {
    if (way.arc->from.contains(source)) ways_.emplace_back(&way, 0);
  }
  if (ways_.size() == 1 && !needs_weights) return 1;
  double total = 0;
  for (auto& [way, end] : ways_) {
    const double weight = incremental_.evaluate(way->arc->guard) != 0 ? incremental_.evaluate(way->arc->weight) : 0;
    if (!(weight >= 0)) refuse_move(plan_.network, plan_.network.events, state());
    end = weight > 0 ? total += weight : 0;
  }
  std::erase_if(ways_, [](const auto& each) { return each.second == 0; });
  return total;
}

inline int TrajectorySimulator::target_of(const SimulationPlan::Change& change) {
  const double target = change.shift ? state()[change.automaton] + *change.shift : incremental_.evaluate(change.target);
  if (!(target >= 0 && target < plan_.network.automata[change.automaton].size && target == static_cast<int>(target)))
    refuse_move(plan_.network, {&plan_.network.events[event_], 1}, state());
  return static_cast<int>(target);
}

// False if only self-loops are left.
bool TrajectorySimulator::can_change() {
  for (std::size_t event = 0; event < plan_.parties.size(); ++event) {
    if (incremental_[plan_.watched + event] == 0) continue;
    for (const SimulationPlan::Party& party : plan_.parties[event]) {
      list_ways(party, true);
      for (const auto& [way, end] : ways_) {
        for (const SimulationPlan::Change& change : way->changes) {
          if (incremental_.evaluate(change.target) != state()[change.automaton]) return true;
        }
      }
    }
  }
  return false;
}

}  // namespace peps
