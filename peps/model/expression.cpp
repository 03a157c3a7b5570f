#include "peps/model/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "peps/base/error.hpp"
#include "peps/base/intern.hpp"
#include "peps/base/resources.hpp"
#include "peps/base/watchdog.hpp"

namespace peps {
namespace {

constexpr double largest_whole = 0x1p40;

bool keeps_whole(Op op) { return is_fold(op) || op == Op::negate || op == Op::abs || op == Op::select; }

bool makes_whole(Op op) {
  return yields_truth(op) || op == Op::modulo || op == Op::sign || (op >= Op::truncate && op <= Op::round);
}

std::optional<Expr> neutral_of(Op op) {
  if (op == Op::add || op == Op::any) return Expr::zero;
  if (op == Op::multiply || op == Op::all) return Expr::one;
  return std::nullopt;
}

}  // namespace

Interval neighbourhood(double parameter) {
  constexpr double relative_reach = 0x1p-30;
  const double reach = relative_reach * (parameter == 0 ? 1 : std::abs(parameter));
  return {parameter - reach, parameter + reach};
}

struct Expressions::Tables::Hashed {
  InternTable nodes;
  Memo<2, Expr> bound;
};

Expressions::Tables::Tables() : hashed(std::make_unique<Hashed>()) {}
Expressions::Tables::Tables(const Tables& other) : hashed(std::make_unique<Hashed>(*other.hashed)) {}
Expressions::Tables::Tables(Tables&& other) noexcept : hashed(std::move(other.hashed)) {}
Expressions::Tables::~Tables() = default;

Expressions::Tables& Expressions::Tables::operator=(Tables other) noexcept {
  hashed = std::move(other.hashed);
  return *this;
}

Expressions::Expressions() {
  constant(0);
  constant(1);
}

Expr Expressions::intern(Node node, std::span<const Expr> operands) {
  if (tables_.watchdog != nullptr) tables_.watchdog->tick();
  const auto bits = [](const Node& of) { return std::bit_cast<std::uint64_t>(of.range.high); };
  Hasher hasher;
  hasher.add(node.op, node.index, bits(node));
  for (const Expr operand : operands) hasher.add(operand);
  const auto equal = [&](std::uint32_t id) {
    const Node& other = nodes_[id];
    return other.op == node.op && other.index == node.index && bits(other) == bits(node) &&
           std::ranges::equal(this->operands(Expr{id}), operands);
  };
  return Expr{tables_.hashed->nodes.intern(hasher.value(), equal, [&] {
    node.first_operand = static_cast<std::uint32_t>(operands_.size());
    node.operand_count = static_cast<std::uint32_t>(operands.size());
    operands_.insert(operands_.end(), operands.begin(), operands.end());
    nodes_.push_back(node);
    return nodes_.size() - 1;
  })};
}

Expr Expressions::constant(double value) {
  value = std::isnan(value) ? undefined : value + 0.0;
  return intern({.whole = value == std::trunc(value) && std::abs(value) < largest_whole, .range = {value, value}}, {});
}

Expr Expressions::variable(int automaton, int size) {
  if (size == 1) return Expr::zero;
  return intern({.op = Op::variable,
                 .whole = true,
                 .index = automaton,
                 .first_variable = automaton,
                 .last_variable = automaton,
                 .range = {0, size - 1.0}},
                {});
}

Expr Expressions::measure(int index) { return intern({.op = Op::measure, .reads_measure = true, .index = index}, {}); }

double Expressions::fold_constants(Op op, double a, double b) {
  const double value = apply(op, a, b);
  has_overflowed_ = has_overflowed_ || (std::isinf(value) && overflows({a, a}, {b, b}));
  return value;
}

Expr Expressions::make(Op op, std::vector<Expr> operands) {
  if (is_fold(op)) return fold(op, operands);
  if (op == Op::parameter) return parameter_.emplace(combine(op, operands));
  const Node first = (*this)[operands.front()];
  if (op == Op::select) {
    if (is_constant(operands[0]) || first.range.excludes_zero()) return operands[first.range.is_zero() ? 2 : 1];
    if (operands[1] == operands[2]) return operands[1];
  } else if (is_constant(operands.front()) && is_constant(operands.back())) {
    return constant(fold_constants(op, value(operands.front()), value(operands.back())));
  } else if (first.whole && op >= Op::truncate && op <= Op::round) {
    return operands.front();
  }
  return combine(op, operands);
}

bool Expressions::order_is_free(Op op, std::span<const Expr> operands) const {
  if (!is_fold(op) || op == Op::multiply) return false;
  if (op != Op::add) return true;
  double total = 0;
  for (const Expr operand : operands) total += (*this)[operand].whole ? (*this)[operand].range.magnitude() : infinity;
  return total < 0x1p53;
}

bool Expressions::commutes(Expr e) const {
  const Op op = (*this)[e].op;
  return op == Op::equal || op == Op::unequal || (is_fold(op) && operands(e).size() == 2) ||
         order_is_free(op, operands(e));
}

std::optional<int> Expressions::shift_of(Expr e, int automaton) const {
  const auto is_position = [&](Expr part) {
    return (*this)[part].op == Op::variable && (*this)[part].index == automaton;
  };
  if (is_position(e)) return 0;
  const std::span<const Expr> terms = operands(e);
  if ((*this)[e].op != Op::add || !(*this)[e].whole || terms.size() != 2 || !is_constant(terms[0]) ||
      !is_position(terms[1]) || std::abs(value(terms[0])) > 1e9) {
    return std::nullopt;
  }
  return static_cast<int>(value(terms[0]));
}

bool Expressions::is_truth(Expr e) const {
  return (*this)[e].whole && (*this)[e].range.low >= 0 && (*this)[e].range.high <= 1;
}

// Factors that are 0 or 1 become one conjunction, whose order is free, if the others' product is finite.
std::optional<Expr> Expressions::gather_truths(const std::vector<Expr>& factors) {
  std::vector<Expr> truths;
  std::vector<Expr> others;
  for (const Expr factor : factors) (is_truth(factor) && !is_constant(factor) ? truths : others).push_back(factor);
  if (truths.size() < 2) return std::nullopt;
  const Expr product = fold(Op::multiply, others);
  if (!(*this)[product].range.is_finite()) return std::nullopt;
  const Expr all = fold(Op::all, truths);
  return product == Expr::one ? all : combine(Op::multiply, std::array{product, all});
}

// Where order is free, nested folds are flattened, constants are gathered and the rest is sorted. A count then leaves
// one residual for each partial count, whichever automata made it up. Otherwise only leading constants fold.
Expr Expressions::fold(Op op, const std::vector<Expr>& operands) {
  if (const std::optional<Expr> gathered = op == Op::multiply ? gather_truths(operands) : std::nullopt)
    return *gathered;
  const bool free = order_is_free(op, operands);
  const bool logical = op == Op::all || op == Op::any;
  std::optional<double> known;
  std::vector<Expr> rest;
  const auto take = [&](Expr operand) {
    if (is_constant(operand) && (free || rest.empty())) {
      known = known || logical ? fold_constants(op, known.value_or(value(operand)), value(operand)) : value(operand);
    } else if (operand != neutral_of(op)) {
      rest.push_back(operand);
    }
  };
  for (const Expr operand : operands) {
    constexpr std::size_t widest_copied = 8;  // A wider fold stays shared among those that use it.
    const bool nested = free && (*this)[operand].op == op && (*this)[operand].operand_count <= widest_copied &&
                        order_is_free(op, this->operands(operand));
    for (const Expr part : nested ? this->operands(operand) : std::span(&operand, 1)) take(part);
  }
  if (free) std::ranges::sort(rest);
  if (known) {
    if (const Expr folded = constant(*known); folded != neutral_of(op)) rest.insert(rest.begin(), folded);
  }
  if (rest.empty()) return neutral_of(op).value_or(Expr::zero);
  if (rest.size() > 1) return combine(op, rest);
  return !logical || is_truth(rest[0]) ? rest[0] : make(Op::unequal, {rest[0], Expr::zero});
}

Expr Expressions::combine(Op op, std::span<const Expr> operands) {
  Node node{.op = op, .whole = keeps_whole(op), .range = (*this)[operands[0]].range};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Node& operand = (*this)[operands[i]];
    node.whole = node.whole && (operand.whole || (op == Op::select && i == 0));
    node.reads_measure = node.reads_measure || operand.reads_measure;
    node.reads_parameter = node.reads_parameter || operand.reads_parameter;
    node.depth = std::max(node.depth, operand.depth + 1);
    node.first_variable = std::min(node.first_variable, operand.first_variable);
    node.last_variable = std::max(node.last_variable, operand.last_variable);
    if (op != Op::select && (i > 0 || is_unary(op))) node.range = apply(op, node.range, operand.range);
  }
  if (op == Op::select) node.range = hull((*this)[operands[1]].range, (*this)[operands[2]].range);
  if (op == Op::parameter) std::tie(node.reads_parameter, node.range) = std::pair(true, neighbourhood(node.range.low));
  // A parameter's effect on a sum, say, may be too small to show in its range.
  if (node.range.is_point() && (!node.reads_parameter || makes_whole(op))) {
    has_overflowed_ = has_overflowed_ || std::isinf(node.range.low);
    return constant(node.range.low);
  }
  if (node.depth > max_depth) throw InputError(fmt::format("an expression is more than {} operators deep", max_depth));
  node.whole = (node.whole || makes_whole(op)) && node.range.magnitude() < largest_whole;
  return intern(node, operands);
}

