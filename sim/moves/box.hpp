// Boxes of states, with a range for each automaton, and bounds on what a move makes of them.
#pragma once

#include <algorithm>
#include <span>

#include "peps/model/evaluator.hpp"
#include "sim/moves/moves.hpp"

namespace peps {

using Box = std::span<Range>;

inline bool is_point(std::span<const Range> box) {
  return std::ranges::all_of(box, [](Range range) { return range.first == range.last; });
}

inline Interval interval_of(Range range) { return {1.0 * range.first, 1.0 * range.last}; }

/// One part of a move, on one range of a box. It has no branches, so that it also runs in vector lanes.
template <class Int>
struct PartRule {
  Int first;
  Int last;
  Int shift;
  Int least;
  Int most;

  explicit PartRule(const Part& part)
      : first(static_cast<Int>(part.from.first)),
        last(static_cast<Int>(part.from.last)),
        shift(static_cast<Int>(part.shift)),
        least(static_cast<Int>(part.to.first)),
        most(static_cast<Int>(part.to.last)) {}

  static Int lesser(Int a, Int b) { return a < b ? a : b; }
  static Int greater(Int a, Int b) { return a > b ? a : b; }

  // Truths are 0 or 1 as an `Int`, which vectorises where `bool` does not.
  static Int is_less(Int a, Int b) { return a < b ? 1 : 0; }

  [[nodiscard]] Int must_fail(Int low, Int high) const { return is_less(last, low) | is_less(high, first); }
  [[nodiscard]] Int may_fail(Int low, Int high) const { return is_less(low, first) | is_less(last, high); }
  [[nodiscard]] Int image(Int state) const { return lesser(greater(static_cast<Int>(state + shift), least), most); }
  [[nodiscard]] Int low_image(Int low) const { return image(greater(low, first)); }
  [[nodiscard]] Int high_image(Int high) const { return image(lesser(high, last)); }

  /// These widen an image to hold the states that stay: all, if something else may stop the move; else those outside
  /// the part's own range.
  [[nodiscard]] Int with_unmoved_low(Int low, Int high, Int may_stop, Int image) const {
    const Int above = high > last ? static_cast<Int>(last + 1) : image;
    return lesser(image, (may_stop | is_less(low, first)) != 0 ? low : above);
  }
  [[nodiscard]] Int with_unmoved_high(Int low, Int high, Int may_stop, Int image) const {
    const Int below = low < first ? static_cast<Int>(first - 1) : image;
    return greater(image, (may_stop | is_less(last, high)) != 0 ? high : below);
  }
};

constexpr int impossible = -1;

/// How many of a move's parts fail in some state of the box; `impossible` if one fails in all.
inline int doubts_of(const Move& move, std::span<const Range> box) {
  int doubts = 0;
  int fails = 0;
  for (const Part& part : move.parts) {
    const PartRule<int> rule(part);
    const auto [low, high] = box[part.automaton];
    fails |= rule.must_fail(low, high);
    doubts += rule.may_fail(low, high);
  }
  return fails == 0 ? doubts : impossible;
}

/// An automaton's range among the states of the box where the move's parts hold.
inline Range narrowed(const Move& move, std::span<const Range> box, int automaton) {
  const auto part = std::ranges::lower_bound(move.parts, automaton, {}, &Part::automaton);
  const Range range = box[automaton];
  if (part == move.parts.end() || part->automaton != automaton) return range;
  return {std::max(range.first, part->from.first), std::min(range.last, part->from.last)};
}

/// Replaces the box by one that holds its image. `doubts` counts the parts that may fail, and one more if anything else
/// may. `computed` has the images of the parts that compute their targets.
inline void apply(const Move& move, Box box, int doubts, const Range* computed = nullptr) {
  for (const Part& part : move.parts) {
    const PartRule<int> rule(part);
    const auto [low, high] = box[part.automaton];
    const Range image =
        computed != nullptr && part.computed ? *computed++ : Range{rule.low_image(low), rule.high_image(high)};
    const int may_stop = doubts - rule.may_fail(low, high);
    box[part.automaton] = {rule.with_unmoved_low(low, high, may_stop, image.first),
                           rule.with_unmoved_high(low, high, may_stop, image.last)};
  }
}

}  // namespace peps
