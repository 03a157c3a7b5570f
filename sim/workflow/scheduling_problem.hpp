// A workflow on a platform: the times and laws that schedulers and samplers read.
#pragma once

#include "sim/workflow/makespan.hpp"

namespace peps {

class SchedulingProblem {
 public:
  /// Throws `InputError` if they do not fit each other. The workflow must outlive it.
  SchedulingProblem(const Workflow& workflow, const MakespanOptions& options);

  const Workflow& workflow;
  MakespanOptions options;
  std::vector<std::string> warnings = workflow.warnings;

  [[nodiscard]] int tasks() const { return static_cast<int>(workflow.tasks.size()); }
  [[nodiscard]] int processors() const { return static_cast<int>(options.platform.processors.size()); }

  /// A task's mean time on a processor; -1 stands for one of its own.
  [[nodiscard]] double time(int task, int processor) const {
    const Task& asked = workflow.tasks[task];
    return processor < 0         ? asked.duration
           : asked.times.empty() ? asked.duration * slowness_[processor]
                                 : asked.times[processor];
  }
  /// Its mean at speed 1; or if it has a time for each processor, the mean of those.
  [[nodiscard]] double duration(int task) const { return durations_[task]; }
  /// Its mean over the processors.
  [[nodiscard]] double usual_time(int task) const {
    return duration(task) * (workflow.tasks[task].times.empty() ? usual_slowness_ : 1);
  }
  [[nodiscard]] double failure_rate(int processor) const {
    return processor < 0 ? 0 : options.platform.processors[processor].failure_rate;
  }
  [[nodiscard]] const Shape& shape(int task) const {
    return workflow.tasks[task].shape ? *workflow.tasks[task].shape : options.durations;
  }

  /// The mean time of a transfer between two processors.
  [[nodiscard]] double transfer(const Dependency& dependency) const {
    return processors() < 2
               ? 0
               : dependency.time + options.platform.latency + dependency.bytes / options.platform.bandwidth;
  }

  /// The same between these two, which is nothing on one processor.
  [[nodiscard]] double transfer(const Dependency& dependency, int from, int to) const {
    return from == to ? 0 : transfer(dependency);
  }

  [[nodiscard]] std::span<const Dependency> parents(int task) const {
    return std::span(workflow.dependencies).subspan(first_parent_[task], first_parent_[task + 1] - first_parent_[task]);
  }
  [[nodiscard]] std::span<const Dependency> children(int task) const {
    return std::span(by_parent_).subspan(first_child_[task], first_child_[task + 1] - first_child_[task]);
  }
  /// Of one of `parents`, among all dependencies.
  [[nodiscard]] std::size_t number_of(const Dependency& dependency) const {
    return &dependency - workflow.dependencies.data();
  }

  /// By task: the longest path from its start to the end, on usual times and transfers.
  [[nodiscard]] std::vector<double> upward_ranks() const;

  /// Each time the ready task of the highest priority, the earliest among equals.
  [[nodiscard]] std::vector<int> list_by(std::span<const double> priorities) const;

  [[nodiscard]] bool can_fail() const { return options.platform.can_fail(); }
  /// Whether no duration or transfer is random.
  [[nodiscard]] bool is_fixed() const;

 private:
  void refuse_several_cores() const;
  void warn_of_free_transfers();
  std::vector<double> durations_;
  std::vector<double> slowness_;
  double usual_slowness_ = 1;
  std::vector<std::size_t> first_parent_;
  std::vector<std::size_t> first_child_;
  std::vector<Dependency> by_parent_;
};

}  // namespace peps
