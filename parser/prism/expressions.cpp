// PRISM's expressions, written out in the terms that the rest of the parser reads.
#include <fmt/format.h>

#include <algorithm>

#include "parser/prism/prism.hpp"

namespace peps::text {
namespace {

// In SAN's spelling.
int precedence(std::string_view symbol) {
  constexpr std::array<std::array<std::string_view, 4>, 9> levels{
      {{"->"}, {"<->"}, {"||"}, {"&&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "/"}, {"**"}}};
  return static_cast<int>(
      std::ranges::find_if(levels, [&](const auto& level) { return std::ranges::count(level, symbol) > 0; }) -
      levels.begin());
}

std::string_view respelt(std::string_view symbol) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> spellings{
      {{"=", "=="}, {"&", "&&"}, {"|", "||"}, {"=>", "->"}, {"<=>", "<->"}, {"^", "**"}}};
  for (const auto& [theirs, ours] : spellings) {
    if (symbol == theirs) return ours;
  }
  return symbol;
}

// PRISM's mod is never negative, its log takes a base, and its round sends halves up.
void translate_call(Syntax& call) {
  const Maker make{call.place};
  const std::string_view name = call[0].text;
  if (name != "mod" && name != "log" && name != "round") return;
  if (call.children.size() != (name == "round" ? 2 : 3)) {
    throw InputError(call.place, fmt::format("{} takes {}", name, name == "round" ? "one argument" : "two arguments"));
  }
  Syntax first = std::move(call.children[1]);
  if (name == "round") {
    call = make.call("floor", {make.binary(std::move(first), "+", make.number("0.5"))});
  } else if (name == "log") {
    call = make.binary(make.call("log", {std::move(first)}), "/", make.call("log", {call[2]}));
  } else {
    call = make.binary(std::move(first), "%", call[2]);
  }
}

}  // namespace

bool is_prism_function(std::string_view name) {
  constexpr std::array<std::string_view, 8> names{"min", "max", "floor", "ceil", "round", "pow", "mod", "log"};
  return std::ranges::count(names, name) > 0;
}

void translate_expressions(Syntax& syntax) {
  for (Syntax& child : syntax.children) translate_expressions(child);
  if (syntax.kind == Kind::chain) {
    for (std::size_t i = 1; i < syntax.children.size(); i += 2) syntax.children[i].text = respelt(syntax[i].text);
    group_chain(syntax, precedence);
  } else if (syntax.kind == Kind::call) {
    translate_call(syntax);
  } else if (syntax.kind == Kind::reference && (syntax[0].text == "true" || syntax[0].text == "false")) {
    syntax = Maker{syntax.place}.number(syntax[0].text == "true" ? "1" : "0");
  } else if (syntax.kind == Kind::definition && syntax[0].kind == Kind::symbol) {
    std::rotate(syntax.children.begin(), syntax.children.begin() + 1, syntax.children.end());
  }
}

}  // namespace peps::text
