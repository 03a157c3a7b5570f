// What to write in place of habits from other languages.
#pragma once

#include <span>
#include <string>

namespace peps::text {

/// For a name that is not defined: how to say what it may have meant, or else the nearest of those that are.
std::string advice(std::string_view name, std::span<const std::string> names);

/// For a SAN file in which `found` starts where something else was expected, after `before`. It may be empty.
std::string_view san_advice(std::string_view before, std::string_view found, std::string_view expected);

}  // namespace peps::text
