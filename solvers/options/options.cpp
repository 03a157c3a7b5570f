#include "solvers/options/options.hpp"

#include <fmt/format.h>

namespace peps {

const std::vector<std::string>& method_names() {
  static const std::vector<std::string> names{
      "auto",  "direct",  "power",    "gauss-seidel", "backward-gauss-seidel", "sor", "backward-sor", "bicgstab",
      "gmres", "arnoldi", "anderson", "aggregation"};
  return names;
}

Method method_named(std::string_view name) {
  return static_cast<Method>(index_of_name(name, method_names(), "method"));
}

void SolveOptions::validate() const {
  if (!(tolerance >= least_tolerance && tolerance < 1)) {
    throw InputError(fmt::format("the tolerance must be at least {} and below 1, not {}", least_tolerance, tolerance));
  }
}

}  // namespace peps
