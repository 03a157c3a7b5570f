// Static schedulers. Each needs at least one processor.
#pragma once

#include "sim/workflow/scheduling_problem.hpp"

namespace peps {

/// Topcuoglu, Hariri and Wu. Tasks go by falling upward rank to where they finish first, into gaps too.
Schedule heft(const SchedulingProblem& problem);
/// The same authors'. The critical path goes to the processor that runs it fastest.
Schedule cpop(const SchedulingProblem& problem);
/// Arabnejad and Barbosa. It adds to each finish an optimistic time from there to the end.
Schedule peft(const SchedulingProblem& problem);
/// Dongarra, Jeannot, Saule and Shi: HEFT on the finish times the failure rate.
Schedule reliable_heft(const SchedulingProblem& problem);
/// HEFT on means plus one deviation, with finish times taken as normal.
Schedule robust_heft(const SchedulingProblem& problem);

/// Canon and Jeannot's meta-greedy method: a beam of partial schedules, of which the dominated are dropped at each
/// task.
std::vector<Schedule> meta_greedy(const SchedulingProblem& problem, Tradeoff tradeoff);

}  // namespace peps
