// A model's text as a tree, before any name is looked up. PRISM's expressions and properties are rewritten as SAN's, so
// one reader serves both.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "input/source.hpp"
#include "parser/syntax/dialect.hpp"
#include "peps/base/error.hpp"
#include "peps/base/resources.hpp"
#include "peps/base/watchdog.hpp"
#include "peps/model/network.hpp"

namespace peps::text {

/// The children of each kind are in brackets; `?` marks an optional one and `*` any number.
enum class Kind : std::uint8_t {
  // Tokens.
  name,
  number,
  symbol,
  // Expressions.
  reference,    ///< [name, domain?]
  chain,        ///< [operand, (symbol, operand)*, branches?]. Once grouped, it applies from left to right.
  branches,     ///< [then, else]
  conditional,  ///< [condition, then, else], made by grouping.
  prefix,       ///< [symbol, operand]
  call,         ///< [name, argument*]
  state_of,     ///< [reference]
  reward_of,    ///< [reference]
  tally,        ///< [symbol, domain?, reference?]: nb, sum_rw or prod_rw.
  domain,       ///< [span*]: whatever stands in square brackets, a single index too.
  span,         ///< [first, last?]
  array,        ///< [expression*]
  aggregate,    ///< [name, name, domain, expression]: the function, and then its index.
  varied,       ///< [expression]: the value of the parameter that derivatives are taken for.
  // Declarations.
  file,
  dialect,     ///< [name]
  definition,  ///< [name, expression or domain, symbol?]: the symbol is a PRISM constant's type.
  event,       ///< [symbol, name, domain*, factor or delay, priority?]
  delay,       ///< [name?, argument*]. With no name it is fixed.
  argument,    ///< [name?, expression]
  priority,    ///< [expression]
  initial,     ///< [expression]
  partial,     ///< [expression]
  claim,       ///< [expression]
  network,     ///< [name, symbol, automaton*]
  automaton,   ///< [name, domain?, (state or from)*]
  state,       ///< [name, domain?, symbol?, factor?, arc*]: the symbol is `open`.
  from,        ///< [name, domain?, arc*]
  arc,         ///< [reference or jump, condition?, label*]
  jump,        ///< [symbol, expression?]
  label,       ///< [name, domain*, factor?, condition?]
  factor,      ///< [expression]: a rate, a reward or a routing factor.
  condition,   ///< [expression]
  result,      ///< [name, expression, symbol?]: a symbol marks a property, which may not be a bare state expression.
  // PRISM's own.
  formula,     ///< [name, expression]. A label is one whose name is in quotes.
  missing,     ///< The value of a constant that has none.
  module,      ///< [name, variable*, command*], or [name, name, renaming*]
  renaming,    ///< [name, name]
  variable,    ///< [name, span?, initial?]. With no span it is Boolean.
  command,     ///< [name?, expression, update*]
  update,      ///< [factor?, assignment*]
  assignment,  ///< [name, expression]
  rewards,     ///< [name?, reward*]
  reward,      ///< [action?, guard, value]
  action,      ///< [name?]
  property,    ///< [name?, expression]
  query,       ///< [symbol, (name or number)?, path]: P, S or R.
  path,        ///< [expression?, symbol, bound?, expression?]
  bound,       ///< [symbol, expression, expression?]
};

struct Syntax {
  Kind kind;
  Place place;
  std::string_view text;  ///< All that it covers.
  std::vector<Syntax> children = {};

  const Syntax& operator[](std::size_t index) const { return children[index]; }

  /// The first child of this kind, or null.
  [[nodiscard]] const Syntax* find(Kind wanted) const {
    for (const Syntax& child : children) {
      if (child.kind == wanted) return &child;
    }
    return nullptr;
  }

  [[nodiscard]] std::vector<const Syntax*> all(Kind wanted) const {
    std::vector<const Syntax*> found;
    for (const Syntax& child : children) {
      if (child.kind == wanted) found.push_back(&child);
    }
    return found;
  }

  [[nodiscard]] const Syntax& name() const { return *find(Kind::name); }
};

/// How deep parentheses, brackets, prefix operators and conditionals may nest.
constexpr int max_nesting = 300;

Syntax parse_san(Source source, Watchdog& watchdog);
Syntax parse_prism(Source source, Watchdog& watchdog);
/// A file of definitions, formulas and properties.
Syntax parse_properties(Source source, Watchdog& watchdog);

/// `NAME = ...` as given on a command line, without the semicolon.
Syntax parse_definition(Source source, Watchdog& watchdog);

/// Nests each chain of operators as the dialect reads it. With none, refuses a chain that dialects read differently.
void group_operators(Syntax& syntax, std::optional<Dialect> dialect);

/// Nests one chain, whose operands are grouped already. A higher precedence binds tighter, and `->` groups to the
/// right. Without one, it stays as it is, to apply from left to right.
void group_chain(Syntax& chain, int (*precedence)(std::string_view));

}  // namespace peps::text
