// PEPS applies binary operators strictly from left to right; the modern dialect gives them their usual precedence.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "parser/syntax/syntax.hpp"

namespace peps::text {
namespace {

constexpr int implication = 1;

// Higher binds tighter.
int modern_precedence(std::string_view text) {
  if (text == "<->") return 0;
  if (text == "->") return implication;
  if (text == "||") return 2;
  if (text == "&&") return 3;
  if (text == "+" || text == "-") return 5;
  return text == "*" || text == "/" || text == "div" || text == "mod" ? 6 : 4;
}

// `items` alternate between operands and symbols. Nests them until each chain has operators of one precedence.
Syntax nest(std::span<Syntax> items, int depth, int (*precedence)(std::string_view)) {
  if (items.size() == 1) return std::move(items[0]);
  if (depth > max_nesting)
    throw InputError(items[0].place, fmt::format("this is nested more than {} deep", max_nesting));
  int loosest = precedence(items[1].text);
  for (std::size_t i = 1; i < items.size(); i += 2) loosest = std::min(loosest, precedence(items[i].text));
  Syntax chain{Kind::chain, items[0].place, {}};
  std::size_t first = 0;
  for (std::size_t i = 1; i < items.size(); i += 2) {
    if (precedence(items[i].text) != loosest) continue;
    chain.children.push_back(nest(items.subspan(first, i - first), depth + 1, precedence));
    chain.children.push_back(std::move(items[i]));
    first = i + 1;
    if (chain.children.back().text == "->") break;  // It groups to the right.
  }
  chain.children.push_back(nest(items.subspan(first), depth + 1, precedence));
  return chain;
}

std::span<Syntax> items_of(Syntax& chain) {
  return std::span(chain.children)
      .first(chain.children.size() - (chain.children.back().kind == Kind::branches ? 1 : 0));
}

std::string_view brief(const Syntax& operand) {
  const std::string_view text = operand.text.substr(0, operand.text.find_last_not_of(" \t\r\n") + 1);
  return text.size() <= 30 && text.find_first_of("\r\n") == std::string_view::npos ? text : "...";
}

void refuse_ambiguity(std::span<const Syntax> items) {
  for (std::size_t i = 3; i < items.size(); i += 2) {
    const int before = modern_precedence(items[i - 2].text);
    const int here = modern_precedence(items[i].text);
    if (here < before || (here == before && here != implication)) continue;
    const auto part = [&](std::size_t at) {
      const bool bracketed = at % 2 == 0 && items[at].kind == Kind::chain;
      return bracketed ? fmt::format("({})", brief(items[at])) : std::string(brief(items[at]));
    };
    throw InputError(items[i].place,
                     fmt::format("this has two readings: PEPS takes it as ({0} {1} {2}) {3} {4}, and the usual "
                                 "precedence as {0} {1} ({2} {3} {4})",
                                 part(i - 3), part(i - 2), part(i - 1), part(i), part(i + 1)),
                     "add parentheses, or start the file with 'dialect modern;', 'dialect peps2003;' or "
                     "'dialect peps2007;'");
  }
}

void refuse_misleading(const Syntax& symbol) {
  if (symbol.text == "^") {
    throw InputError(symbol.place, "PEPS reads '^' as exclusive or, not as a power",
                     "write pow(a, b) for a power, or a != b for exclusive or");
  }
  if (symbol.text == "=>") {
    throw InputError(symbol.place, "PEPS reads '=>' as '>=', not as implication",
                     "write '>=' to compare, or '->' for implication");
  }
}

}  // namespace

void group_operators(Syntax& syntax, std::optional<Dialect> dialect) {
  const bool left_to_right = dialect && dialect != Dialect::modern;
  if (syntax.kind == Kind::chain && !left_to_right) {
    const std::span<Syntax> items = items_of(syntax);
    for (std::size_t i = 1; i < items.size(); i += 2) refuse_misleading(items[i]);
    if (!dialect) refuse_ambiguity(items);
  }
  for (Syntax& child : syntax.children) group_operators(child, dialect);
  if (syntax.kind == Kind::chain) group_chain(syntax, left_to_right ? nullptr : modern_precedence);
}

void group_chain(Syntax& chain, int (*precedence)(std::string_view)) {
  const std::span<Syntax> items = items_of(chain);
  Syntax grouped =
      precedence == nullptr && items.size() > 1
          ? Syntax{Kind::chain, chain.place, {}, {std::move_iterator(items.begin()), std::move_iterator(items.end())}}
          : nest(items, 0, precedence);
  if (items.size() < chain.children.size()) {
    std::vector<Syntax> parts = std::move(chain.children.back().children);
    parts.insert(parts.begin(), std::move(grouped));
    grouped = {Kind::conditional, chain.place, {}, std::move(parts)};
  }
  chain = std::move(grouped);
}

}  // namespace peps::text
