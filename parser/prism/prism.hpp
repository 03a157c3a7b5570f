// From the trees of PRISM's model and property languages to a network.
#pragma once

#include <deque>
#include <span>

#include "parser/syntax/syntax.hpp"
#include "peps/base/watchdog.hpp"
#include "peps/model/network.hpp"

namespace peps::text {

bool is_prism_function(std::string_view name);

/// Writes out each renamed module, and the formulas that it uses. Their new names are kept in `names`.
void expand_renamings(Syntax& file, std::deque<std::string>& names, Watchdog& watchdog);

/// Rewrites every expression in a tree with SAN's operators and functions, grouped by PRISM's precedence. Renamings
/// come first, since they may name functions.
void translate_expressions(Syntax& syntax);

/// Adds to a file of either language the definitions of a property file, and each property as a result.
void add_properties(Syntax& file, Syntax properties);

/// `overrides` are definitions that replace the file's.
Network build_prism(const Syntax& file, std::span<const Syntax> overrides, Watchdog& watchdog);

/// The family of the commands that have no action.
constexpr std::string_view no_action = "[]";

/// Makes the nodes of a rewritten tree, all at one place.
struct Maker {
  Place place;

  [[nodiscard]] Syntax token(Kind kind, std::string_view text) const { return {kind, place, text}; }
  [[nodiscard]] Syntax number(std::string_view text) const { return token(Kind::number, text); }
  [[nodiscard]] Syntax reference(std::string_view name) const {
    return {Kind::reference, place, name, {token(Kind::name, name)}};
  }
  [[nodiscard]] Syntax negation(Syntax a) const {
    return {Kind::prefix, place, {}, {token(Kind::symbol, "!"), std::move(a)}};
  }
  [[nodiscard]] Syntax binary(Syntax a, std::string_view symbol, Syntax b) const {
    return {Kind::chain, place, {}, {std::move(a), token(Kind::symbol, symbol), std::move(b)}};
  }
  [[nodiscard]] Syntax call(std::string_view name, std::vector<Syntax> arguments) const {
    arguments.insert(arguments.begin(), token(Kind::name, name));
    return {Kind::call, place, {}, std::move(arguments)};
  }
};

}  // namespace peps::text
