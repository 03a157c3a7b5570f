#include "sim/workflow/workflow.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <numeric>
#include <utility>

#include "peps/base/watchdog.hpp"

namespace peps {

WorkflowBuilder::WorkflowBuilder(std::string source, Resources resources)
    : source_(std::move(source)),
      resources_(std::move(resources)),
      watchdog_(std::make_unique<Watchdog>(resources_, "reading the workflow")) {}

WorkflowBuilder::~WorkflowBuilder() = default;

void WorkflowBuilder::refuse(const Place& place, std::string_view cause, std::string_view fix) const {
  throw InputError(place, place.source ? std::string(cause) : fmt::format("in {}: {}", source_, cause), fix);
}

void WorkflowBuilder::warn(const Place& place, std::string_view cause) {
  workflow_.warnings.push_back(diagnostic(place, "warning", cause));
}

void WorkflowBuilder::add_task(Task task, const Place& place) {
  watchdog_->tick();
  const auto number = static_cast<int>(workflow_.tasks.size());
  if (workflow_.tasks.size() == Workflow::most_tasks)
    refuse(place, fmt::format("there are more than {} tasks", format_count(Workflow::most_tasks)));
  if (!numbers_.emplace(task.name, number).second)
    refuse(place, fmt::format("there is already a task called '{}'", task.name));
  if (number > 0 && task.times.size() != workflow_.tasks[0].times.size())
    refuse(place, fmt::format("task '{}' has times for {} processors, and the first has them for {}", task.name,
                              task.times.size(), workflow_.tasks[0].times.size()));
  if (!(task.cores >= 0)) refuse(place, fmt::format("task '{}' cannot have {} cores", task.name, task.cores));
  const auto mend = [&](double& time) {
    if (!(std::abs(time) < 1e100)) refuse(place, fmt::format("task '{}' cannot last {}", task.name, time));
    if (time < 0 && (negative_.empty() || negative_.back() != number)) negative_.push_back(number);
    time = std::max(time, 0.0);
  };
  std::ranges::for_each(task.times, mend);
  if (!task.times.empty())
    task.duration = std::accumulate(task.times.begin(), task.times.end(), 0.0) / static_cast<double>(task.times.size());
  mend(task.duration);
  workflow_.tasks.push_back(std::move(task));
  places_.push_back(place);
}

void WorkflowBuilder::add_task(std::string name, std::optional<double> duration, const std::optional<Law>& law,
                               std::vector<double> times, const Place& place, double cores) {
  if (law && law->has_mean && duration && std::abs(law->mean - *duration) > 1e-3 * law->mean)
    refuse(place, fmt::format("task '{}' lasts {}, but its law has the mean {:.6g}", name, *duration, law->mean),
           "leave one of them out");
  if (law && law->has_mean) duration = law->mean;
  if (!duration && times.empty()) refuse(place, fmt::format("task '{}' has no duration", name));
  add_task(
      {std::move(name), duration.value_or(0), law ? std::optional(law->shape) : std::nullopt, std::move(times), cores},
      place);
}

void WorkflowBuilder::add_dependency(std::string parent, std::string child, double bytes, double time,
                                     const Place& place) {
  watchdog_->tick();
  if (!(bytes >= 0 && bytes < 1e100 && time >= 0 && time < 1e100))
    refuse(place, fmt::format("the transfer from '{}' to '{}' must have a finite size, and not a negative one", parent,
                              child));
  dependencies_.push_back({std::move(parent), std::move(child), bytes, time, place});
}

void WorkflowBuilder::add_carried(std::string parent, std::string child, double time, const Place& place) {
  add_dependency(std::move(parent), std::move(child), 0, time, place);
  carried_.push_back(std::move(dependencies_.back()));
  dependencies_.pop_back();
}

std::vector<Dependency> WorkflowBuilder::resolve(const std::vector<Named>& named) {
  std::vector<Dependency> found;
  for (const auto& [parent, child, bytes, time, place] : named) {
    watchdog_->tick();
    const auto [from, to] = std::pair(numbers_.find(parent), numbers_.find(child));
    if (from == numbers_.end() || to == numbers_.end()) {
      std::vector<std::string> names;
      for (const Task& task : workflow_.tasks) names.push_back(task.name);
      const std::string& missing = to == numbers_.end() ? child : parent;
      refuse(place, fmt::format("'{}' depends on '{}', but there is no task '{}'", child, parent, missing),
             suggestion(missing, names));
    }
    found.push_back({from->second, to->second, bytes, time});
  }
  // Transfers do not contend, so of a dependency that is listed twice the longer time and the larger size count.
  const auto ends = [](const Dependency& each) { return std::pair(each.child, each.parent); };
  std::ranges::sort(found, {}, ends);
  std::vector<Dependency> distinct;
  for (const Dependency& each : found) {
    if (distinct.empty() || ends(distinct.back()) != ends(each)) distinct.push_back(each);
    distinct.back().bytes = std::max(distinct.back().bytes, each.bytes);
    distinct.back().time = std::max(distinct.back().time, each.time);
  }
  return distinct;
}

// Depth first through the parents. Meeting a task that is still on the path closes a cycle.
void WorkflowBuilder::sort() {
  enum class Mark : std::uint8_t { unseen, on_path, done };
  const std::vector<Dependency>& all = workflow_.dependencies;
  std::vector<Mark> marks(workflow_.tasks.size());
  std::vector<std::pair<int, std::span<const Dependency>>> path;
  const auto enter = [&](int task) {
    watchdog_->tick();
    marks[task] = Mark::on_path;
    path.emplace_back(task, std::span(std::ranges::lower_bound(all, task, {}, &Dependency::child),
                                      std::ranges::upper_bound(all, task, {}, &Dependency::child)));
  };
  for (int root = 0; root < std::ssize(marks); ++root) {
    if (marks[root] == Mark::unseen) enter(root);
    while (!path.empty()) {
      auto& [task, left] = path.back();
      if (left.empty()) {
        marks[task] = Mark::done;
        workflow_.order.push_back(task);
        path.pop_back();
        continue;
      }
      const int parent = std::exchange(left, left.subspan(1))[0].parent;
      if (marks[parent] == Mark::unseen) {
        enter(parent);
      } else if (marks[parent] == Mark::on_path) {
        constexpr std::size_t most_listed = 50;
        std::vector<std::string_view> names{workflow_.tasks[parent].name};
        for (auto step = path.rbegin(); step->first != parent; ++step)
          names.push_back(workflow_.tasks[step->first].name);
        const bool is_long = names.size() > most_listed;
        names.resize(std::min(names.size(), most_listed));
        refuse(places_[parent], fmt::format("the tasks form a cycle: {} -> {}{}", fmt::join(names, " -> "),
                                            is_long ? "... -> " : "", names[0]));
      }
    }
  }
}

Workflow WorkflowBuilder::finish() && {
  if (workflow_.tasks.empty()) refuse({}, "there is no task");
  if (!negative_.empty()) {
    warn(places_[negative_[0]], fmt::format("negative durations are taken as zero, in {} of the tasks, such as '{}'",
                                            negative_.size(), workflow_.tasks[negative_[0]].name));
  }
  workflow_.dependencies = resolve(dependencies_);
  workflow_.carried = resolve(carried_);
  sort();
  return std::move(workflow_);
}

}  // namespace peps
