// The clock of a discrete-event simulation, and the events that are planned on it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace peps {

class Agenda {
 public:
  struct Event {
    double time;
    std::uint64_t order;  ///< Of events at one time, the least goes first.
    int subject;

    bool operator>(const Event& other) const {
      return time > other.time || (time == other.time && order > other.order);
    }
  };

  [[nodiscard]] double now() const { return now_; }
  [[nodiscard]] bool is_idle() const { return events_.empty(); }
  /// Whether another event is planned for this instant.
  [[nodiscard]] bool is_due() const { return !events_.empty() && events_[0].time == now_; }

  void plan(Event event) {
    events_.push_back(event);
    std::push_heap(events_.begin(), events_.end(), std::greater());
  }

  /// Moves the clock to the next event, and takes it off.
  Event next() {
    std::pop_heap(events_.begin(), events_.end(), std::greater());
    const Event event = events_.back();
    events_.pop_back();
    now_ = event.time;
    return event;
  }

  void reset() {
    events_.clear();
    now_ = 0;
  }

 private:
  double now_ = 0;
  std::vector<Event> events_;
};

}  // namespace peps
