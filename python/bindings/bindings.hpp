// What the parts of the extension module share.
#pragma once

#include <pybind11/functional.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <peps/peps.hpp>

namespace peps::python {

namespace py = pybind11;
using namespace py::literals;  // NOLINT(google-build-using-namespace)

using Unlocked = py::call_guard<py::gil_scoped_release>;
using Point = std::vector<std::pair<std::string, Parameter::Value>>;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

inline Parameters parameters_of(const Point& point) {
  Parameters parameters;
  for (const auto& [name, value] : point) parameters.emplace_back(name, value);
  return parameters;
}

/// The array takes over the values.
template <class T>
py::array_t<T> to_array(std::vector<T> values) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const std::span<T> data(*owned);
  const py::capsule owner(owned.release(), [](void* held) { delete static_cast<std::vector<T>*>(held); });
  return py::array_t<T>(std::ssize(data), data.data(), owner);
}

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// The defaults, with a hook that lets Ctrl-C raise.
Resources interruptible();
std::string in_python_terms(std::string_view message);

void bind_models(py::module_& module);
void bind_options(py::module_& module);
void bind_solving(py::module_& module);
void bind_sampling(py::module_& module);
void bind_workflows(py::module_& module);
void bind_scenarios(py::module_& module);
void bind_sweeps(py::module_& module);

}  // namespace peps::python
