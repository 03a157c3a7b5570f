// Expressions over the state of a network, held in a pool where equal expressions have equal numbers.
#pragma once

#include <climits>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "peps/model/operators.hpp"

namespace peps {

class Watchdog;

/// An expression in some pool. Every pool starts with the constants zero and one.
enum class Expr : std::uint32_t { zero, one };

/// Whole numbers from `first` to `last`, inclusive.
struct Range {
  int first = 0;
  int last = -1;

  [[nodiscard]] int size() const { return last - first + 1; }
  [[nodiscard]] bool contains(int value) const { return first <= value && value <= last; }
  bool operator==(const Range&) const = default;
};

/// The values near a parameter's own. What is constant all over them does not depend on it.
Interval neighbourhood(double parameter);

/// Building an expression simplifies it, but never changes the double that it evaluates to.
class Expressions {
 public:
  static constexpr int no_variable = INT_MAX;
  static constexpr int max_depth = 1000;

  struct Node {
    Op op = Op::constant;
    bool whole = false;  ///< Always a whole number, small enough for sums to be exact in any order.
    bool reads_measure = false;
    bool reads_parameter = false;
    int depth = 0;
    int index = 0;  ///< Of a variable or a measure.
    int first_variable = no_variable;
    int last_variable = -1;
    std::uint32_t first_operand = 0;
    std::uint32_t operand_count = 0;
    Interval range = {};
  };

  /// The value that `piecewise` takes from `first` up to the next piece.
  struct Piece {
    int first;
    Expr value;
  };

  /// While one lasts, building expressions in the pool ticks the watchdog. Copies of the pool do not.
  class Watch {
   public:
    Watch(Expressions& pool, Watchdog& watchdog) : pool_(pool) { pool.tables_.watchdog = &watchdog; }
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { pool_.tables_.watchdog = nullptr; }

   private:
    Expressions& pool_;
  };

  Expressions();

  Expr constant(double value);
  /// The position, from 0 to `size - 1`, of an automaton's current state.
  Expr variable(int automaton, int size);
  Expr measure(int index);
  Expr make(Op op, std::vector<Expr> operands);

  Expr plus(Expr e, double offset) { return make(Op::add, {e, constant(offset)}); }
  Expr negation(Expr e) { return make(Op::equal, {e, Expr::zero}); }
  Expr truth(Expr e) { return make(Op::all, {e}); }
  /// Zero where any factor is, even if another is undefined there.
  Expr guarded_product(const std::vector<Expr>& factors);
  Expr within(Expr e, Range range);
  /// Chooses by `key` among sorted pieces, in logarithmic depth. The first piece also covers all lower keys.
  Expr piecewise(Expr key, std::span<const Piece> pieces);

  /// What remains of `e` once `automaton` is known to be in `state`. `e` must read no earlier automaton.
  Expr bind(Expr e, int automaton, int state);

  const Node& operator[](Expr e) const { return nodes_[static_cast<std::size_t>(e)]; }
  /// Valid until the next expression is built.
  [[nodiscard]] std::span<const Expr> operands(Expr e) const {
    return std::span(operands_).subspan((*this)[e].first_operand, (*this)[e].operand_count);
  }
  [[nodiscard]] bool is_constant(Expr e) const { return (*this)[e].op == Op::constant; }
  [[nodiscard]] bool reads_state(Expr e) const { return (*this)[e].first_variable != no_variable; }
  /// Whether a fold over these operands gives the same double in any order and grouping.
  [[nodiscard]] bool order_is_free(Op op, std::span<const Expr> operands) const;
  /// Whether its operands may be put in any order.
  [[nodiscard]] bool commutes(Expr e) const;
  /// If `e` is an automaton's position plus a whole constant, that constant.
  [[nodiscard]] std::optional<int> shift_of(Expr e, int automaton) const;
  /// The one that derivatives are taken for, if any expression has read it.
  [[nodiscard]] std::optional<Expr> parameter() const { return parameter_; }
  /// Whether some constant that was folded is infinite only for being too large for a double.
  [[nodiscard]] bool has_overflowed() const { return has_overflowed_; }
  /// Of a constant.
  [[nodiscard]] double value(Expr e) const { return (*this)[e].range.low; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::size_t bytes() const;

 private:
  // What only building expressions needs. A copy has no watchdog.
  struct Tables {
    struct Hashed;

    Tables();
    Tables(const Tables& other);
    Tables(Tables&& other) noexcept;
    Tables& operator=(Tables other) noexcept;
    ~Tables();

    std::unique_ptr<Hashed> hashed;
    Watchdog* watchdog = nullptr;
  };

  Expr intern(Node node, std::span<const Expr> operands);
  double fold_constants(Op op, double a, double b);
  Expr fold(Op op, const std::vector<Expr>& operands);
  Expr combine(Op op, std::span<const Expr> operands);
  std::optional<Expr> gather_truths(const std::vector<Expr>& factors);
  [[nodiscard]] bool is_truth(Expr e) const;

  std::vector<Node> nodes_;
  std::vector<Expr> operands_;
  Tables tables_;
  std::optional<Expr> parameter_;
  bool has_overflowed_ = false;
};

}  // namespace peps
