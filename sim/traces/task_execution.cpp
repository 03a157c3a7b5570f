#include "sim/traces/task_execution.hpp"

#include <queue>
#include <set>

namespace peps {

void seat(std::span<TaskExecution> executions) {
  std::set<int> idle;
  std::priority_queue<std::pair<double, int>> busy;
  for (TaskExecution& execution : executions) {
    if (execution.processor >= 0) continue;
    for (; !busy.empty() && -busy.top().first <= execution.start; busy.pop()) idle.insert(busy.top().second);
    execution.processor = idle.empty() ? static_cast<int>(busy.size()) : idle.extract(idle.begin()).value();
    busy.emplace(-execution.finish, execution.processor);
  }
}

}  // namespace peps
