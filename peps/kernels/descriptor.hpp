// The generator Q of a chain, as blocks of states joined by shared tiles. It is what every solver works on.
//
// States with the same prefix of automata are consecutive. An event sends a block to a few others, and what it does to
// the remaining automata depends on little of the prefix, so the same tiles recur all over the matrix.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "peps/kernels/tiles.hpp"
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

struct Descriptor {
  /// What one block takes from another: `coefficient` times a tile times the other's entries.
  struct Link {
    double coefficient;
    std::uint32_t block;
    std::uint32_t tile;
  };

  /// The off-diagonal rates, as one side's product gathers them.
  struct Links {
    std::vector<Link> links;
    std::vector<std::size_t>
        first;                 ///< By block, then the end. A block's first link is to itself; the rest go by tile.
    std::vector<double> work;  ///< By block: the cost of those before it, then of all.

    [[nodiscard]] std::span<const Link> of(std::size_t block) const {
      return std::span(links).subspan(first[block], first[block + 1] - first[block]);
    }
  };

  /// The rate at which a block's states are left is `constant` plus a few scaled runs of `tiles.values()`.
  struct Exits {
    static constexpr std::size_t most_terms = 3;
    double constant = 0;
    std::array<double, most_terms> coefficients{};
    std::array<std::uint32_t, most_terms> values{};
    std::uint32_t terms = 0;
  };

  std::vector<std::size_t> starts;  ///< The first state of each block, then the number of states.
  std::array<Links, 2> sides;
  std::vector<Exits> exits;
  Tiles tiles;
  double transitions = 0;  ///< Off-diagonal entries.
  double least_rate = HUGE_VAL;
  double greatest_rate = 0;
  int rate_roundings = 0;  ///< The most roundings between an entry and the exact product of the model's factors.
  int widest = 0;          ///< No fewer than the most entries in a row or a column.

  [[nodiscard]] std::size_t size() const { return starts.back(); }
  [[nodiscard]] std::size_t blocks() const { return starts.size() - 1; }
  [[nodiscard]] std::size_t size_of(std::size_t block) const { return starts[block + 1] - starts[block]; }
  [[nodiscard]] const Links& links(Side side) const { return sides[static_cast<std::size_t>(side)]; }
  [[nodiscard]] std::size_t bytes() const;

  /// The result has the same bits for any number of threads.
  void multiply(const Product& product, const Vector& x, Vector& y) const;

  /// Each thread sweeps its own run of blocks, and reads the others' from x. Within a pack, all states read old
  /// values. The result has the same bits for the same number of threads. Every state must have an exit.
  void sweep(const Sweep& sweep, const Vector& x, Vector& y) const;

  /// y = x Q, or Q x, in twice the precision and from the off-diagonal rates alone, so that rows of Q sum to zero
  /// exactly. `error`, which may be y, receives a bound on the error of each entry; if it is y, added to its magnitude.
  void multiply_precisely(Side side, const PreciseVector& x, Vector& y, Vector& error) const;

  /// The negated diagonal.
  [[nodiscard]] double exit_rate(std::size_t block, std::size_t offset) const;
  void exit_rates(Vector& rates) const;
  [[nodiscard]] double max_exit_rate() const;

  struct Entry {
    std::size_t row;
    std::size_t column;
    double value;
  };
  /// The rows of Q in a block, diagonal included, in order.
  [[nodiscard]] std::vector<Entry> rows_of(std::size_t block) const;

  /// Calls `work` in parallel on runs of blocks that cost about the same.
  void for_each_share(Side side, int shares_per_thread, const std::function<void(Chunk)>& work) const;

  /// Calls `visit(source, target, rate)` for each off-diagonal entry whose source is in the block.
  template <class Visit>
  void for_each_transition(std::size_t block, const Visit& visit) const {
    for (const Link& link : links(Side::backward).of(block)) {
      tiles.for_each_entry(link.tile, size_of(block), [&](std::size_t row, std::size_t column, double value) {
        visit(starts[block] + row, starts[link.block] + column, link.coefficient * value);
      });
    }
  }
};

}  // namespace peps
