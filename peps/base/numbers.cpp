#include "peps/base/numbers.hpp"

#include <fast_float/fast_float.h>

#include <cmath>

namespace peps {

// Before version 4 the library rounds to zero or to infinity without an error.
std::optional<double> take_number(std::string_view& text) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  const std::string_view read = text.substr(0, end - text.data());
  if ((value == 0 || std::isinf(value)) && read.find_first_of("123456789") < read.find_first_of("eE"))
    return std::nullopt;
  text.remove_prefix(read.size());
  return value;
}

}  // namespace peps
