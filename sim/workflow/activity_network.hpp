// A scheduled workflow as a network of activities, each of which starts when those before it are done. The order on
// each processor is among its arcs, and a random transfer is an activity of its own.
#pragma once

#include "sim/workflow/scheduling_problem.hpp"

namespace peps {

struct ActivityNetwork {
  struct Link {
    int from;
    double delay = 0;
  };

  struct Activity {
    int task;             ///< -1 for a transfer, and for the end.
    std::size_t variate;  ///< Which random number it takes: a task's own, or those after them for the dependencies.
    const Shape* shape;
    double mean;
    double hazard;  ///< The failures expected of it.
    std::size_t first_link;
    std::size_t link_count;

    [[nodiscard]] Law law() const { return {*shape, mean}; }
  };

  /// Throws `InputError` if the schedule is not one of this problem, or can never finish.
  ActivityNetwork(const SchedulingProblem& problem, const Schedule& schedule);

  [[nodiscard]] std::span<const Link> links_of(const Activity& activity) const {
    return std::span(links).subspan(activity.first_link, activity.link_count);
  }

  /// On mean durations.
  [[nodiscard]] std::vector<double> finishes() const;

  /// The tasks, given when each activity finishes.
  [[nodiscard]] std::vector<TaskExecution> executions(std::span<const double> finishes) const;

  /// The mean, over the tasks, of how late each could be without delaying the end.
  [[nodiscard]] double slack() const;

  [[nodiscard]] bool is_fixed() const;

  std::vector<Activity> activities;  ///< Each after those that it waits for. The last is the end, which takes no time.
  std::vector<Link> links;           ///< Of each activity, in the order of their tasks.
  std::vector<int> activity_of;      ///< By task.
  std::vector<int> processor_of;     ///< By task.
};

}  // namespace peps
