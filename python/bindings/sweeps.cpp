#include "bindings.hpp"
#include "study/columns.hpp"
#include "study/json.hpp"
#include "study/store.hpp"

namespace peps::python {
namespace {

using Table = std::vector<std::pair<std::string, std::vector<Cell>>>;

// The leading columns, the labels and the results of some rows in JSON.
std::array<Table, 3> tables_of(const Study& study, const std::vector<std::string>& lines,
                               const std::vector<std::string>& reserved) {
  std::vector<Row> rows;
  for (const std::string& line : lines) rows.push_back(row_from_json(Json::parse(line), study));
  const Columns columns(study, rows);
  const auto table = [&](const std::vector<std::string>& titles, const auto& cells_of) {
    Table found;
    for (const std::string& title : titles) found.push_back({title, {}});
    for (const Row& row : rows) {
      for (std::size_t i = 0; Cell & cell : cells_of(row)) found.at(i++).second.push_back(std::move(cell));
    }
    return found;
  };
  // A stored row may list its parameters in another order.
  const auto leading = [&](const Row& row) {
    Parameters parameters;
    for (const Parameter& first : rows[0].parameters)
      parameters.push_back(*std::ranges::find(row.parameters, first.name, &Parameter::name));
    return leading_cells(parameters, row.time);
  };
  return {table(columns.leading(), leading),
          table(columns.labels(), [&](const Row& row) { return columns.label_cells(row); }),
          table(columns.result_titles(reserved), [&](const Row& row) { return columns.result_cells(row); })};
}

}  // namespace

void bind_sweeps(py::module_& module) {
  module.def("result_titles", &result_titles, "results"_a, "has_changes"_a, "varied"_a, "taken"_a);

  py::class_<Row>(module, "Row")
      .def_property_readonly("makespan", [](const Row& row) { return row.makespan.get(); })
      .def_property_readonly("forecast", [](const Row& row) { return row.forecast.get(); });

  py::class_<Study>(module, "Study")
      .def_static(
          "of_model",
          [](const Model& model, std::vector<double> times, bool sensitivity, const SolveOptions& options,
             const std::string& engine, const SampleOptions& sampling, bool is_sweep) {
            return Study(model, {std::move(times), sensitivity, options, engine_named(engine), sampling}, is_sweep);
          },
          "model"_a, "times"_a, "sensitivity"_a, "options"_a, "engine"_a, "sampling"_a, "is_sweep"_a)
      .def_static(
          "of_workflow",
          [](const std::shared_ptr<Workflow>& workflow, const WorkflowQuestion& question) {
            return Study(workflow, question);
          },
          "workflow"_a, "question"_a)
      .def_static(
          "of_scenario", [](const Source& scenario, const SampleOptions& options) { return Study(scenario, options); },
          "scenario"_a, "options"_a)
      .def("times", &Study::times)
      .def(
          "check", [](const Study& study, const Point& point) { study.check(parameters_of(point)); }, "point"_a)
      .def(
          "answer", [](Study& study, const Point& point) { return study.answer(parameters_of(point)); }, "point"_a,
          Unlocked())
      .def(
          "solve", [](Study& study, const Point& point) { return study.solve(parameters_of(point)); }, "point"_a,
          Unlocked())
      .def(
          "lines",
          [](Study& study, const Point& point) {
            std::vector<std::string> lines;
            for (const Row& row : study.rows(parameters_of(point))) lines.push_back(json_line(to_json(row, study)));
            return lines;
          },
          "point"_a, Unlocked())
      .def(
          "line", [](const Study& study, const Row& row) { return json_line(to_json(row, study)); }, "row"_a)
      .def("tables", &tables_of, "lines"_a, "reserved"_a, Unlocked());

  py::class_<Grid>(module, "Grid")
      .def(py::init())
      .def("add", py::overload_cast<std::vector<std::string>, std::vector<Parameter::Value>>(&Grid::add), "names"_a,
           "values"_a)
      .def(
          "add_points",
          [](Grid& grid, const std::filesystem::path& path, const Study& study) {
            study.add_points(grid, read_source(path));
          },
          "path"_a, "study"_a)
      .def(
          "points",
          [](const Grid& grid, const std::string& shard) {
            const Shard share = Shard::parse(shard);
            std::vector<Point> points;
            for (std::size_t i = 0; i < grid.size(); ++i) {
              if (!share.has(i)) continue;
              Point& point = points.emplace_back();
              for (const Parameter& parameter : grid[i]) point.emplace_back(parameter.name, parameter.value);
            }
            return points;
          },
          "shard"_a);

  py::class_<Store>(module, "Store")
      .def(py::init<std::filesystem::path, const Study&>(), "path"_a, "study"_a, py::keep_alive<1, 3>())
      .def(
          "lines_of", [](const Store& store, const Point& point) { return store.lines_of(parameters_of(point)); },
          "point"_a)
      .def(
          "add", [](Store& store, const std::vector<std::string>& lines) { store.add(lines); }, "lines"_a)
      .def("close", &Store::close);
}

}  // namespace peps::python
