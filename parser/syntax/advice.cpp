#include "parser/syntax/advice.hpp"

#include "parser/syntax/tree_builder.hpp"

namespace peps::text {
namespace {

constexpr std::string_view of_laws = "a law goes after 'after', as in: loc serve after exponential(2);";

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

std::string advice(std::string_view name, std::span<const std::string> names) {
  if (is_among(name, {"exponential", "erlang", "gamma", "lognormal", "uniform", "fixed"})) return std::string(of_laws);
  if (name == "if") return "write condition ? a : b";
  if (name == "P" || name == "prob") return "a result that is a condition gives its probability";
  if (name == "inf" || name == "infinity") return "a range needs an end; add 'open' after it to have that checked";
  if (name == "time") return "rates cannot read the time; let an automaton go through the phases of the day";
  return suggestion(name, names);
}

std::string_view san_advice(std::string_view before, std::string_view found, std::string_view expected) {
  const std::string_view word = word_at(found.data(), found.data() + found.size());
  before = before.substr(0, before.find_last_not_of(" \t") + 1);
  const bool is_in_arcs = expected.starts_with("'to'");
  if (found.starts_with('#')) return "a comment starts with //";
  if (is_among(word, {"and", "or", "AND", "OR"})) return "write && for and, and || for or";
  if (found.starts_with('*') && before.ends_with('*')) return "write pow(a, b) for a power";
  if (found.starts_with(':') && expected == "']'") return "write a range as 0..K";
  if (found.starts_with(',') && is_in_arcs) return "put only spaces between the events of an arc";
  if (found.starts_with('=') && before.ends_with("initial")) return "'initial' goes between the events and 'network'";
  if (found.starts_with('(') && expected.starts_with("'loc'")) return of_laws;
  if (expected == "')' after the target")
    return "write (++) or (--) for the next or the previous state, or (n[sts + 2])";
  return {};
}

}  // namespace peps::text
