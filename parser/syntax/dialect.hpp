#pragma once

#include <cstdint>

namespace peps {

/// A version of the SAN language.
enum class Dialect : std::uint8_t { modern, peps2003, peps2007 };

}  // namespace peps
