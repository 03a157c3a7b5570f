// The one evaluator of expressions, for doubles, lanes of doubles and intervals.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <vector>

#include "peps/model/expression.hpp"

namespace peps {

/// Evaluates each shared part once, and only those branches that some value takes. One per thread.
template <class Value>
class Evaluator {
 public:
  explicit Evaluator(const Expressions& pool) : pool_(pool) {}

  /// `read(index)` gives the value of a variable or a measure.
  template <class Read>
  Value operator()(Expr e, const Read& read) {
    if (slots_.size() < pool_.size()) slots_.resize(2 * pool_.size());
    known_.clear();
    return evaluate(e, read);
  }

 private:
  static constexpr bool is_lanes = std::same_as<Value, Lanes>;
  static constexpr bool is_scalar = std::same_as<Value, double>;

  static Value broadcast(double constant) {
    Value value{};
    if constexpr (is_lanes) {
      value.fill(constant);
    } else if constexpr (is_scalar) {
      value = constant;
    } else {
      value.low = value.high = constant;
    }
    return value;
  }

  template <class Read>
  Value select(std::span<const Expr> operands, const Read& read) {
    Value value = evaluate(operands[0], read);
    if constexpr (is_scalar) {
      return evaluate(operands[value != 0 ? 1 : 2], read);
    } else if constexpr (is_lanes) {
      const auto zeros = static_cast<std::size_t>(std::ranges::count(value, 0.0));
      if (zeros == 0 || zeros == value.size()) return evaluate(operands[zeros == 0 ? 1 : 2], read);
      const Value yes = evaluate(operands[1], read);
      const Value no = evaluate(operands[2], read);
      for (std::size_t i = 0; i < value.size(); ++i) value[i] = value[i] != 0 ? yes[i] : no[i];
      return value;
    } else {
      if (value.is_zero() || value.excludes_zero()) return evaluate(operands[value.is_zero() ? 2 : 1], read);
      return Value{hull(evaluate(operands[1], read), evaluate(operands[2], read))};
    }
  }

  template <class Read>
  Value evaluate(Expr e, const Read& read) {
    const Expressions::Node& node = pool_[e];
    if (node.op == Op::constant) return broadcast(node.range.low);
    if (node.operand_count == 0) return read(node.index);
    std::uint32_t& slot = slots_[static_cast<std::size_t>(e)];
    if (slot < known_.size() && known_[slot].first == e) return known_[slot].second;
    const std::span<const Expr> operands = pool_.operands(e);
    Value value = node.op == Op::select ? select(operands, read) : evaluate(operands[0], read);
    if (is_unary(node.op)) value = peps::apply(node.op, value, value);
    if (node.op != Op::select) {
      for (const Expr operand : operands.subspan(1)) value = peps::apply(node.op, value, evaluate(operand, read));
    }
    slot = static_cast<std::uint32_t>(known_.size());
    known_.emplace_back(e, value);
    return value;
  }

  const Expressions& pool_;
  std::vector<std::uint32_t> slots_;  // Where each expression is in `known_`, if it is there.
  std::vector<std::pair<Expr, Value>> known_;
};

}  // namespace peps
