#include "bindings.hpp"
#include "study/output.hpp"

namespace peps::python {

void bind_models(py::module_& module) {
  py::class_<Automaton>(module, "Automaton")
      .def_readonly("name", &Automaton::name)
      .def_readonly("size", &Automaton::size)
      .def("state_name", &Automaton::state_name, "position"_a);

  py::class_<Arrow>(module, "Arrow")
      .def_readonly("source", &Arrow::source)
      .def_readonly("target", &Arrow::target)
      .def_readonly("label", &Arrow::label)
      .def_readonly("synchronises", &Arrow::synchronises);

  py::class_<Network>(module, "Network")
      .def_readonly("name", &Network::name)
      .def_readonly("discrete", &Network::discrete)
      .def_readonly("automata", &Network::automata)
      .def(
          "keep_result",
          [](Network& network, const std::string& name) {
            std::erase_if(network.queries,
                          [&](const Query& query) { return query.name != name && query.open_range.empty(); });
          },
          "name"_a)
      .def(
          "arrows",
          [](const Network& network, std::vector<int> states) {
            states.resize(network.automata.size());
            return arrows_of(network, states);
          },
          "states"_a, Unlocked());

  py::class_<Model>(module, "Model")
      .def(py::init([](std::string name, const py::bytes& bytes, const std::optional<std::string>& dialect,
                       std::vector<std::string> results,
                       const std::vector<std::pair<std::string, py::bytes>>& properties, bool marginals) {
             std::string text = bytes;
             std::vector<Source> sources;
             for (const auto& [title, content] : properties) sources.push_back({title, content});
             const py::gil_scoped_release unlocked;
             return Model({std::move(name), std::move(text)},
                          {dialect ? std::optional(dialect_named(*dialect)) : std::nullopt, std::move(results),
                           std::move(sources), marginals, interruptible()});
           }),
           "name"_a, "text"_a, "dialect"_a, "results"_a, "properties"_a, "marginals"_a)
      .def(
          "constants", [](const Model& model, const Point& point) { return model.constants(parameters_of(point)); },
          "point"_a)
      .def(
          "network",
          [](const Model& model, const Point& point) { return model.network(parameters_of(point), interruptible()); },
          "point"_a, Unlocked());

  module.def(
      "read_text", [](const std::filesystem::path& path) { return py::bytes(read_source(path).text); }, "path"_a);
  module.def(
      "write_text",
      [](const std::filesystem::path& path, const py::bytes& text) { write_file(path, std::string(text)); }, "path"_a,
      "text"_a);
  module.def(
      "suggestion",
      [](const std::string& name, const std::vector<std::string>& known) { return suggestion(name, known); }, "name"_a,
      "known"_a);
}

}  // namespace peps::python
