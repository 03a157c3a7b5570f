#include <algorithm>
#include <numeric>
#include <queue>

#include "sim/workflow/makespan/runner.hpp"

namespace peps {
namespace {

template <class Item>
using MinHeap = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

class DynamicRunner : public Runner {
 public:
  DynamicRunner(const SchedulingProblem& problem, const DrawPlan& plan)
      : problem_(problem),
        plan_(plan),
        by_rank_(problem.list_by(problem.upward_ranks())),
        rank_of_(problem.tasks()),
        by_speed_(problem.processors()),
        executions_(problem.tasks()),
        waiting_(problem.tasks()),
        cause_(problem.tasks()) {
    for (int rank = 0; rank < problem.tasks(); ++rank) rank_of_[by_rank_[rank]] = rank;
    std::iota(by_speed_.begin(), by_speed_.end(), 0);
    std::ranges::stable_sort(by_speed_, {},
                             [&](int processor) { return -problem.options.platform.processors[processor].speed; });
  }

  void run(std::span<SampleRow> rows, Outputs& outputs) override {
    for (std::size_t sample = 0; sample < outputs.samples; ++sample) {
      const int last = play(rows, sample);
      outputs.makespan[sample] = executions_[last].finish;
      outputs.hazard[sample] = hazard_;
      for (int task = last; task >= 0; task = cause_[task]) ++outputs.critical[task];
    }
  }

  std::vector<TaskExecution> executions(std::span<const SampleRow> rows, std::size_t sample) override {
    play(rows, sample);
    std::vector<TaskExecution> found;
    for (const int task : started_) found.push_back(executions_[task]);
    std::ranges::stable_sort(found, {}, &TaskExecution::start);
    return found;
  }

 private:
  // Returns the task that finishes last.
  int play(std::span<const SampleRow> rows, std::size_t sample) {
    for (int task = 0; task < problem_.tasks(); ++task) {
      waiting_[task] = problem_.parents(task).size();
      if (waiting_[task] == 0) ready_.push(rank_of_[task]);
    }
    started_.clear();
    hazard_ = 0;
    idle_.clear();
    unused_ = 0;
    for (int last = -1;;) {
      const double now = last < 0 ? 0 : executions_[last].finish;
      for (; !ready_.empty() && (!idle_.empty() || unused_ < problem_.processors()); ready_.pop()) {
        const int task = by_rank_[ready_.top()];
        start(task, take_fastest_idle(task), now, last, rows, sample);
      }
      if (running_.empty()) return last;
      for (const double time = get<0>(running_.top()); !running_.empty() && get<0>(running_.top()) == time;
           running_.pop()) {
        last = get<1>(running_.top());
        idle_.push_back(get<2>(running_.top()));
        std::ranges::push_heap(idle_, std::greater());
        for (const Dependency& next : problem_.children(last)) {
          if (--waiting_[next.child] == 0) ready_.push(rank_of_[next.child]);
        }
      }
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

  void start(int task, int slot, double time, int cause, std::span<const SampleRow> rows, std::size_t sample) {
    const int processor = by_speed_[slot];
    const bool is_random = problem_.options.transfers.base != Shape::Base::none;
    for (const Dependency& input : problem_.parents(task)) {
      const TaskExecution& parent = executions_[input.parent];
      double transfer = parent.processor == processor ? 0 : problem_.transfer(input);
      if (transfer > 0 && is_random)
        transfer *= rows[plan_.row_of(problem_.tasks() + problem_.number_of(input))][sample];
      if (parent.finish + transfer >= time) std::tie(time, cause) = std::pair(parent.finish + transfer, input.parent);
    }
    const double length = problem_.time(task, processor) * rows[plan_.row_of(task)][sample];
    hazard_ += length * problem_.failure_rate(processor);
    executions_[task] = {task, processor, time, time + length};
    cause_[task] = cause;
    started_.push_back(task);
    running_.emplace(time + length, task, slot);
  }

  const SchedulingProblem& problem_;
  const DrawPlan& plan_;
  std::vector<int> by_rank_;
  std::vector<int> rank_of_;
  std::vector<int> by_speed_;
  std::vector<TaskExecution> executions_;  // By task.
  std::vector<std::size_t> waiting_;
  std::vector<int> cause_;  // The task whose end it started on.
  std::vector<int> started_;
  MinHeap<int> ready_;                             // Ranks.
  std::vector<int> idle_;                          // Places in `by_speed_`: a heap, unless tasks have their own times.
  int unused_ = 0;                                 // The places from this one on are idle too.
  MinHeap<std::tuple<double, int, int>> running_;  // The finish, the task and such a place.
  double hazard_ = 0;
};

}  // namespace

std::unique_ptr<Runner> dynamic_runner(const SchedulingProblem& problem, const DrawPlan& plan) {
  return std::make_unique<DynamicRunner>(problem, plan);
}

}  // namespace peps
