#include "bindings.hpp"

namespace peps::python {

void bind_sampling(py::module_& module) {
  py::class_<SampleOptions>(module, "SampleOptions")
      .def(py::init([](std::optional<std::int64_t> samples, std::optional<double> precision, std::uint64_t seed,
                       bool keep, const SolveOptions& shared) {
             SampleOptions options{samples, precision, seed, keep, shared.lumping, shared.phases, shared.resources};
             options.validate();
             return options;
           }),
           "samples"_a, "precision"_a, "seed"_a, "keep"_a, "shared"_a);

  py::class_<Draws>(module, "Draws")
      .def_readonly("automata", &Draws::automata)
      .def_readonly("event_names", &Draws::event_names)
      .def("states", [](const Draws& draws) { return to_array(draws.states); })
      .def("times", [](const Draws& draws) { return to_array(draws.times); })
      .def("events", [](const Draws& draws) { return to_array(draws.events); });

  py::class_<Sampling>(module, "Sampling")
      .def_readonly("samples", &Sampling::samples)
      .def_readonly("events", &Sampling::events)
      .def_readonly("horizon", &Sampling::horizon)
      .def_readonly("draws", &Sampling::draws)
      .def_property_readonly("coupling", [](const Sampling& sampling) {
        return sampling.coupling ? std::optional(std::pair(sampling.coupling->mean, sampling.coupling->longest))
                                 : std::nullopt;
      });

  module.def("trajectory", &trajectory, "network"_a, "until"_a, "options"_a, Unlocked());
}

}  // namespace peps::python
