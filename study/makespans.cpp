#include "study/makespans.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "study/text.hpp"

namespace peps {

std::vector<std::pair<std::string, double>> most_critical(const Makespan& found, const Workflow& workflow) {
  constexpr std::size_t most_listed = 10;
  std::vector<std::size_t> tasks;
  for (std::size_t task = 0; task < found.by_task.size(); ++task) {
    if (found.by_task[task].criticality > 0) tasks.push_back(task);
  }
  // A long task that is often critical matters more than a short one that always is.
  std::ranges::stable_sort(
      tasks, {}, [&](std::size_t task) { return -found.by_task[task].criticality * workflow.tasks[task].duration; });
  tasks.resize(std::min(tasks.size(), most_listed));
  std::ranges::stable_sort(tasks, {}, [&](std::size_t task) { return -found.by_task[task].criticality; });
  std::vector<std::pair<std::string, double>> listed;
  for (const std::size_t task : tasks) listed.emplace_back(workflow.tasks[task].name, found.by_task[task].criticality);
  return listed;
}

Json to_json(const Makespan& found, const Workflow& workflow) {
  const Solution& solution = found.solution;
  Json json{{"scheduler", found.scheduler},
            {"kind", found.is_dynamic ? "dynamic" : "static"},
            {"processors", found.processors > 0 ? Json(found.processors) : Json()},
            {"tasks", found.tasks},
            {"work", found.work},
            {"critical_path", found.critical_path},
            {"planned", found.planned},
            {"results", to_json(solution.results)},
            {"robustness", to_json(found.robustness)},
            {"critical_tasks", Json::object()},
            {"method", solution.statistics.methods[0]},
            {"seconds", solution.statistics.seconds},
            {"warnings", solution.warnings}};
  for (const auto& [name, share] : most_critical(found, workflow)) json["critical_tasks"][name] = share;
  if (solution.sampling) add_sampling(json, *solution.sampling);
  if (!std::isnan(solution.states)) json["states"] = static_cast<std::int64_t>(solution.states);
  return json;
}

std::string plan_of(const Makespan& found, const Workflow& workflow) {
  constexpr std::size_t most_shown = 40;
  if (found.processors == 0 || found.is_dynamic || found.tasks > most_shown) return "";
  std::map<int, std::vector<std::string>> tasks;
  for (const TaskExecution& execution : found.plan)
    tasks[execution.processor].push_back(
        fmt::format("{} at {:.4g}", workflow.tasks[execution.task].name, execution.start));
  std::string text;
  for (const auto& [processor, listed] : tasks)
    text += fmt::format("  processor {}: {}\n", processor + 1, fmt::join(listed, ", "));
  return text;
}

std::string page_of(const Makespan& found, const Workflow& workflow) {
  std::string page = summary(found) + "\n\n" + result_table(found.solution.results);
  if (found["sd"].value > 0) page += "\n" + result_table(found.robustness, table_digits(), "robustness");
  const auto critical = most_critical(found, workflow);
  if (!critical.empty()) page += "\nHow often these tasks decide it:\n";
  for (const auto& [name, share] : critical) page += fmt::format("  {:5.1f}%  {}\n", 100 * share, name);
  const std::string plan = plan_of(found, workflow);
  return plan.empty() ? page : page + "\nThe plan, on mean durations:\n" + plan;
}

std::string summary(const Makespan& found) {
  const Solution& solution = found.solution;
  const std::string where = found.processors == 0
                                ? "as many processors as needed"
                                : fmt::format("{} processor{}, {}", found.processors, found.processors == 1 ? "" : "s",
                                              found.is_dynamic ? "scheduled as each run unfolds"
                                                               : "in the static order of " + found.scheduler);
  const std::string how = !solution.sampling ? solution.statistics.methods[0]
                          : found["sd"].error == 0
                              ? "fixed durations"
                              : format_count(static_cast<double>(solution.sampling->samples)) + " samples";
  const bool can_fail = std::ranges::count(solution.results, "success", &Result::name) > 0;
  return fmt::format("{} task{} on {} ({}, {:.3f} s)\nWork {:.6g}, critical path {:.6g}, planned {:.6g}{}",
                     format_count(static_cast<double>(found.tasks)), found.tasks == 1 ? "" : "s", where, how,
                     solution.statistics.seconds, found.work, found.critical_path, found.planned,
                     can_fail ? ". Times are as if no processor fails" : "");
}

}  // namespace peps
