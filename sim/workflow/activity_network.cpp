#include "sim/workflow/activity_network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace peps {
namespace {

// By task: the one before it on its processor, or -1.
std::vector<int> predecessors_in(const SchedulingProblem& problem, const Schedule& schedule) {
  std::vector<int> before(problem.tasks(), -2);
  std::vector<int> last(problem.processors(), -1);
  for (const int task : schedule.order) {
    const std::string& name = problem.workflow.tasks.at(task).name;
    if (before[task] != -2) throw InputError(fmt::format("the schedule has task '{}' twice", name));
    const int processor = schedule.processor.empty() ? -1 : schedule.processor.at(task);
    if (processor >= problem.processors())
      throw InputError(fmt::format("the schedule puts task '{}' on processor {}, and there are {}", name, processor + 1,
                                   problem.processors()));
    before[task] = processor < 0 ? -1 : std::exchange(last[processor], task);
  }
  if (const auto missing = std::ranges::find(before, -2); missing != before.end())
    throw InputError(
        fmt::format("the schedule lacks task '{}'", problem.workflow.tasks[missing - before.begin()].name));
  return before;
}

// The schedule's order, or as near to it as lets each task follow all that it waits for.
std::vector<int> feasible_order(const SchedulingProblem& problem, const Schedule& schedule,
                                const std::vector<int>& before) {
  std::vector<int> after(before.size(), -1);
  std::vector<std::size_t> waiting(before.size());
  for (int task = 0; task < problem.tasks(); ++task) {
    if (before[task] >= 0) after[before[task]] = task;
    waiting[task] = problem.parents(task).size() + (before[task] >= 0 ? 2 : 1);
  }
  std::vector<int> order;
  const auto release = [&](int task) {
    if (task >= 0 && --waiting[task] == 0) order.push_back(task);
  };
  for (std::size_t done = 0; const int listed : schedule.order) {
    for (release(listed); done < order.size(); ++done) {
      release(after[order[done]]);
      for (const Dependency& next : problem.children(order[done])) release(next.child);
    }
  }
  for (const int task : schedule.order) {
    if (waiting[task] == 0) continue;
    const Dependency& input =
        *std::ranges::find_if(problem.parents(task), [&](const Dependency& each) { return waiting[each.parent] > 0; });
    throw InputError(
        fmt::format("the schedule can never finish: '{}' holds its processor while it waits for '{}', which is stuck "
                    "behind it or another such task",
                    problem.workflow.tasks[task].name, problem.workflow.tasks[input.parent].name));
  }
  return order;
}

double start_of(std::span<const ActivityNetwork::Link> links, std::span<const double> finishes) {
  double start = 0;
  for (const ActivityNetwork::Link& link : links) start = std::max(start, finishes[link.from] + link.delay);
  return start;
}

}  // namespace

ActivityNetwork::ActivityNetwork(const SchedulingProblem& problem, const Schedule& schedule)
    : activity_of(problem.tasks()), processor_of(schedule.processor) {
  static const Shape fixed;
  processor_of.resize(problem.tasks(), -1);
  const std::vector<int> before = predecessors_in(problem, schedule);
  std::vector<bool> is_awaited(problem.tasks());
  std::vector<std::pair<int, Link>> inputs;  // By task.
  const auto add = [&](int task, std::size_t variate, const Shape& shape, double mean, double hazard,
                       std::span<const std::pair<int, Link>> from) {
    activities.push_back({task, variate, mean > 0 ? &shape : &fixed, mean, hazard, links.size(), from.size()});
    for (const auto& [source, link] : from) links.push_back(link);
    return static_cast<int>(activities.size() - 1);
  };
  for (const int task : feasible_order(problem, schedule, before)) {
    const int processor = processor_of[task];
    inputs.clear();
    for (const Dependency& input : problem.parents(task)) {
      Link link{activity_of[input.parent], problem.transfer(input, processor_of[input.parent], processor)};
      if (link.delay > 0 && problem.options.transfers.base != Shape::Base::none) {
        const std::pair<int, Link> sent(input.parent, {link.from});
        link = {
            add(-1, problem.tasks() + problem.number_of(input), problem.options.transfers, link.delay, 0, {&sent, 1})};
      }
      inputs.emplace_back(input.parent, link);
    }
    const auto place = std::ranges::lower_bound(inputs, before[task], {}, &std::pair<int, Link>::first);
    if (before[task] >= 0 && (place == inputs.end() || place->first != before[task]))
      inputs.emplace(place, before[task], Link{activity_of[before[task]]});
    for (const auto& [source, link] : inputs) is_awaited[source] = true;
    const double time = problem.time(task, processor);
    activity_of[task] = add(task, task, problem.shape(task), time, time * problem.failure_rate(processor), inputs);
  }
  inputs.clear();
  for (int task = 0; task < problem.tasks(); ++task) {
    if (!is_awaited[task]) inputs.emplace_back(task, Link{activity_of[task]});
  }
  add(-1, problem.tasks() + problem.workflow.dependencies.size(), fixed, 0, 0, inputs);
}

std::vector<double> ActivityNetwork::finishes() const {
  std::vector<double> found;
  for (const Activity& activity : activities) found.push_back(start_of(links_of(activity), found) + activity.mean);
  return found;
}

std::vector<TaskExecution> ActivityNetwork::executions(std::span<const double> finishes) const {
  std::vector<TaskExecution> found;
  for (std::size_t i = 0; i < activities.size(); ++i) {
    if (const int task = activities[i].task; task >= 0)
      found.push_back({task, processor_of[task], start_of(links_of(activities[i]), finishes), finishes[i]});
  }
  std::ranges::stable_sort(found, {}, &TaskExecution::start);
  return found;
}

double ActivityNetwork::slack() const {
  const std::vector<double> earliest = finishes();
  std::vector<double> latest(earliest.size(), earliest.back());
  double total = 0;
  for (std::size_t i = activities.size(); i-- > 0;) {
    for (const Link& link : links_of(activities[i]))
      latest[link.from] = std::min(latest[link.from], latest[i] - activities[i].mean - link.delay);
    if (activities[i].task >= 0) total += std::max(0.0, latest[i] - earliest[i]);
  }
  return total / static_cast<double>(activity_of.size());
}

bool ActivityNetwork::is_fixed() const {
  return std::ranges::all_of(activities,
                             [](const Activity& activity) { return activity.shape->base == Shape::Base::none; });
}

}  // namespace peps
