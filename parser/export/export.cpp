#include "parser/export/export.hpp"

#include <fmt/format.h>

namespace peps {

Exporter exporter(std::string_view format) {
  if (format == "prism") return export_prism;
  if (format == "mtx") return export_matrix_market;
  if (format == "dot") return export_dot;
  throw InputError(fmt::format("there is no format '{}'", format), "the formats are prism, mtx and dot");
}

}  // namespace peps
