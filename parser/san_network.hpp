// From the tree of a SAN file to a network.
#pragma once

#include <span>

#include "../peps/network.hpp"
#include "san_syntax.hpp"

namespace peps::san {

/// `overrides` are definitions that replace the file's, and `results` are definitions to report beside its own.
Network build_network(const Syntax& file, std::optional<Dialect> dialect, std::span<const Syntax> overrides,
                      std::span<const Syntax> results);

/// The identifiers whose definitions name nothing else, and their values.
std::vector<std::pair<std::string, double>> constants_of(const Syntax& file, std::optional<Dialect> dialect,
                                                         std::span<const Syntax> overrides);

}  // namespace peps::san
