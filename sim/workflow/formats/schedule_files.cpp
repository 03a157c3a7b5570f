// Schedules as tables and traces.
#include <fmt/format.h>

#include <algorithm>

#include "input/source.hpp"
#include "input/spreadsheet.hpp"
#include "peps/base/watchdog.hpp"
#include "sim/traces/paje.hpp"
#include "sim/workflow/makespan.hpp"

namespace peps {

Schedule parse_schedule(Source source, const Workflow& workflow) {
  require_text(source);
  const Resources resources;
  Watchdog watchdog(resources, "reading the schedule");
  const Spreadsheet table(std::make_shared<const Source>(std::move(source)), {"task"}, watchdog);
  const std::size_t task_column = table.column({"task"}).value();
  const std::optional<std::size_t> processor_column = table.column({"processor"});
  const std::optional<std::size_t> start_column = table.column({"start"});
  if (!processor_column) throw InputError(table.place(), "expected a column called 'processor'");
  std::vector<std::string> names;
  std::unordered_map<std::string, int> numbers;
  for (const Task& task : workflow.tasks) numbers.emplace(names.emplace_back(task.name), numbers.size());
  for (std::size_t task = 0; task < names.size(); ++task)
    numbers.try_emplace(csv_cells(csv_text(names[task]), ',')[0], task);
  Schedule schedule{{}, std::vector<int>(names.size(), -1)};
  std::vector<double> starts(names.size());
  for (const auto& [place, cells] : table.rows()) {
    if (!numbers.contains(cells[task_column]))
      throw InputError(place, fmt::format("there is no task '{}'", cells[task_column]),
                       suggestion(cells[task_column], names));
    const int task = schedule.order.emplace_back(numbers[cells[task_column]]);
    const std::string& cell = cells[*processor_column];
    const double processor = table.number(cell.substr(cell.find_first_of("pP") == 0 ? 1 : 0), place).value_or(0);
    if (!(processor >= 1 && processor <= Platform::most_processors && processor == std::trunc(processor)))
      throw InputError(place, fmt::format("'{}' is not a processor", cell), "they are numbered from 1");
    schedule.processor[task] = static_cast<int>(processor) - 1;
    const std::optional<double> start = start_column ? table.number(cells[*start_column], place) : 0;
    if (!start) throw InputError(place, fmt::format("the start '{}' is not a number", cells[start_column.value()]));
    starts[task] = *start;
  }
  std::ranges::stable_sort(schedule.order, {}, [&](int task) { return starts[task]; });
  return schedule;
}

std::string schedule_table(const Makespan& found, const Workflow& workflow) {
  const auto cell = [](double number) { return std::isnan(number) ? "" : fmt::to_string(number); };
  std::string text = "task,processor,start,finish,mean_finish,sd_finish,criticality\n";
  std::vector<TaskExecution> plan = found.plan;
  seat(plan);
  for (const auto& [task, processor, start, finish] : plan) {
    const Makespan::TaskFigures figures = found.by_task.empty() ? Makespan::TaskFigures() : found.by_task[task];
    text += csv_line({csv_text(workflow.tasks[task].name), std::to_string(processor + 1), cell(start), cell(finish),
                      cell(figures.finish), cell(figures.deviation), cell(figures.criticality)});
  }
  return text;
}

std::string paje_trace(const Makespan& found, const Workflow& workflow) {
  return paje_trace(found.run, [&](int task) { return workflow.tasks[task].name; });
}

}  // namespace peps
