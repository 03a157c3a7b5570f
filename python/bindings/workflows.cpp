#include "bindings.hpp"
#include "input/law_text.hpp"
#include "study/makespans.hpp"

namespace peps::python {
namespace {

using TaskRow = std::tuple<std::string, std::optional<double>, std::optional<std::string>, std::vector<double>, double>;
using DependencyRow = std::tuple<std::string, std::string, double, double>;

Workflow build(const std::vector<TaskRow>& tasks, const std::vector<DependencyRow>& dependencies) {
  WorkflowBuilder builder("the graph", interruptible());
  for (const auto& [name, duration, text, times, cores] : tasks)
    builder.add_task(name, duration, text ? std::optional(parse_law(*text)) : std::nullopt, times, {}, cores);
  for (const auto& [parent, child, bytes, time] : dependencies) builder.add_dependency(parent, child, bytes, time);
  return std::move(builder).finish();
}

using Given = std::pair<std::string, std::optional<py::bytes>>;  // A name, and any table of a schedule.

WorkflowQuestion make_question(const Workflow& workflow, const std::optional<std::filesystem::path>& platform,
                               const std::string& durations, const std::string& transfers, const std::string& method,
                               std::optional<double> deadline, bool cycle, const SampleOptions& sampling,
                               const std::vector<Given>& contenders, const std::optional<std::string>& against) {
  WorkflowQuestion question{
      {{}, parse_law(durations).shape, parse_law(transfers).shape, method, deadline, cycle, sampling}};
  if (platform) question.platform = read_source(*platform);
  for (const auto& [name, table] : contenders)
    question.contenders.push_back(
        {name, table ? std::optional(parse_schedule({name, *table}, workflow)) : std::nullopt});
  if (against) question.front = tradeoff_named(*against);
  return question;
}

}  // namespace

void bind_workflows(py::module_& module) {
  py::class_<Workflow, std::shared_ptr<Workflow>>(module, "Workflow")
      .def(py::init([](std::string name, const py::bytes& bytes) {
             Source source{std::move(name), bytes};
             const py::gil_scoped_release unlocked;
             return parse_workflow(std::move(source), interruptible());
           }),
           "name"_a, "text"_a)
      .def_static("build", &build, "tasks"_a, "dependencies"_a)
      .def_property_readonly(
          "size",
          [](const Workflow& workflow) { return std::pair(workflow.tasks.size(), workflow.dependencies.size()); })
      .def_property_readonly("warnings", [](const Workflow& workflow) { return json_line(workflow.warnings); });

  py::class_<WorkflowQuestion>(module, "WorkflowQuestion")
      .def(py::init(&make_question), "workflow"_a, "platform"_a, "durations"_a, "transfers"_a, "method"_a, "deadline"_a,
           "cycle"_a, "sampling"_a, "contenders"_a, "against"_a);

  py::class_<Makespan>(module, "Makespan")
      .def_readonly("solution", &Makespan::solution)
      .def_readonly("cdf", &Makespan::cdf)
      .def("summary", py::overload_cast<const Makespan&>(&summary))

      .def(
          "table",
          [](const Makespan& found, const Workflow& workflow) { return py::bytes(schedule_table(found, workflow)); },
          "workflow"_a)
      .def(
          "names",
          [](const Makespan& found, const Workflow& workflow) {
            Json names = Json::array();
            for (const TaskExecution& execution : found.plan) names.push_back(workflow.tasks[execution.task].name);
            return json_line(names);
          },
          "workflow"_a)
      .def(
          "trace",
          [](const Makespan& found, const Workflow& workflow) { return py::bytes(paje_trace(found, workflow)); },
          "workflow"_a);
}

}  // namespace peps::python
