#include <chrono>
#include <sstream>

#include "bindings.hpp"
#include "study/json.hpp"
#include "study/text.hpp"

namespace peps::python {
namespace {

using Show = std::function<void(std::string, std::optional<double>)>;

// Takes the interpreter's lock a few times a second, to let Ctrl-C raise and to show progress.
ProgressHook hook_for(Show show) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds period(50);
  return [show = std::move(show), period, next = Clock::now() + period](const Progress& progress) mutable {
    if (Clock::now() < next) return true;
    const py::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (show) show(std::string(progress.stage), progress.fraction);
    next = Clock::now() + period;
    return true;
  };
}

SolveOptions make_options(std::optional<double> tolerance, const std::optional<std::string>& method, bool lumping,
                          bool distribution, std::optional<int> threads,
                          const std::optional<std::variant<double, std::string>>& memory, std::optional<int> phases,
                          std::optional<Show> show) {
  SolveOptions options{.distribution = distribution, .lumping = lumping, .phases = phases};
  options.tolerance = tolerance.value_or(options.tolerance);
  if (method) options.method = method_named(*method);
  options.resources.threads = threads.value_or(options.resources.threads);
  if (memory)
    options.resources.memory = memory->index() == 0 ? std::get<0>(*memory) : parse_bytes(std::get<1>(*memory));
  options.resources.progress = hook_for(std::move(show).value_or(nullptr));
  options.validate();
  return options;
}

void bind_solutions(py::module_& module) {
  py::class_<Distribution>(module, "Distribution")
      .def_property_readonly("automata", &Distribution::automata)
      .def_property_readonly("error", &Distribution::error)
      .def_property_readonly("probabilities",
                             [](const py::object& self) {
                               const std::span<const double> p = self.cast<const Distribution&>().probabilities();
                               py::array_t<double> view(std::ssize(p), p.data(), self);
                               view.attr("flags").attr("writeable") = false;
                               return view;
                             })
      .def("states", [](const Distribution& distribution) { return to_array(distribution.states()); })
      .def(
          "marginal",
          [](const Distribution& distribution, const std::vector<int>& automata) {
            return to_array(distribution.marginal(automata));
          },
          "automata"_a);

  py::class_<Solution>(module, "Solution")
      .def_readonly("time", &Solution::time)
      .def_readonly("states", &Solution::states)
      .def_readonly("solved_states", &Solution::solved_states)
      .def_readonly("closed_classes", &Solution::closed_classes)
      .def_property_readonly("warnings", [](const Solution& solution) { return json_line(solution.warnings); })
      .def_readonly("distribution", &Solution::distribution)
      .def_readonly("sampling", &Solution::sampling)
      .def_property_readonly("error_title", [](const Solution& solution) { return error_title(solution.results); })
      .def_property_readonly("methods", [](const Solution& solution) { return solution.statistics.methods; })
      .def_property_readonly("sweeps", [](const Solution& solution) { return solution.statistics.sweeps; })
      .def_property_readonly("seconds", [](const Solution& solution) { return solution.statistics.seconds; })
      .def("results",
           [](const Solution& solution) {
             using Slopes = std::map<std::string, std::pair<double, double>>;
             std::vector<std::tuple<std::string, double, double, Slopes, std::string, std::optional<double>>> results;
             for (const Result& result : solution.results) {
               Slopes slopes;
               for (const auto& [name, slope] : result.derivatives)
                 slopes[name] = {slope, result.derivative_errors.at(name)};
               results.emplace_back(result.name, result.value, result.error, slopes, name_of(result.kind),
                                    result.change);
             }
             return results;
           })
      .def("convergence",
           [](const Solution& solution) {
             std::vector<std::tuple<long, double, bool>> samples;
             for (const auto& [sweeps, residual, is_proof] : solution.statistics.convergence)
               samples.emplace_back(sweeps, residual, is_proof);
             return samples;
           })
      .def(
          "summary",
          [](const Solution& solution, const Point& point) { return summary(parameters_of(point), solution); },
          "point"_a);

  module.def(
      "rounded",
      [](double value, double error, const std::string& kind, std::optional<double> change) {
        const auto known = static_cast<Result::Kind>(index_of_name(kind, kind_names(), "kind"));
        const Rounded text = rounded({{}, value, error, known, change}, 12);
        return std::pair(text.value, text.error);
      },
      "value"_a, "error"_a, "kind"_a, "change"_a);
}

void bind_generators(py::module_& module) {
  py::class_<Generator>(module, "Generator")
      .def(py::init([](const Network& network, const SolveOptions& options) {
             const py::gil_scoped_release unlocked;
             return Generator(network, options);
           }),
           "network"_a, "options"_a)
      .def_property_readonly("size", &Generator::size)
      .def(
          "multiply",
          [](const Generator& generator, const Array<double>& x, bool transposed) {
            std::optional<py::gil_scoped_release> unlocked(std::in_place);
            std::vector<double> product =
                generator.multiply({x.data(), static_cast<std::size_t>(x.size())}, transposed);
            unlocked.reset();
            return to_array(std::move(product));
          },
          "x"_a, "transposed"_a)
      .def("matrix", [](const Generator& generator) {
        std::optional<py::gil_scoped_release> unlocked(std::in_place);
        CompressedRows<> rows = generator.matrix(interruptible().progress);
        unlocked.reset();
        return std::tuple(to_array(std::move(rows.values)), to_array(std::move(rows.columns)),
                          to_array(std::move(rows.first)));
      });

  module.def(
      "network_from_generator",
      [](const Array<double>& values, const Array<int>& columns, const Array<std::size_t>& first,
         std::optional<std::int64_t> start, const std::vector<std::pair<std::string, Array<double>>>& rewards) {
        std::vector<std::pair<std::string, std::vector<double>>> copies;
        for (const auto& [name, array] : rewards) copies.emplace_back(name, to_vector(array));
        const py::gil_scoped_release unlocked;
        return network_from_generator({to_vector(first), to_vector(columns), to_vector(values)}, start, copies);
      },
      "values"_a, "columns"_a, "first"_a, "start"_a, "rewards"_a);
}

}  // namespace

