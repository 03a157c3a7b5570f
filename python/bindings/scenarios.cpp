#include "bindings.hpp"
#include "study/text.hpp"

namespace peps::python {

void bind_scenarios(py::module_& module) {
  py::class_<Forecast>(module, "Forecast")
      .def_readonly("solution", &Forecast::solution)
      .def_readonly("policy", &Forecast::policy)
      .def_readonly("plan", &Forecast::plan)
      .def_readonly("cdf", &Forecast::cdf)
      .def("summary", py::overload_cast<const Forecast&>(&summary))
      .def("trace", [](const Forecast& found) { return py::bytes(paje_trace(found)); })
      .def("executions", [](const Forecast& found) {
        std::vector<std::tuple<int, int, double, double>> executions;
        for (const auto& [job, processor, start, finish] : found.run)
          executions.emplace_back(job + 1, processor + 1, start, finish);
        return executions;
      });

  py::class_<Source>(module, "Scenario")
      .def(py::init([](std::string name, const py::bytes& text) {
             return Source{std::move(name), text};
           }),
           "name"_a, "text"_a)
      .def(
          "first_run",
          [](const Source& scenario, const Point& point, const SampleOptions& options) {
            return first_run(scenario, parameters_of(point), options);
          },
          "point"_a, "options"_a, Unlocked());
}

}  // namespace peps::python
