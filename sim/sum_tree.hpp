// Weights from which one is drawn in logarithmic time. Sums are made afresh, so no rounding builds up.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace peps {

class SumTree {
 public:
  explicit SumTree(std::size_t size) {
    do {
      size = std::max<std::size_t>((size + width - 1) / width, 1);
      levels_.emplace_back(size);
    } while (size > 1);
  }

  [[nodiscard]] double total() const { return sum(levels_.back()[0]); }

  void set(std::size_t index, double weight) {
    for (std::vector<Node>& level : levels_) {
      Node& node = level[index / width];
      node[index % width] = weight;
      weight = sum(node);
      index /= width;
    }
  }

  /// The weight that lies under `position`, from 0 to the total. It is never a zero.
  [[nodiscard]] std::size_t find(double position) const {
    std::size_t index = 0;
    for (std::size_t level = levels_.size(); level-- > 0;) {
      const Node& node = levels_[level][index];
      std::size_t chosen = 0;
      double before = 0;
      double end = 0;
      for (std::size_t i = 0; i < width; ++i) {
        const bool is_reached = (end <= position) & (node[i] > 0);
        chosen = is_reached ? i : chosen;
        before = is_reached ? end : before;
        end += node[i];
      }
      position -= before;
      index = index * width + chosen;
    }
    return index;
  }

 private:
  static constexpr std::size_t width = 8;
  using Node = std::array<double, width>;

  static double sum(const Node& n) { return ((n[0] + n[1]) + (n[2] + n[3])) + ((n[4] + n[5]) + (n[6] + n[7])); }

  std::vector<std::vector<Node>> levels_;  // From the weights up.
};

}  // namespace peps
