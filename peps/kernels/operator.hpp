// The generator Q of a chain, as solvers see it: a few products, and a few bounds on its entries.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "peps/base/compressed_rows.hpp"
#include "peps/kernels/vector.hpp"

namespace peps {

/// Which side of Q a vector stands on: distributions go forward (x Q), and values backward (Q x).
enum class Side : std::uint8_t { forward, backward };

/// The order in which a sweep visits the states.
enum class Order : std::uint8_t { ascending, descending };

/// y = keep * x + scale * (x Q), or with Q x.
struct Product {
  Side side = Side::forward;
  double keep = 0;
  double scale = 1;
};

/// One Gauss-Seidel step from x to y for x Q + b = 0, or Q x + b = 0.
struct Sweep {
  Side side = Side::forward;
  Order order = Order::ascending;
  const Vector* b = nullptr;  ///< Zero if absent.
  double relaxation = 1;
  double constant = 0;  ///< Added to every entry of b.
};

/// An off-diagonal entry. Its rate is the product of two numbers, which a solver may need to form exactly.
struct Transition {
  std::size_t source;
  std::size_t target;
  double scale;
  double value;
};

/// A call covers the whole matrix or a block of its rows, so its cost does not count.
class Operator {
 public:
  using TransitionVisitor = std::function<void(std::span<const Transition>)>;

  virtual ~Operator() = default;

  /// Rows are listed in blocks. The first state of each, then the number of states.
  std::vector<std::size_t> starts = {0};
  double transitions = 0;  ///< Off-diagonal entries.
  double least_rate = HUGE_VAL;
  double greatest_rate = 0;
  int rate_roundings = 0;  ///< The most roundings between an entry and the exact product of the model's factors.
  int widest = 0;          ///< No fewer than the most entries in a row or a column.

  [[nodiscard]] std::size_t size() const { return starts.back(); }
  [[nodiscard]] std::size_t blocks() const { return starts.size() - 1; }
  [[nodiscard]] std::size_t size_of(std::size_t block) const { return starts[block + 1] - starts[block]; }
  [[nodiscard]] virtual std::size_t bytes() const = 0;

  /// The result has the same bits for any number of threads.
  virtual void multiply(const Product& product, const Vector& x, Vector& y) const = 0;

  /// Any state may read old values in place of new ones. The result has the same bits for the same number of threads.
  /// Every state must have an exit.
  virtual void sweep(const Sweep& sweep, const Vector& x, Vector& y) const = 0;

  /// y = x Q, or Q x, in twice the precision and from the off-diagonal rates alone, so that rows of Q sum to zero
  /// exactly. `error`, which may be y, receives a bound on the error of each entry; if it is y, added to its magnitude.
  virtual void multiply_precisely(Side side, const PreciseVector& x, Vector& y, Vector& error) const = 0;

  /// The negated diagonal.
  virtual void exit_rates(Vector& rates) const = 0;
  [[nodiscard]] virtual double max_exit_rate() const = 0;

  /// Gives the off-diagonal entries whose source is in the block, in batches.
  virtual void list_transitions(std::size_t block, const TransitionVisitor& visit) const = 0;
  /// Whether the product of some transition's scale and value may be rounded.
  [[nodiscard]] virtual bool scales_rates() const = 0;

  /// Calls `visit(source, target, rate)` for each of those.
  template <class Visit>
  void for_each_transition(std::size_t block, const Visit& visit) const {
    list_transitions(block, [&](std::span<const Transition> batch) {
      for (const auto& [source, target, scale, value] : batch) visit(source, target, scale * value);
    });
  }

  /// Adds the rows of a block, with their diagonal and with sorted columns. Throws `LimitError` if those overflow.
  void append_rows(std::size_t block, CompressedRows<>& rows) const;

 protected:
  Operator() = default;
  Operator(const Operator&) = default;
  Operator(Operator&&) = default;
  Operator& operator=(const Operator&) = default;
  Operator& operator=(Operator&&) = default;
};

}  // namespace peps
