#include "makespan_command.hpp"

#include <fmt/format.h>

#include <map>

#include "input/law_text.hpp"
#include "report.hpp"
#include "solution_writer.hpp"
#include "study/makespans.hpp"

namespace peps::cli {
namespace {

std::vector<Platform> platforms_of(const WorkflowArguments& arguments) {
  if (!arguments.platform.empty()) return {load_platform(arguments.platform)};
  if (arguments.processors.empty()) return {Platform()};
  std::vector<Platform> platforms;
  for (const double count : parse_numbers(arguments.processors, "number of processors"))
    platforms.push_back(Platform::alike(count));
  return platforms;
}

std::vector<Contender> contenders_of(const WorkflowArguments& arguments, const Workflow& workflow) {
  std::vector<Contender> contenders;
  for (const std::string& name : arguments.schedulers) contenders.push_back({name});
  for (const std::string& path : arguments.schedules)
    contenders.push_back({path, parse_schedule(read_source(path), workflow)});
  if (contenders.empty()) contenders.emplace_back();
  return contenders;
}

// A small plan, processor by processor.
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

Entry entry_of(const Makespan& found, const Workflow& workflow, bool is_front) {
  std::string page = summary(found) + "\n\n" + result_table(found.solution.results, 9);
  if (found["sd"].value > 0) page += "\n" + result_table(found.robustness, 9, "robustness");
  const auto critical = most_critical(found, workflow);
  if (!critical.empty()) page += "\nHow often these tasks decide it:\n";
  for (const auto& [name, share] : critical) page += fmt::format("  {:5.1f}%  {}\n", 100 * share, name);
  const std::string plan = plan_of(found, workflow);
  if (!plan.empty()) page += "\nThe plan, on mean durations:\n" + plan;
  return {{{"processors", found.processors > 0 ? std::to_string(found.processors) : ""},
           {"scheduler", found.scheduler},
           {"kind", found.is_dynamic ? "dynamic" : "static"},
           {"planned", fmt::format("{:.10g}", found.planned)}},
          found.solution.results,
          to_json(found, workflow),
          page,
          true,
          is_front ? plan : ""};
}

}  // namespace

void run_makespan(const std::string& path, WorkflowArguments arguments, bool is_front, const Destinations& to,
                  Terminal& terminal) {
  MakespanOptions& options = arguments.options;
  options.durations = parse_law(arguments.durations).shape;
  options.transfers = parse_law(arguments.transfers).shape;
  const Workflow workflow = load_workflow(path, options.sampling.resources);
  for (const std::string& warning : workflow.warnings) terminal.say(warning);
  const std::vector<Contender> contenders = contenders_of(arguments, workflow);
  const std::vector<Platform> platforms = platforms_of(arguments);
  Report report(to, terminal);
  report.write([&] {
    for (const Platform& platform : platforms) {
      options.platform = platform;
      const std::vector<Makespan> all = is_front ? pareto_front(workflow, options, tradeoff_named(arguments.against))
                                                 : compare(workflow, options, contenders);
      terminal.clear();
      for (const Makespan& found : all) {
        for (const std::string& warning : found.solution.warnings) terminal.say(warning);
        report.add(entry_of(found, workflow, is_front));
        const bool is_alone = !is_front && platforms.size() * all.size() == 1;
        if (!to.save.empty()) report.attach(to.save, is_alone, schedule_table(found, workflow));
        if (!to.trace.empty()) report.attach(to.trace, is_alone, paje_trace(found, workflow));
      }
      report.finish_point();
    }
  });
}

}  // namespace peps::cli
