// When each delay that is running will end.
#pragma once

#include <algorithm>
#include <vector>

#include "peps/model/operators.hpp"

namespace peps {

class Clocks {
 public:
  explicit Clocks(std::size_t events) : ends_(events, infinity) {}

  [[nodiscard]] bool is_running(std::size_t event) const { return ends_[event] < infinity; }

  void start(std::size_t event, double end) {
    ends_[event] = end;
    heap_.emplace_back(end, event);
    std::ranges::push_heap(heap_, std::greater());
    if (heap_.size() < 2 * ends_.size() + 16) return;
    std::erase_if(heap_, [&](const auto& entry) { return is_stale(entry); });
    std::ranges::sort(heap_);
    heap_.erase(std::unique(heap_.begin(), heap_.end()), heap_.end());
  }

  void stop(std::size_t event) { ends_[event] = infinity; }

  /// The next to end, and when. Of several at once, the event that was declared first.
  std::pair<double, std::size_t> next() {
    for (; !heap_.empty() && is_stale(heap_[0]); heap_.pop_back()) std::ranges::pop_heap(heap_, std::greater());
    return heap_.empty() ? std::pair(infinity, std::size_t{0}) : heap_[0];
  }

 private:
  [[nodiscard]] bool is_stale(const std::pair<double, std::size_t>& entry) const {
    return ends_[entry.second] != entry.first;
  }

  std::vector<double> ends_;
  std::vector<std::pair<double, std::size_t>> heap_;  // Stopped clocks stay until they come up.
};

}  // namespace peps
