// Traces in the Paje format, for ViTE and `pj_dump`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/traces/task_execution.hpp"

namespace peps {

/// Each processor is a container, whose state is the name of the task that it runs. Stints with no processor are given
/// the first that is free.
std::string paje_trace(std::vector<TaskExecution> executions, const std::function<std::string(int)>& task_name);

}  // namespace peps