Resources interruptible() { return {.progress = hook_for(nullptr)}; }

void bind_options(py::module_& module) {
  py::class_<SolveOptions>(module, "Options")
      .def(py::init(&make_options), "tolerance"_a, "method"_a, "lumping"_a, "distribution"_a, "threads"_a, "memory"_a,
           "phases"_a, "show"_a);
}

void bind_solving(py::module_& module) {
  bind_solutions(module);
  bind_generators(module);

  module.def(
      "solve", [](const Network& network, const SolveOptions& options) { return solve(network, options); }, "network"_a,
      "options"_a, Unlocked());
  module.def(
      "solve_at",
      [](const Network& network, const std::vector<double>& times, const SolveOptions& options) {
        return solve_at(network, times, options);
      },
      "network"_a, "times"_a, "options"_a, Unlocked());
  module.def(
      "check",
      [](const Model& model, const Point& point, const SolveOptions& options) {
        const Parameters parameters = parameters_of(point);
        const Findings findings =
            check(model.network(parameters, options.resources), {options.lumping, options.resources});
        return std::pair(json_line(to_json(parameters, findings)),
                         json_line(report(parameters, findings, options.resources.memory)));
      },
      "model"_a, "point"_a, "options"_a, Unlocked());
  module.def(
      "export",
      [](const Network& network, const std::string& format, const SolveOptions& options) {
        std::ostringstream text;
        exporter(format)(network, text, options.resources);
        return std::move(text).str();
      },
      "network"_a, "format"_a, "options"_a, Unlocked());
}

}  // namespace peps::python
