#include "bindings.hpp"
#include "study/json.hpp"
#include "study/store.hpp"

namespace peps::python {

void bind_sweeps(py::module_& module) {
  py::class_<Study>(module, "Study")
      .def(py::init([](const Model& model, std::vector<double> times, bool sensitivity, const SolveOptions& options,
                       const std::string& engine, const SampleOptions& sampling, bool is_sweep) {
             return Study(model, {std::move(times), sensitivity, options, engine_named(engine), sampling}, is_sweep);
           }),
           "model"_a, "times"_a, "sensitivity"_a, "options"_a, "engine"_a, "sampling"_a, "is_sweep"_a)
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
          "point"_a, Unlocked());

  py::class_<Grid>(module, "Grid")
      .def(py::init())
      .def("add", py::overload_cast<std::vector<std::string>, std::vector<Parameter::Value>>(&Grid::add), "names"_a,
           "values"_a)
      .def(
          "add_points",
          [](Grid& grid, const std::filesystem::path& path, const Model& model) {
            add_points(grid, read_source(path), model.identifiers(), interruptible());
          },
          "path"_a, "model"_a)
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
