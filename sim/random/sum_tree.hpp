// Weights from which one is drawn in logarithmic time. Sums are made afresh, so no rounding builds up.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace peps {

class SumTree {
 public:
  explicit SumTree(std::size_t size) {
    do {
      size = std::max<std::size_t>((size + width - 1) / width, 1);
      levels_.push_back({std::vector<Node>(size), std::vector<std::uint32_t>(size + 1)});
    } while (size > 1);
  }

  void set(std::size_t index, double weight) { levels_[0].set(index, weight); }

  /// Brings the sums up to date, and returns the total.
  double add_up() {
    for (auto level = levels_.begin(); level != levels_.end(); ++level) {
      for (std::size_t i = 0, count = std::exchange(level->stale_count, 0); i < count; ++i) {
        Node& node = level->nodes[level->stale[i]];
        node.is_stale = false;
        double sum = node.ends[1] = node.weights[0];
        for (std::size_t child = 1; child < width; ++child) node.ends[child + 1] = sum += node.weights[child];
        if (level + 1 != levels_.end()) level[1].set(level->stale[i], sum);
      }
    }
    return levels_.back().nodes[0].ends[width];
  }

  /// The weight that lies at this share of the total, as last added up. It is never a zero.
  [[nodiscard]] std::size_t find(double share) const {
    double position = share * levels_.back().nodes[0].ends[width];
    std::size_t index = 0;
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      const auto& ends = level->nodes[index].ends;
      position = std::min(position, ends[width] * (1 - 0x1p-52));
      std::size_t child = 0;
      for (std::size_t i = 1; i < width; ++i) child += ends[i] <= position ? 1 : 0;
      while (ends[child] == ends[width] && child > 0) --child;  // Only where the sum is subnormal.
      position -= ends[child];
      index = index * width + child;
    }
    return index;
  }

 private:
  static constexpr std::size_t width = 8;

  struct Node {
    std::array<double, width> weights{};
    std::array<double, width + 1> ends{};  // The sums of the first few.
    bool is_stale = false;
  };
  struct Level {
    std::vector<Node> nodes;
    std::vector<std::uint32_t> stale;
    std::size_t stale_count = 0;

    void set(std::size_t index, double weight) {
      Node& node = nodes[index / width];
      node.weights[index % width] = weight;
      stale[stale_count] = static_cast<std::uint32_t>(index / width);
      stale_count += std::exchange(node.is_stale, true) ? 0 : 1;
    }
  };

  std::vector<Level> levels_;  // From the weights up.
};

}  // namespace peps
