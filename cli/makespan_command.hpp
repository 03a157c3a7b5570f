// The commands on workflows.
#pragma once

#include "commands.hpp"

namespace peps::cli {

struct WorkflowArguments {
  std::string processors;
  std::string platform;
  std::vector<std::string> schedulers;
  std::vector<std::string> schedules;
  std::string durations = "fixed";
  std::string transfers = "fixed";
  std::string against = "robustness";
  MakespanOptions options;
};

/// With `is_front`, `peps schedule`.
void run_makespan(const std::string& path, WorkflowArguments arguments, bool is_front, const Destinations& to,
                  Terminal& terminal);

}  // namespace peps::cli
