// Makespans as JSON, CSV and text.
#pragma once

#include "sim/workflow/makespan.hpp"
#include "study/json.hpp"

namespace peps {

Json to_json(const Makespan& found, const Workflow& workflow);

/// One line on what was scheduled, and how its law was found.
std::string summary(const Makespan& found);

/// The tasks that most often decide the makespan, with how often.
std::vector<std::pair<std::string, double>> most_critical(const Makespan& found, const Workflow& workflow);

}  // namespace peps
