#include "bindings.hpp"

namespace {

namespace py = pybind11;

// A message quotes a line of the user's file, which need not be valid UTF-8.
template <class Error>
py::handle bind_error(py::module_& module, const char* name, py::handle base, const char* doc) {
  static const py::handle type = py::exception<Error>(module, name, base).release();
  type.attr("__doc__") = doc;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      py::set_error(type, py::bytes(peps::python::in_python_terms(error.what())).attr("decode")("utf-8", "replace"));
    }
  });
  return type;
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.doc() = "The C++ library, as the package uses it.";
  module.attr("version") = PEPS_VERSION;
  const py::handle error =
      bind_error<peps::Error>(module, "Error", PyExc_Exception, "The base of the errors that peps raises.");
  bind_error<peps::InputError>(module, "InputError", error, "The model or an option is wrong.");
  const py::handle limit = bind_error<peps::LimitError>(
      module, "LimitError", error, "There is no answer within the tolerance, the memory or a limit.");
  bind_error<peps::Unstable>(module, "Unstable", limit, "The system takes in work faster than it can do it.");
  module.def("in_python_terms", &peps::python::in_python_terms, py::arg("message"));

  peps::python::bind_options(module);
  peps::python::bind_models(module);
  peps::python::bind_sampling(module);
  peps::python::bind_solving(module);

  peps::python::bind_workflows(module);
  peps::python::bind_scenarios(module);
  peps::python::bind_sweeps(module);
}
