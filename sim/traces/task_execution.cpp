#include "sim/traces/task_execution.hpp"

#include <queue>
#include <set>

namespace peps {

void seat(std::span<Stint> stints) {
  std::set<int> idle;
  std::priority_queue<std::pair<double, int>> busy;
  for (Stint& stint : stints) {
    if (stint.processor >= 0) continue;
    for (; !busy.empty() && -busy.top().first <= stint.start; busy.pop()) idle.insert(busy.top().second);
    stint.processor = idle.empty() ? static_cast<int>(busy.size()) : idle.extract(idle.begin()).value();
    busy.emplace(-stint.finish, stint.processor);
  }
}

}  // namespace peps
