// A union of boxes that holds every trajectory, wherever it began. Any superset of their states keeps a sample exact,
// so how the boxes are split and merged decides only how soon they close.
#pragma once

#include <cstdint>

#include "sim/moves/random_map.hpp"
#include "sim/perfect/state_invariants.hpp"

namespace peps {

struct Bounding {
  std::string_view name;
  /// Lists the states once they are at most this many, for chains whose boxes stall.
  std::size_t most_listed = 0;
  /// For closed networks. Some customer is not counted by the box's lower corner, so there is a box for each place
  /// where it may be. Once they agree on it, the corner has gained a customer, and the next is looked for.
  bool counts_customers = false;
  /// Every state has a coin of its own, so any two can meet. The states must be listed from the start.
  bool is_lazy = false;
};

class BoundingSet {
 public:
  /// Its arguments must outlive it.
  BoundingSet(const StateInvariants& invariants, const Bounding& bounding);

  /// The steps between one tidying of the boxes and the next.
  static std::uint64_t period(const Network& network) { return (network.automata.size() + 15) / 16 * 16; }

  [[nodiscard]] bool is_usable() const { return !bounding_.is_lazy || is_listed_; }

  /// Applies the maps that were last drawn.
  void advance(Mapper& mapper);

  [[nodiscard]] std::span<const Range> boxes() const { return boxes_; }
  [[nodiscard]] bool is_single() const { return boxes_.size() == width_ && is_point(boxes_); }

 private:
  [[nodiscard]] std::size_t count() const { return boxes_.size() / width_; }
  Box box(std::size_t i) { return std::span(boxes_).subspan(i * width_, width_); }

  void tidy();
  void merge_alike();
  void count_customers();
  void try_listing(double volume);

  const StateInvariants* invariants_;
  const Bounding& bounding_;
  std::size_t width_;
  std::vector<Range> boxes_;
  std::vector<Range> spare_;
  bool is_listed_ = false;
  double volume_tried_ = infinity;
  long corner_ = 0;  // The sum of the lower corner when the box was last split.
};

/// The value of each function, if it is the same all over these boxes.
bool settle(std::span<const Range> boxes, std::span<const Expr> functions, Mapper& mapper, std::size_t width,
            std::span<double> values);

}  // namespace peps
