// Which automata of a network are interchangeable, decided on its structure alone.
//
// Two automata are twins if swapping them maps the set of events onto itself and leaves some given expressions as they
// are. Swaps generate every permutation, so any class of twins may be counted instead of told apart.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "peps/base/intern.hpp"
#include "peps/base/resources.hpp"
#include "peps/base/watchdog.hpp"
#include "peps/model/network.hpp"

namespace peps {

/// An expression that a swap must keep.
struct Invariant {
  Expr function;
  bool only_its_mean = false;  ///< Then the order of its outermost sum does not matter.
};

class Symmetry {
 public:
  /// The first thing that a swap changes.
  struct Obstacle {
    bool is_event;
    int index;  ///< Among the network's events, or else among the invariants.
  };

  Symmetry(const Network& network, std::span<const Invariant> invariants, Watchdog& watchdog);

  /// Classes of two or more twins, each in order.
  std::vector<std::vector<int>> classes();

  /// None if the two automata, which must be of one size, are twins.
  std::optional<Obstacle> obstacle(int a, int b);

 private:
  // The whole network is one graph in which equal parts are one node, and children come before their parents.
  struct Node {
    std::uint64_t label;
    std::uint8_t kind;
    bool is_bag;  // Its children are in no particular order.
    std::uint32_t first_child = 0;
    std::uint32_t child_count = 0;
  };

  [[nodiscard]] std::span<const std::uint32_t> children(std::uint32_t node) const {
    return std::span(children_).subspan(nodes_[node].first_child, nodes_[node].child_count);
  }
  [[nodiscard]] std::span<const std::uint32_t> parents(std::uint32_t node) const {
    return std::span(parents_).subspan(first_parent_[node], first_parent_[node + 1] - first_parent_[node]);
  }
  std::optional<std::uint32_t> find(const Node& node, std::span<std::uint32_t> children, bool adds);
  std::uint32_t add(Node node, std::vector<std::uint32_t> children);
  std::uint32_t add(Expr e);
  std::uint32_t add(const Event& each);
  std::uint32_t add(const Invariant& each);
  void link_parents();
  [[nodiscard]] std::vector<std::uint64_t> signatures() const;
  std::optional<std::uint32_t> first_casualty(int a, int b);

  const Network& network_;
  Watchdog& watchdog_;
  std::vector<Node> nodes_;  // The automata come first.
  std::vector<std::uint32_t> children_;
  InternTable table_;
  std::vector<std::uint32_t> node_of_;  // By expression.
  std::vector<std::uint32_t> parents_;
  std::vector<std::uint32_t> first_parent_;
  std::vector<std::uint32_t> events_;
  std::vector<std::uint32_t> invariants_;
  std::vector<std::uint32_t> image_;  // Under the swap in hand.
};

}  // namespace peps
