// Schedules built on normal finish times, by adding one task after another to the end of some processor.
#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "sim/workflow/clark.hpp"
#include "sim/workflow/schedulers/schedulers.hpp"

namespace peps {
namespace {

class Partial {
 public:
  explicit Partial(const SchedulingProblem& problem)
      : problem_(&problem),
        processor_(problem.tasks(), -1),
        finish_(problem.tasks()),
        last_(problem.processors(), -1) {}

  // Finish times are taken as independent, but for that of one task, which is met only once.
  [[nodiscard]] Normal finish_on(int task, int processor) const {
    const int last = last_[processor];
    Normal start = last < 0 ? Normal() : finish_[last];
    for (const Dependency& input : problem_->parents(task)) {
      if (processor_[input.parent] == processor) continue;
      const Law transfer{problem_->options.transfers, problem_->transfer(input)};
      start = maximum(start, finish_[input.parent] + Normal{transfer.mean, transfer.variance()});
    }
    const Law own{problem_->shape(task), problem_->time(task, processor)};
    return start + Normal{own.mean, own.variance()};
  }

  void add(int task, int processor, Normal finish) {
    processor_[task] = processor;
    finish_[task] = finish;
    last_[processor] = task;
  }

  [[nodiscard]] const std::vector<int>& processors() const { return processor_; }
  [[nodiscard]] bool is_idle(int processor) const { return last_[processor] < 0; }

 private:
  const SchedulingProblem* problem_;
  std::vector<int> processor_;
  std::vector<Normal> finish_;
  std::vector<int> last_;
};

// How a partial schedule stands: where the end is expected, given the longest path from each task, and the risk so far.
struct Standing {
  Normal end;
  double hazard = 0;
};

struct Extension {
  std::size_t parent;
  int processor;
  Normal finish;
  Standing standing;
  std::array<double, 3> scores;  // The two criteria, and the finish to break ties.
};

// The layers that no other dominates, the last of them thinned evenly with its ends kept.
std::vector<Extension> best_of(std::vector<Extension> left, std::size_t most) {
  std::ranges::stable_sort(left, {}, &Extension::scores);
  std::vector<Extension> kept;
  while (kept.size() < most && !left.empty()) {
    std::vector<Extension> layer;
    for (const Extension& each : std::exchange(left, {}))
      (layer.empty() || each.scores[1] < layer.back().scores[1] ? layer : left).push_back(each);
    const std::size_t taken = std::min(layer.size(), most - kept.size());
    for (std::size_t i = 0; i < taken; ++i)
      kept.push_back(layer[i * (layer.size() - 1) / std::max<std::size_t>(taken - 1, 1)]);
  }
  return kept;
}

// By task: from its finish to the end, on the fastest processors and with free transfers.
std::vector<double> least_times_left(const SchedulingProblem& problem) {
  std::vector<double> rest(problem.tasks());
  for (auto task = problem.workflow.order.rbegin(); task != problem.workflow.order.rend(); ++task) {
    double least = infinity;
    for (int processor = 0; processor < problem.processors(); ++processor)
      least = std::min(least, problem.time(*task, processor));
    for (const Dependency& input : problem.parents(*task))
      rest[input.parent] = std::max(rest[input.parent], least + rest[*task]);
  }
  return rest;
}

bool are_alike(const SchedulingProblem& problem, int a, int b) {
  const std::vector<Platform::Processor>& all = problem.options.platform.processors;
  return problem.workflow.tasks[0].times.empty() && all[a].speed == all[b].speed &&
         all[a].failure_rate == all[b].failure_rate;
}

}  // namespace

Schedule robust_heft(const SchedulingProblem& problem) {
  Workflow cautious = problem.workflow;
  for (int task = 0; task < problem.tasks(); ++task)
    cautious.tasks[task].duration *= 1 + std::sqrt(problem.shape(task).variance());
  const std::vector<int> order = problem.list_by(SchedulingProblem(cautious, problem.options).upward_ranks());
  Partial partial(problem);
  for (const int task : order) {
    problem.options.sampling.resources.report("scheduling");
    std::tuple<double, int, double, double> best{infinity, 0, 0, 0};
    for (int processor = 0; processor < problem.processors(); ++processor) {
      const Normal finish = partial.finish_on(task, processor);
      best = std::min(best, {finish.mean + std::sqrt(finish.variance), processor, finish.mean, finish.variance});
    }
    partial.add(task, get<1>(best), {get<2>(best), get<3>(best)});
  }
  return {order, partial.processors()};
}

std::vector<Schedule> meta_greedy(const SchedulingProblem& problem, Tradeoff tradeoff) {
  constexpr std::size_t beam = 32;
  constexpr int most_tasks = 20'000;  // Partial schedules are copied, which is quadratic.
  if (problem.tasks() > most_tasks)
    throw LimitError(fmt::format("a front is found for at most {} tasks", format_count(most_tasks)));
  const std::vector<int> order = problem.list_by(problem.upward_ranks());
  const std::vector<double> rest = least_times_left(problem);
  std::vector<Partial> partials{Partial(problem)};
  std::vector<Standing> standings(1);
  for (double done = 0; const int task : order) {
    problem.options.sampling.resources.report("scheduling", ++done / problem.tasks());
    std::vector<Extension> extensions;
    for (std::size_t parent = 0; parent < partials.size(); ++parent) {
      const Partial& partial = partials[parent];
      for (int processor = 0; processor < problem.processors(); ++processor) {
        if (processor > 0 && partial.is_idle(processor - 1) && partial.is_idle(processor) &&
            are_alike(problem, processor - 1, processor))
          continue;
        const Normal finish = partial.finish_on(task, processor);
        const Normal end = finish + Normal{rest[task]};
        const Normal& before = standings[parent].end;
        // The two share most of their past.
        const Standing standing{
            maximum(before, end, 0.9 * std::min(before.variance, end.variance)),
            standings[parent].hazard + problem.failure_rate(processor) * problem.time(task, processor)};
        const double risk = tradeoff == Tradeoff::reliability ? standing.hazard : standing.end.variance;
        extensions.push_back({parent, processor, finish, standing, {standing.end.mean, risk, finish.mean}});
      }
    }
    extensions = best_of(std::move(extensions), beam);
    std::vector<Partial> parents = std::exchange(partials, {});
    std::vector<int> heirs(parents.size());
    for (const Extension& each : extensions) ++heirs[each.parent];
    standings.clear();
    for (const Extension& each : extensions) {
      partials.push_back(--heirs[each.parent] == 0 ? std::move(parents[each.parent]) : Partial(parents[each.parent]));
      partials.back().add(task, each.processor, each.finish);
      standings.push_back(each.standing);
    }
  }
  std::vector<Schedule> schedules;
  for (const Partial& partial : partials) schedules.push_back({order, partial.processors()});
  return schedules;
}

}  // namespace peps
