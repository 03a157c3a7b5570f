// The operator that a network compiles to: blocks of states joined by shared tiles.
//
// States with the same prefix of automata are consecutive. An event sends a block to a few others, and what it does to
// the remaining automata depends on little of the prefix, so the same tiles recur all over the matrix.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "peps/kernels/operator.hpp"
#include "peps/kernels/tiles.hpp"

namespace peps {

struct Descriptor final : Operator {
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

  std::array<Links, 2> sides;
  std::vector<Exits> exits;
  Tiles tiles;

  [[nodiscard]] std::size_t bytes() const override;
  void multiply(const Product& product, const Vector& x, Vector& y) const override;
  /// Each thread sweeps its own run of blocks, and reads the others' from x. Within a pack, all states read old values.
  void sweep(const Sweep& sweep, const Vector& x, Vector& y) const override;
  void multiply_precisely(Side side, const PreciseVector& x, Vector& y, Vector& error) const override;
  void exit_rates(Vector& rates) const override;
  [[nodiscard]] double max_exit_rate() const override;
  void list_transitions(std::size_t block, const TransitionVisitor& visit) const override;
  [[nodiscard]] bool scales_rates() const override;

  [[nodiscard]] const Links& links(Side side) const { return sides[static_cast<std::size_t>(side)]; }
  [[nodiscard]] double exit_rate(std::size_t block, std::size_t offset) const;
  /// Calls `work` in parallel on runs of blocks that cost about the same.
  void for_each_share(Side side, int shares_per_thread, const std::function<void(Chunk)>& work) const;
};

}  // namespace peps
