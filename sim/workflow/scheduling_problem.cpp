#include "sim/workflow/scheduling_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <queue>

namespace peps {

SchedulingProblem::SchedulingProblem(const Workflow& workflow, const MakespanOptions& options)
    : workflow(workflow),
      options(options),
      first_parent_(workflow.tasks.size() + 1),
      first_child_(first_parent_),
      by_parent_(workflow.dependencies) {
  options.sampling.validate();
  if (options.deadline && !(*options.deadline >= 0))
    throw InputError(fmt::format("the deadline cannot be {}", *options.deadline));
  std::vector<Platform::Processor>& all = this->options.platform.processors;
  const std::size_t columns = workflow.tasks.at(0).times.size();
  if (all.empty()) all.resize(columns);
  if (columns > 0 && all.size() > columns)
    throw InputError(
        fmt::format("the tasks have times for {} processors, and the platform has {}", columns, all.size()));
  for (const Platform::Processor& processor : all) slowness_.push_back(1 / processor.speed);
  if (!all.empty()) usual_slowness_ = std::accumulate(slowness_.begin(), slowness_.end(), 0.0) / processors();
  for (const Task& task : workflow.tasks) {
    durations_.push_back(columns == 0 ? task.duration
                                      : std::accumulate(task.times.begin(), task.times.begin() + processors(), 0.0) /
                                            processors());
  }
  for (const Dependency& dependency : workflow.dependencies) {
    ++first_parent_[dependency.child + 1];
    ++first_child_[dependency.parent + 1];
  }
  std::partial_sum(first_parent_.begin(), first_parent_.end(), first_parent_.begin());
  std::partial_sum(first_child_.begin(), first_child_.end(), first_child_.begin());
  std::ranges::stable_sort(by_parent_, {}, &Dependency::parent);
  refuse_several_cores();
  warn_of_free_transfers();
}

void SchedulingProblem::refuse_several_cores() const {
  const auto wide = std::ranges::find_if(workflow.tasks, [](const Task& task) { return task.cores > 1; });
  if (processors() == 0 || wide == workflow.tasks.end()) return;
  throw InputError(
      fmt::format("task '{}' needs {} cores, and a task can be given only one processor", wide->name, wide->cores),
      "leave the processors unlimited; or if each stands for a whole node, take the cores out of the workflow");
}

void SchedulingProblem::warn_of_free_transfers() {
  const Platform& platform = options.platform;
  if (processors() < 2 || platform.bandwidth < infinity || platform.states_bandwidth) return;
  double bytes = 0;
  for (const Dependency& dependency : workflow.dependencies) bytes += dependency.bytes;
  if (bytes == 0) return;
  warnings.push_back(diagnostic(
      {}, "warning",
      fmt::format("there is no bandwidth, so the {} that tasks pass on take no time to send", format_bytes(bytes)),
      "give 'bandwidth' in a platform file, in bytes for each unit of time; 'bandwidth = inf' says that this is "
      "meant"));
}

std::vector<double> SchedulingProblem::upward_ranks() const {
  std::vector<double> ranks(workflow.tasks.size());
  for (auto task = workflow.order.rbegin(); task != workflow.order.rend(); ++task) {
    for (const Dependency& next : children(*task))
      ranks[*task] = std::max(ranks[*task], transfer(next) + ranks[next.child]);
    ranks[*task] += usual_time(*task);
  }
  return ranks;
}

std::vector<int> SchedulingProblem::list_by(std::span<const double> priorities) const {
  std::priority_queue<std::pair<float, int>> ready;  // In single precision, so that rounding breaks no tie.
  const double top = std::ranges::max(priorities);
  const auto release = [&](int task) { ready.emplace(top > 0 ? priorities[task] / top : 0, -task); };
  std::vector<std::size_t> waiting;
  for (int task = 0; task < tasks(); ++task) {
    if (waiting.emplace_back(parents(task).size()) == 0) release(task);
  }
  std::vector<int> order;
  while (!ready.empty()) {
    const int task = order.emplace_back(-ready.top().second);
    ready.pop();
    for (const Dependency& next : children(task)) {
      if (--waiting[next.child] == 0) release(next.child);
    }
  }
  return order;
}

bool SchedulingProblem::is_fixed() const {
  const auto is_random = [&](const Task& task) {
    return task.shape.value_or(options.durations).base != Shape::Base::none;
  };
  return options.transfers.base == Shape::Base::none && std::ranges::none_of(workflow.tasks, is_random);
}

}  // namespace peps
