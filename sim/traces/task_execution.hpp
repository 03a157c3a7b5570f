// Stretches of work, of which plans and runs are made.
#pragma once

#include <span>

namespace peps {

struct TaskExecution {
  int task;
  int processor;
  double start;
  double finish;
};

/// Gives each execution with no processor the first that is free. They must be in order of their starts.
void seat(std::span<TaskExecution> executions);

}  // namespace peps
