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

MakespanOptions make_options(std::optional<double> processors, const std::optional<std::filesystem::path>& platform,
                             const std::string& durations, const std::string& transfers, const std::string& method,
                             std::optional<double> deadline, bool cycle, const SampleOptions& sampling) {
  if (processors && platform) throw InputError("give processors or a platform, not both");
  return {platform     ? load_platform(*platform)
          : processors ? Platform::alike(*processors)
                       : Platform(),
          parse_law(durations).shape,
          parse_law(transfers).shape,
          method,
          deadline,
          cycle,
          sampling};
}

}  // namespace

void bind_workflows(py::module_& module) {
  py::class_<Workflow>(module, "Workflow")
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

  py::class_<MakespanOptions>(module, "MakespanOptions")
      .def(py::init(&make_options), "processors"_a, "platform"_a, "durations"_a, "transfers"_a, "method"_a,
           "deadline"_a, "cycle"_a, "sampling"_a);

  py::class_<Makespan>(module, "Makespan")
      .def_readonly("solution", &Makespan::solution)
      .def_readonly("cdf", &Makespan::cdf)
      .def("summary", py::overload_cast<const Makespan&>(&summary))
      .def(
          "line", [](const Makespan& found, const Workflow& workflow) { return json_line(to_json(found, workflow)); },
          "workflow"_a)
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

  module.def(
      "compare",
      [](const Workflow& workflow, const MakespanOptions& options,
         const std::vector<std::pair<std::string, std::optional<py::bytes>>>& given) {
        std::vector<Contender> contenders;
        for (const auto& [name, table] : given)
          contenders.push_back({name, table ? std::optional(parse_schedule({name, *table}, workflow)) : std::nullopt});
        const py::gil_scoped_release unlocked;
        return compare(workflow, options, contenders);
      },
      "workflow"_a, "options"_a, "contenders"_a);
  module.def(
      "pareto_front",
      [](const Workflow& workflow, const MakespanOptions& options, const std::string& against) {
        return pareto_front(workflow, options, tradeoff_named(against));
      },
      "workflow"_a, "options"_a, "against"_a, Unlocked());
}

}  // namespace peps::python
