// From the tree of a SAN file to a network.
#pragma once

#include <span>

#include "parser/syntax/syntax.hpp"
#include "peps/base/watchdog.hpp"
#include "peps/model/network.hpp"

namespace peps::text {

/// `overrides` are definitions that replace the file's.
Network build_san(const Syntax& file, std::optional<Dialect> dialect, std::span<const Syntax> overrides,
                  Watchdog& watchdog);

/// The identifiers whose definitions name nothing else, and their values.
std::vector<std::pair<std::string, double>> constants_of(const Syntax& file, std::optional<Dialect> dialect,
                                                         std::span<const Syntax> overrides, Watchdog& watchdog);

}  // namespace peps::text
