// Makespans as JSON and text.
#pragma once

#include "sim/workflow/makespan.hpp"
#include "study/json.hpp"

namespace peps {

Json to_json(const Makespan& found, const Workflow& workflow);

/// One line on what was scheduled, and how its law was found.
std::string summary(const Makespan& found);

/// Processor by processor. It is empty unless the plan is static and small.
std::string plan_of(const Makespan& found, const Workflow& workflow);

/// All that a person is shown of one schedule.
std::string page_of(const Makespan& found, const Workflow& workflow);

/// The tasks that most often decide the makespan, with how often.
std::vector<std::pair<std::string, double>> most_critical(const Makespan& found, const Workflow& workflow);

}  // namespace peps
