// The chain as a sequence of random maps, each of which sends every state somewhere. In continuous time a map is one
// move, drawn in proportion to its rate; in discrete time it is a slot.
#pragma once

#include <cstdint>

#include "sim/moves/slots.hpp"

namespace peps {

/// What all threads share.
class RandomMaps {
 public:
  RandomMaps(Network network, std::uint64_t seed, const Resources& resources);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const std::vector<Move>& moves() const { return moves_; }
  [[nodiscard]] const SlotPlan& slots() const { return slots_; }
  [[nodiscard]] Key key(Purpose purpose) const { return {seed_, purpose}; }

  /// The words of `key(Purpose::move)` at one counter serve this many steps.
  static constexpr std::uint64_t steps_per_counter = 8;

  /// The move of a step, from the lane of a block that holds its counter. Thirteen bits mostly decide it, and the rest
  /// are drawn only if they do not.
  [[nodiscard]] std::uint32_t pick(const WordBlock& block, std::size_t lane, std::uint64_t sample,
                                   std::uint64_t step) const {
    const std::uint32_t cell = cell_of(block, lane, step);
    return guide_[cell] != undecided ? guide_[cell] : pick_finely(cell, sample, step);
  }

  /// The same for a sample in each lane, where the moves are few enough to be numbered by an `Int`.
  template <class Int>
  void pick(const WordBlock& block, const std::uint64_t* samples, std::uint64_t step, Int* __restrict moves) const {
    constexpr auto mark = static_cast<Int>(undecided);
    std::array<std::uint16_t, WordBlock::lanes> drawn;
    for (std::size_t lane = 0; lane < drawn.size(); ++lane) drawn[lane] = cell_of(block, lane, step);
    const std::uint16_t* const guide = guide_.data();
    Int all = 0;
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < drawn.size(); ++lane) all |= moves[lane] = static_cast<Int>(guide[drawn[lane]]);
    if (all != mark) return;
    for (Int* move = moves; (move = std::find(move, moves + drawn.size(), mark)) != moves + drawn.size();)
      *move = static_cast<Int>(pick(block, move - moves, samples[move - moves], step));
  }

 private:
  static constexpr std::uint32_t cells = 1U << 13U;
  static constexpr std::uint16_t undecided = UINT16_MAX;

  static std::uint16_t cell_of(const WordBlock& block, std::size_t lane, std::uint64_t step) {
    return (block.words[step / 2 % 4][lane] >> (step % 2 == 0 ? 0U : 16U)) % cells;
  }
  [[nodiscard]] std::uint32_t pick_finely(std::uint32_t cell, std::uint64_t sample, std::uint64_t step) const;
  [[nodiscard]] std::uint32_t move_at(double position) const;

  Network network_;
  std::uint64_t seed_;
  std::vector<Move> moves_;
  SlotPlan slots_;
  std::vector<double> ends_;  // Where each move's share of the cells ends.
  std::vector<std::uint16_t> guide_;
};

/// Applies the maps of one sample to boxes. One per thread.
class Mapper {
 public:
  explicit Mapper(const RandomMaps& maps)
      : maps_(maps), bound_(maps.network().expressions), slots_(maps.slots(), maps.network()) {}

  /// Draws the maps for the steps from `last` - 1 down to `first`.
  void draw(std::uint64_t sample, std::uint64_t first, std::uint64_t last);

  /// Applies those maps in turn. A lazy single state sits out half of them, by a coin of its own.
  void apply(Box box, bool is_lazy);

  /// Bounds on an expression over a box.
  Interval bound(Expr e, std::span<const Range> box) {
    return bound_(e, [&](int automaton) { return interval_of(box[automaton]); });
  }

  /// The work so far, in plain moves.
  [[nodiscard]] double work() const { return work_; }

 private:
  void apply_evaluated(const Move& move, Box box, int doubts, std::uint64_t step);
  [[nodiscard]] bool idles(Box box, std::uint64_t step) const;

  const RandomMaps& maps_;
  Evaluator<Interval> bound_;
  SlotMap slots_;
  WordBlock block_{};
  std::pair<std::uint64_t, std::uint64_t> held_{0, UINT64_MAX};  // The block's sample, and its number.
  std::uint64_t sample_ = 0;
  std::uint64_t last_ = 0;
  std::vector<const Move*> drawn_;
  std::vector<Range> computed_;
  double work_ = 0;
};

}  // namespace peps
