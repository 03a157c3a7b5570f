#pragma once

#include <optional>
#include <string_view>

namespace peps {

/// Takes the number with which `text` begins off it, correctly rounded and whatever the locale. It may be `inf` or
/// `nan`. None if there is no number, or if it is outside the range of a double.
std::optional<double> take_number(std::string_view& text);

}  // namespace peps