Expr Expressions::guarded_product(const std::vector<Expr>& factors) {
  const Expr product = make(Op::multiply, factors);
  return (*this)[product].range.is_finite() ? product : make(Op::select, {make(Op::all, factors), product, Expr::zero});
}

Expr Expressions::within(Expr e, Range range) {
  if (range.first == range.last && (*this)[e].whole) return make(Op::equal, {e, constant(range.first)});
  return make(Op::all,
              {make(Op::less_equal, {constant(range.first), e}), make(Op::less_equal, {e, constant(range.last)})});
}

Expr Expressions::piecewise(Expr key, std::span<const Piece> pieces) {
  if (pieces.size() == 1) return pieces[0].value;
  const std::size_t half = pieces.size() / 2;
  return make(Op::select, {make(Op::less, {key, constant(pieces[half].first)}), piecewise(key, pieces.first(half)),
                           piecewise(key, pieces.subspan(half))});
}

Expr Expressions::bind(Expr e, int automaton, int state) {
  if ((*this)[e].first_variable != automaton) return e;
  const Op op = (*this)[e].op;
  if (op == Op::variable) return constant(state);
  return tables_.hashed->bound.get({static_cast<std::uint32_t>(e), static_cast<std::uint32_t>(state)}, [&] {
    std::vector<Expr> parts(operands(e).begin(), operands(e).end());
    if (op == Op::select) {
      const Expr condition = bind(parts[0], automaton, state);
      if (is_constant(condition)) return bind(parts[condition == Expr::zero ? 2 : 1], automaton, state);
    }
    for (Expr& part : parts) part = bind(part, automaton, state);
    return make(op, std::move(parts));
  });
}

std::size_t Expressions::bytes() const {
  return nodes_.capacity() * sizeof(Node) + operands_.capacity() * sizeof(Expr) + tables_.hashed->nodes.bytes() +
         tables_.hashed->bound.bytes();
}

}  // namespace peps
