#include "parser/san/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "parser/syntax/advice.hpp"
#include "peps/base/numbers.hpp"
#include "peps/model/evaluator.hpp"

namespace peps::text {
namespace {

constexpr int max_depth = 900;  // Counting through identifiers that are defined later than they are used.

const std::map<std::string, Op, std::less<>> functions{
    {"min", Op::min},   {"max", Op::max},     {"pow", Op::power},      {"abs", Op::abs},     {"floor", Op::floor},
    {"ceil", Op::ceil}, {"round", Op::round}, {"trunc", Op::truncate}, {"sqrt", Op::sqrt},   {"exp", Op::exp},
    {"log", Op::log},   {"ln", Op::log},      {"log2", Op::log2},      {"log10", Op::log10}, {"sin", Op::sin},
    {"cos", Op::cos},   {"tan", Op::tan},     {"atan", Op::atan},      {"tanh", Op::tanh}};

std::optional<Op> fold_of(std::string_view symbol) {
  if (symbol == "+" || symbol == "-") return Op::add;
  if (symbol == "*") return Op::multiply;
  if (symbol == "&&") return Op::all;
  if (symbol == "||") return Op::any;
  return std::nullopt;
}

bool is_comparison(std::string_view symbol) {
  return symbol.find_first_of("<=>") != std::string_view::npos && !symbol.ends_with("->");
}

bool is_ordering(std::string_view symbol) { return is_comparison(symbol) && symbol != "==" && symbol != "!="; }

bool is_bare(const Syntax& syntax) { return syntax.kind == Kind::reference && syntax.children.size() == 1; }

}  // namespace

void ExpressionReader::enter(const Context& context) {
  context_ = context;
  used_ = {};
  open_.clear();
}

Expr ExpressionReader::read(const Syntax& syntax, const Context& context) {
  enter(context);
  return remembered(syntax, &ExpressionReader::lower_definition);
}

std::optional<Expr> ExpressionReader::read_index(const Syntax& brackets, const Context& context) {
  enter(context);
  return lower_index(brackets);
}

Domain ExpressionReader::read_domain(const Syntax& brackets, const Context& context) {
  enter(context);
  return lower_domain(brackets);
}

void ExpressionReader::check_identifier(const Syntax& right_side) {
  try {
    enter({});
    open_.insert(&right_side);
    if (right_side.kind == Kind::array) {
      for (const Syntax& entry : right_side.children) check_identifier(entry);
    } else if (right_side.kind == Kind::domain || domain_named(right_side) != nullptr) {
      lower_domain(right_side.kind == Kind::domain ? right_side : *domain_named(right_side));
    } else {
      remembered(right_side, &ExpressionReader::lower_definition);
    }
  } catch (const ContextError&) {
    return;  // It is checked where it is used.
  }
}

// An expression is read again only if the parts of the context that it used have changed.
Expr ExpressionReader::remembered(const Syntax& syntax, Expr (ExpressionReader::*compute)(const Syntax&)) {
  constexpr std::array words{&Context::at, &Context::sts, &Context::std, &Context::each};
  const std::pair key(&syntax, in_measure_ || results_are_means_);
  const auto known = remembered_.find(key);
  const auto holds = [&](auto word) {
    return !(known->second.used.*word) || known->second.used.*word == context_.*word;
  };
  Remembered found{};
  if (known != remembered_.end() && !results_are_means_ && std::ranges::all_of(words, holds)) {
    found = known->second;
  } else {
    const Temporarily fresh(used_, Context{});
    found.value = (this->*compute)(syntax);
    found.used = used_;
    if (!results_are_means_) remembered_[key] = found;
  }
  for (const auto word : words) used_.*word = found.used.*word ? found.used.*word : used_.*word;
  return found.value;
}

Expr ExpressionReader::lower_definition(const Syntax& right_side) {
  const Temporarily fresh(recent_, std::optional<int>());
  const Expr value = lower(right_side);
  if (pool_[value].depth > max_depth) {
    throw InputError(right_side.place, fmt::format("this expression is more than {} operators deep", max_depth));
  }
  return value;
}

Expr ExpressionReader::lower(const Syntax& syntax) {
  const Temporarily deeper(depth_, depth_ + 1);
  if (depth_ > max_depth) throw InputError(syntax.place, fmt::format("this is nested more than {} deep", max_depth));
  switch (syntax.kind) {
    case Kind::number: return lower_number(syntax);
    case Kind::reference: return lower_reference(syntax);
    case Kind::chain: return lower_chain(syntax);
    case Kind::call: return lower_call(syntax);
    case Kind::state_of: return lower_position(syntax);
    case Kind::reward_of: return lower_automaton_function(syntax);
    case Kind::tally: return remembered(syntax, &ExpressionReader::lower_tally);
    case Kind::aggregate: return lower_aggregate(syntax);
    case Kind::varied: return pool_.make(Op::parameter, {lower(syntax[0])});
    case Kind::array: throw InputError(syntax.place, "an array cannot stand for a number");
    case Kind::prefix: {
      const Expr operand = lower(syntax[1]);
      if (syntax[0].text == "+") return operand;
      return syntax[0].text == "-" ? pool_.make(Op::negate, {operand}) : pool_.negation(operand);
    }
    case Kind::conditional: {
      const Expr condition = lower(syntax[0]);
      if (pool_.is_constant(condition)) return lower(syntax[condition != Expr::zero ? 1 : 2]);
      return pool_.make(Op::select, {condition, lower(syntax[1]), lower(syntax[2])});
    }
    default: throw InputError(syntax.place, "a domain cannot stand for a number");
  }
}

std::optional<double> ExpressionReader::value_of(Expr e) const {
  if (pool_.reads_state(e) || pool_[e].reads_measure) return std::nullopt;
  return pool_.is_constant(e) ? pool_.value(e) : Evaluator<double>(pool_)(e, [](int) { return undefined; });
}

Expr ExpressionReader::value_of(const NamedResult& result) const {
  return results_are_means_ && !in_measure_ ? result.formula : result.value;
}

Expr ExpressionReader::lower_number(const Syntax& syntax) {
  std::string_view text = syntax.text;
  const std::optional<double> value = take_number(text);
  if (!value) throw InputError(syntax.place, "this number is outside the range of double precision");
  return pool_.constant(*value);
}

// Tools disagree on which way a^b^c groups.
void ExpressionReader::refuse_two_readings(const Syntax& powers) {
  const auto power = [&](Expr a, Expr b) { return pool_.make(Op::power, {a, b}); };
  const std::array parts{lower(powers[0]), lower(powers[2]), lower(powers[4])};
  const auto described = [&](std::string_view form, Expr e) {
    return value_of(e) ? fmt::format("{}, which is {}", form, *value_of(e)) : std::string(form);
  };
  throw InputError(powers[3].place,
                   fmt::format("a^b^c has two readings: {}, and {}",
                               described("(a^b)^c", power(power(parts[0], parts[1]), parts[2])),
                               described("a^(b^c)", power(parts[0], power(parts[1], parts[2])))),
                   "add parentheses");
}

// A run of one operator becomes one node, so that a long sum is not deep.
Expr ExpressionReader::lower_chain(const Syntax& chain) {
  if (chain.children.size() > 3 && chain[1].text == "**") refuse_two_readings(chain);
  const auto lower_operand = [&](std::size_t i) {
    if (i <= 2 && is_comparison(chain[1].text)) return lower_compared(chain[i], chain[2 - i]);
    const bool is_offset = chain[i].kind == Kind::state_of && chain[i == 0 ? 1 : i - 1].text == "+";
    return is_offset ? lower_automaton_function(chain[i]) : lower(chain[i]);
  };
  std::vector<Expr> run{lower_operand(0)};
  std::optional<Op> op;
  const auto close_run = [&] { run = {op ? pool_.make(*op, run) : run[0]}; };
  for (std::size_t i = 1; i < chain.children.size(); i += 2) {
    const std::string_view symbol = chain[i].text;
    if (i > 1 && is_ordering(symbol) && is_ordering(chain[i - 2].text) && !scope_.is_peps())
      throw InputError(chain[i].place, "this compares the truth of the comparison before it", "write a < b && b < c");
    if (fold_of(symbol) != op) close_run();
    op = fold_of(symbol);
    // What a constant has settled is not read, so that `at > 0 && st P[at - 1] == s` is no error for the first replica.
    if (pool_.is_constant(run.back()) && op == (run.back() == Expr::zero ? Op::all : Op::any)) continue;
    const Expr operand = lower_operand(i + 1);
    if (op) {
      run.push_back(symbol == "-" ? pool_.make(Op::negate, {operand}) : operand);
    } else {
      run = {lower_binary(symbol, run[0], operand)};
    }
    if (pool_[run.back()].depth > max_depth) {
      throw InputError(chain[i].place, fmt::format("this expression is more than {} operators deep", max_depth));
    }
  }
  close_run();
  return run[0];
}

Expr ExpressionReader::lower_binary(std::string_view symbol, Expr a, Expr b) {
  if (symbol == "/") return pool_.make(Op::divide, {a, b});
  if (symbol == "div") return pool_.make(Op::truncate, {pool_.make(Op::divide, {pool_.make(Op::truncate, {a}), b})});
  if (symbol == "%") {  // PRISM's mod.
    const Expr remainder = pool_.make(Op::modulo, {a, b});
    return pool_[a].range.low >= 0 ? remainder : pool_.make(Op::modulo, {pool_.make(Op::add, {remainder, b}), b});
  }
  if (symbol == "**") return pool_.make(Op::power, {a, b});
  if (symbol == "mod") return pool_.make(Op::modulo, {a, b});
  if (symbol == "==") return pool_.make(Op::equal, {a, b});
  if (symbol == "!=") return pool_.make(Op::unequal, {a, b});
  if (symbol == "<") return pool_.make(Op::less, {a, b});
  if (symbol == ">") return pool_.make(Op::less, {b, a});
  if (symbol == "<=" || symbol == "=<") return pool_.make(Op::less_equal, {a, b});
  if (symbol == ">=" || symbol == "=>") return pool_.make(Op::less_equal, {b, a});
  if (symbol == "->") return pool_.make(Op::any, {pool_.negation(a), b});
  return pool_.make(symbol == "^" ? Op::unequal : Op::equal, {pool_.truth(a), pool_.truth(b)});
}

Expr ExpressionReader::lower_call(const Syntax& call) {
  if (const std::optional<Expr> measure = lower_measure(call)) return *measure;
  if (call[0].text == "size") {
    const Syntax* const array = call.children.size() == 2 && is_bare(call[1]) ? array_named(call[1]) : nullptr;
    if (array == nullptr) throw InputError(call.place, "size takes the name of an array");
    return pool_.constant(static_cast<double>(array->children.size()));
  }
  const auto function = functions.find(call[0].text);
  if (function == functions.end()) {
    std::vector<std::string> names;
    for (const MeasureForm& form : measure_forms) names.emplace_back(form.name);
    for (const auto& [name, op] : functions) names.push_back(name);
    throw InputError(call.place, fmt::format("there is no function '{}'", call[0].text), advice(call[0].text, names));
  }
  const Op op = function->second;
  std::vector<Expr> arguments;
  for (std::size_t i = 1; i < call.children.size(); ++i) arguments.push_back(lower(call[i]));
  if (!is_fold(op) && arguments.size() != (is_unary(op) ? 1 : 2)) {
    throw InputError(call.place,
                     fmt::format("{} takes {}", call[0].text, is_unary(op) ? "one argument" : "two arguments"));
  }
  return pool_.make(op, arguments);
}

Expr ExpressionReader::lower_reference(const Syntax& reference) {
  const Syntax& name = reference[0];
  for (const Binding* binding = bindings_; binding != nullptr && is_bare(reference); binding = binding->outer) {
    if (binding->name != name.text) continue;
    used_.each = context_.each;
    return binding->value;
  }
  if (const Syntax* array = array_named(reference)) return lower_entry(reference, *array);
  if (is_bare(reference)) {
    if (const Expr* variable = scope_.variables.find(name.text)) return *variable;
    if (const Syntax* const* right_side = scope_.identifiers.find(name.text)) {
      const Expr value = lower_identifier(name, **right_side);
      refuse_shadowed(name, value);
      return value;
    }
    if (name.text.starts_with('"')) return lower_quoted(name);
    if (const NamedResult* result = results_.find(name.text)) return value_of(*result);
  }
  if (const std::optional<Expr> state = lower_state_name(reference)) return *state;
  if (stage_ != Stage::constants && scope_.automata.find(name.text) != nullptr) {
    if (scope_.dialect == Dialect::modern) {
      throw InputError(name.place, fmt::format("'{}' is an automaton, not a number", name.text),
                       fmt::format("write 'st {}' for its state", name.text));
    }
    if (warned_.insert(&name).second) {
      network_.warnings.push_back(diagnostic(name.place, "warning", "this is the automaton's position in the network",
                                             fmt::format("write 'st {}' for its state", name.text)));
    }
    return pool_.constant(members_of(reference).at(0));
  }
  if (const std::optional<Expr> word = is_bare(reference) ? lower_context_word(name) : std::nullopt) return *word;
  unknown_name(name);
}

// In a property, a name in quotes that is no label is an earlier result. A SAN has no labels, so failing that it is one
// of its identifiers.
Expr ExpressionReader::lower_quoted(const Syntax& name) {
  const std::string_view plain = name.text.substr(1, name.text.size() - 2);
  if (const NamedResult* result = results_.find(plain)) return value_of(*result);
  const Syntax* const* right_side = scope_.identifiers.find(plain);
  if (right_side != nullptr && !scope_.is_prism) return lower_identifier(name, **right_side);
  std::vector<std::string> names;
  results_.list_names(names);
  for (std::string& each : names) each = fmt::format("\"{}\"", each);
  scope_.identifiers.list_names(names);
  scope_.variables.list_names(names);
  throw InputError(
      name.place,
      fmt::format("there is no {} or earlier result {}", scope_.is_prism ? "label" : "identifier", name.text),
      suggestion(name.text, names));
}

void ExpressionReader::refuse_shadowed(const Syntax& name, Expr identifier) const {
  const NamedResult* const result = in_san_result_ && open_.empty() ? results_.find(name.text) : nullptr;
  if (result == nullptr || result->value == identifier) return;
  throw InputError(name.place, fmt::format("'{}' is both an identifier and an earlier result", name.text),
                   "rename one of them");
}

Expr ExpressionReader::lower_identifier(const Syntax& name, const Syntax& right_side) {
  if (right_side.kind == Kind::domain)
    throw InputError(name.place, fmt::format("'{}' is a domain, not a number", name.text));
  if (right_side.kind == Kind::missing) {
    throw InputError(name.place, fmt::format("the constant '{}' has no value", name.text),
                     fmt::format("give it one, as in -D {}=1", name.text));
  }
  if (!open_.insert(&right_side).second) {
    throw InputError(name.place, fmt::format("'{}' is defined in terms of itself", name.text));
  }
  const Temporarily<const Binding*> unbound(bindings_, nullptr);
  try {
    const Expr value = remembered(right_side, &ExpressionReader::lower_definition);
    open_.erase(&right_side);
    return value;
  } catch (const InputError&) {
    open_.erase(&right_side);  // It may be read again in another context.
    throw;
  }
}

std::optional<Expr> ExpressionReader::lower_context_word(const Syntax& name) {
  if (name.text != "at" && name.text != "sts" && name.text != "std") return std::nullopt;
  const auto word = name.text == "at" ? &Context::at : name.text == "sts" ? &Context::sts : &Context::std;
  if (!(context_.*word)) {
    throw ContextError(name.place, fmt::format("'{}' has no meaning where this is used", name.text),
                       "it works on arcs, in routing factors and in the rates of local events");
  }
  return used_.*word = context_.*word;
}

void ExpressionReader::unknown_name(const Syntax& name) const {
  if (scope_.identifiers.find(name.text) != nullptr) {
    throw InputError(name.place, fmt::format("'{}' takes no index", name.text));
  }
  if (stage_ == Stage::measures && scope_.events.find(name.text) != nullptr) {
    throw InputError(name.place, fmt::format("'{}' is an event, not a number", name.text),
                     fmt::format("write throughput({}) for how often it fires", name.text));
  }
  std::vector<std::string> names;
  if (recent_) scope_.members[*recent_].layout->groups.list_names(names);
  scope_.identifiers.list_names(names);
  scope_.variables.list_names(names);
  results_.list_names(names);
  throw InputError(name.place, fmt::format("'{}' is not defined", name.text), advice(name.text, names));
}

bool ExpressionReader::is_truth_value(const Syntax& syntax) const {
  const Syntax* at = &syntax;
  while (is_bare(*at) && scope_.identifiers.find((*at)[0].text) != nullptr)
    at = *scope_.identifiers.find((*at)[0].text);
  if (at->kind == Kind::prefix) return (*at)[0].text == "!";
  if (at->kind != Kind::chain) return false;
  return (*at)[at->children.size() - 2].text.find_first_of("<=>&|^") != std::string_view::npos;
}

// The domain that `syntax` is the name of, if it is one.
const Syntax* ExpressionReader::domain_named(const Syntax& syntax) const {
  const Syntax* at = &syntax;
  for (int hops = 0; is_bare(*at) && hops < max_depth; ++hops) {
    const Syntax* const* right_side = scope_.identifiers.find((*at)[0].text);
    if (right_side == nullptr) break;
    at = *right_side;
  }
  return at->kind == Kind::domain ? at : nullptr;
}

std::optional<Expr> ExpressionReader::lower_index(const Syntax& brackets) {
  const Syntax& span = brackets[0];
  if (brackets.children.size() > 1 || span.children.size() > 1 || domain_named(span[0]) != nullptr) return std::nullopt;
  const Expr index = remembered(span[0], &ExpressionReader::lower_definition);
  if (pool_.is_constant(index)) return pool_.constant(whole(pool_.value(index), span[0]));
  return scope_.dialect == Dialect::modern ? index : pool_.make(Op::truncate, {index});
}

Domain ExpressionReader::lower_domain(const Syntax& brackets) {
  const Temporarily deeper(depth_, depth_ + 1);
  if (depth_ > max_depth) throw InputError(brackets.place, "this domain is defined in terms of itself");
  Domain domain;
  for (const Syntax& span : brackets.children) {
    if (const Syntax* named = span.children.size() == 1 ? domain_named(span[0]) : nullptr) {
      const Domain inner = lower_domain(*named);
      for (const Range range : inner.spans()) domain.add(range, span.place);
      continue;
    }
    const Range range{lower_whole(span[0]), lower_whole(span.children.back())};
    if (range.size() < 0)
      throw InputError(span.place, fmt::format("the range {}..{} runs backwards", range.first, range.last));
    domain.add(range, span.place);
  }
  return domain;
}

int ExpressionReader::lower_whole(const Syntax& syntax) {
  const Expr value = lower(syntax);
  if (!pool_.is_constant(value)) throw InputError(syntax.place, "this must be a constant, but it depends on the state");
  return whole(pool_.value(value), syntax);
}

int ExpressionReader::whole(double value, const Syntax& syntax) {
  if (!(std::abs(value) <= max_states)) {
    throw InputError(syntax.place, fmt::format("this is {}, but an index is at most {}", value, max_states));
  }
  if (value != std::trunc(value)) {
    const std::string cause = fmt::format("this is {}, which is not a whole number", value);
    if (scope_.dialect == Dialect::modern) throw InputError(syntax.place, cause, "use div, floor or round");
    if (warned_.insert(&syntax).second) {
      network_.warnings.push_back(diagnostic(syntax.place, "warning", cause, "it is truncated, as in PEPS"));
    }
  }
  return static_cast<int>(value);
}

}  // namespace peps::text
