#include <algorithm>
#include <numeric>
#include <queue>

#include "sim/workflow/agenda.hpp"
#include "sim/workflow/makespan/runner.hpp"
#include "sim/workflow/task_graph_run.hpp"

namespace peps {
namespace {

class DynamicRunner : public Runner {
 public:
  DynamicRunner(const SchedulingProblem& problem, const DrawPlan& plan)
      : problem_(problem),
        run_(problem, plan),
        by_rank_(problem.list_by(problem.upward_ranks())),
        rank_of_(problem.tasks()),
        by_speed_(problem.processors()) {
    for (int rank = 0; rank < problem.tasks(); ++rank) rank_of_[by_rank_[rank]] = rank;
    std::iota(by_speed_.begin(), by_speed_.end(), 0);
    std::ranges::stable_sort(by_speed_, {},
                             [&](int processor) { return -problem.options.platform.processors[processor].speed; });
  }

  void run(std::span<SampleRow> rows, Outputs& outputs) override {
    for (std::size_t sample = 0; sample < outputs.samples; ++sample) {
      const int last = play(rows, sample);
      outputs.makespan[sample] = run_.execution(last).finish;
      outputs.hazard[sample] = run_.hazard();
      for (int task = last; task >= 0; task = run_.cause(task)) ++outputs.critical[task];
    }
  }

  std::vector<TaskExecution> executions(std::span<const SampleRow> rows, std::size_t sample) override {
    play(rows, sample);
    std::vector<TaskExecution> found;
    for (const int task : started_) found.push_back(run_.execution(task));
    std::ranges::stable_sort(found, {}, &TaskExecution::start);
    return found;
  }

 private:
  // Returns the task that finishes last.
  int play(std::span<const SampleRow> rows, std::size_t sample) {
    const auto release = [&](int task) { ready_.push(rank_of_[task]); };
    run_.begin(rows, sample, release);
    agenda_.reset();
    started_.clear();
    idle_.clear();
    unused_ = 0;
    int last = -1;
    while (!run_.is_done()) {
      start_ready_tasks(last);
      do {
        const Agenda::Event end = agenda_.next();
        last = static_cast<int>(end.order);
        idle_.push_back(end.subject);
        std::ranges::push_heap(idle_, std::greater());
        run_.finish(last, release);
      } while (agenda_.is_due());
    }
    return last;
  }

  void start_ready_tasks(int cause) {
    for (; !ready_.empty() && (!idle_.empty() || unused_ < problem_.processors()); ready_.pop()) {
      const int task = by_rank_[ready_.top()];
      const int slot = take_fastest_idle(task);
      agenda_.plan({run_.start(task, by_speed_[slot], agenda_.now(), cause), static_cast<std::uint64_t>(task), slot});
      started_.push_back(task);
    }
  }

  // Returns its place in `by_speed_`. A task with a time for each processor has an order of its own.
  int take_fastest_idle(int task) {
    if (problem_.workflow.tasks[task].times.empty()) {
      if (idle_.empty()) return unused_++;
      std::ranges::pop_heap(idle_, std::greater());
    } else {
      while (unused_ < problem_.processors()) idle_.push_back(unused_++);
      const auto time_on = [&](int slot) { return std::pair(problem_.time(task, by_speed_[slot]), slot); };
      std::iter_swap(std::ranges::min_element(idle_, {}, time_on), idle_.end() - 1);
    }
    const int slot = idle_.back();
    idle_.pop_back();
    return slot;
  }

  const SchedulingProblem& problem_;
  TaskGraphRun run_;
  Agenda agenda_;  // An event's order is the task that ends, and its subject a place in `by_speed_`.
  std::vector<int> by_rank_;
  std::vector<int> rank_of_;
  std::vector<int> by_speed_;
  std::vector<int> started_;
  std::priority_queue<int, std::vector<int>, std::greater<>> ready_;  // Ranks.
  std::vector<int> idle_;  // Places in `by_speed_`: a heap, unless tasks have their own times.
  int unused_ = 0;         // The places from this one on are idle too.
};

}  // namespace

std::unique_ptr<Runner> dynamic_runner(const SchedulingProblem& problem, const DrawPlan& plan) {
  return std::make_unique<DynamicRunner>(problem, plan);
}

}  // namespace peps
