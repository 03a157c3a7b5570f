// One run of a task graph, under a scheduler that decides as it goes. The scheduler says only which ready task starts
// where; this knows when tasks are ready, when their inputs arrive, and how long they take.
#pragma once

#include "sim/workflow/draws.hpp"

namespace peps {

class TaskGraphRun {
 public:
  /// The arguments must outlive it.
  TaskGraphRun(const SchedulingProblem& problem, const DrawPlan& plan)
      : problem_(problem),
        plan_(plan),
        executions_(problem.tasks()),
        waiting_(problem.tasks()),
        causes_(problem.tasks()) {}

  /// Starts afresh, on one sample of these rows. Calls `release(task)` for each task that has no parent.
  template <class Release>
  void begin(std::span<const SampleRow> rows, std::size_t sample, const Release& release) {
    rows_ = rows;
    sample_ = sample;
    hazard_ = 0;
    unfinished_ = problem_.tasks();
    for (int task = 0; task < problem_.tasks(); ++task) {
      waiting_[task] = problem_.parents(task).size();
      if (waiting_[task] == 0) release(task);
    }
  }

  /// A processor takes a ready task at `time`, which is when the task `cause` ended, and waits for its inputs. Returns
  /// when it will finish.
  double start(int task, int processor, double time, int cause = -1) {
    const bool is_random = problem_.options.transfers.base != Shape::Base::none;
    for (const Dependency& input : problem_.parents(task)) {
      const TaskExecution& parent = executions_[input.parent];
      double transfer = problem_.transfer(input, parent.processor, processor);
      if (transfer > 0 && is_random) transfer *= variate(problem_.tasks() + problem_.number_of(input));
      if (parent.finish + transfer >= time) std::tie(time, cause) = std::pair(parent.finish + transfer, input.parent);
    }
    const double length = problem_.time(task, processor) * variate(task);
    hazard_ += length * problem_.failure_rate(processor);
    executions_[task] = {task, processor, time, time + length};
    causes_[task] = cause;
    return time + length;
  }

  /// Calls `release(child)` for each task that was waiting only for this one.
  template <class Release>
  void finish(int task, const Release& release) {
    --unfinished_;
    for (const Dependency& next : problem_.children(task)) {
      if (--waiting_[next.child] == 0) release(next.child);
    }
  }

  [[nodiscard]] bool is_done() const { return unfinished_ == 0; }
  [[nodiscard]] const TaskExecution& execution(int task) const { return executions_[task]; }
  /// The task whose end it started on, or -1.
  [[nodiscard]] int cause(int task) const { return causes_[task]; }
  /// The failures expected so far.
  [[nodiscard]] double hazard() const { return hazard_; }

 private:
  [[nodiscard]] double variate(std::size_t item) const { return rows_[plan_.row_of(item)][sample_]; }

  const SchedulingProblem& problem_;
  const DrawPlan& plan_;
  std::span<const SampleRow> rows_;
  std::size_t sample_ = 0;
  std::vector<TaskExecution> executions_;  // These three are by task.
  std::vector<std::size_t> waiting_;
  std::vector<int> causes_;
  int unfinished_ = 0;
  double hazard_ = 0;
};

}  // namespace peps
