#include <numeric>

#include "sim/workflow/schedulers/schedulers.hpp"
#include "sim/workflow/schedulers/timeline.hpp"

namespace peps {
namespace {

// Places each task in turn where `score(task, processor, finish)` is least. It must not be less than the finish.
template <class Score>
Schedule place(const SchedulingProblem& problem, std::vector<int> order, const Score& score) {
  Schedule schedule{std::move(order), std::vector<int>(problem.tasks())};
  std::vector<Timeline> timelines(problem.processors());
  std::vector<std::pair<double, double>> spans(problem.tasks());
  for (std::size_t placed = 0; const int task : schedule.order) {
    if (++placed % 1024 == 0)
      problem.options.sampling.resources.report("scheduling", static_cast<double>(placed) / problem.tasks());
    // Inputs are ready at one time everywhere, but for the processor that the last of them comes from.
    double ready = 0;
    int home = -1;
    for (const Dependency& input : problem.parents(task)) {
      const double arrival = spans[input.parent].second + problem.transfer(input);
      if (arrival > ready) std::tie(ready, home) = std::pair(arrival, schedule.processor[input.parent]);
    }
    double ready_at_home = 0;
    for (const Dependency& input : problem.parents(task))
      ready_at_home = std::max(
          ready_at_home, spans[input.parent].second + problem.transfer(input, schedule.processor[input.parent], home));
    double best = infinity;
    for (int processor = 0; processor < problem.processors(); ++processor) {
      const double length = problem.time(task, processor);
      const double from = processor == home ? ready_at_home : ready;
      if (score(task, processor, from + length) >= best) continue;
      const double start = timelines[processor].earliest(from, length, best - length);
      if (const double value = score(task, processor, start + length); value < best) {
        best = value;
        schedule.processor[task] = processor;
        spans[task] = {start, start + length};
      }
    }
    timelines[schedule.processor[task]].occupy(spans[task].first, spans[task].second);
  }
  std::ranges::stable_sort(schedule.order, {}, [&](int task) { return spans[task]; });
  return schedule;
}

}  // namespace

Schedule heft(const SchedulingProblem& problem) {
  return place(problem, problem.list_by(problem.upward_ranks()), [](int, int, double finish) { return finish; });
}

// Rates count from the least, which is at least a thousandth of the greatest, so that the finish always matters.
Schedule reliable_heft(const SchedulingProblem& problem) {
  if (!problem.can_fail()) return heft(problem);
  const auto [safest, riskiest] =
      std::ranges::minmax(problem.options.platform.processors, {}, &Platform::Processor::failure_rate);
  const double least = std::max(safest.failure_rate, riskiest.failure_rate / 1000);
  return place(problem, problem.list_by(problem.upward_ranks()), [&](int, int processor, double finish) {
    return finish * std::max(1.0, problem.failure_rate(processor) / least);
  });
}

Schedule cpop(const SchedulingProblem& problem) {
  const std::vector<double> upward = problem.upward_ranks();
  std::vector<double> priorities(upward.size());
  for (const int task : problem.workflow.order) {
    for (const Dependency& input : problem.parents(task))
      priorities[task] = std::max(
          priorities[task], priorities[input.parent] + problem.usual_time(input.parent) + problem.transfer(input));
  }
  for (std::size_t task = 0; task < upward.size(); ++task) priorities[task] += upward[task];
  std::vector<bool> is_critical(upward.size());
  std::vector<double> totals(problem.processors());
  for (auto task = static_cast<int>(std::ranges::max_element(upward) - upward.begin());;) {
    is_critical[task] = true;
    for (int processor = 0; processor < problem.processors(); ++processor)
      totals[processor] += problem.time(task, processor);
    if (problem.children(task).empty()) break;
    task = std::ranges::max(problem.children(task), {}, [&](const Dependency& next) {
             return problem.transfer(next) + upward[next.child];
           }).child;
  }
  const auto pinned = std::ranges::min_element(totals) - totals.begin();
  return place(problem, problem.list_by(priorities), [&](int task, int processor, double finish) {
    return is_critical[task] && processor != pinned ? infinity : finish;
  });
}

Schedule peft(const SchedulingProblem& problem) {
  const auto width = static_cast<std::size_t>(problem.processors());
  problem.options.sampling.resources.require(static_cast<double>(problem.tasks() * width * sizeof(double)),
                                             "PEFT's table");
  std::vector<double> costs(problem.tasks() * width);  // From a task's finish on a processor to the end.
  std::vector<double> priorities(problem.tasks());
  std::vector<double> through(width);
  for (auto task = problem.workflow.order.rbegin(); task != problem.workflow.order.rend(); ++task) {
    const std::span<const double> own(&costs[*task * width], width);
    priorities[*task] = std::accumulate(own.begin(), own.end(), 0.0);
    for (std::size_t p = 0; p < width; ++p) through[p] = own[p] + problem.time(*task, static_cast<int>(p));
    const double best = std::ranges::min(through);
    for (const Dependency& input : problem.parents(*task)) {
      const double elsewhere = best + problem.transfer(input);
      double* const before = &costs[input.parent * width];
      for (std::size_t p = 0; p < width; ++p) before[p] = std::max(before[p], std::min(through[p], elsewhere));
    }
  }
  return place(problem, problem.list_by(priorities),
               [&](int task, int processor, double finish) { return finish + costs[task * width + processor]; });
}

}  // namespace peps
