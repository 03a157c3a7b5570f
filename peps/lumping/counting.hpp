// Expressions over replicas, rewritten as expressions over how many are in each state.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "peps/model/network.hpp"

namespace peps {

/// Where each automaton of a network goes in its lumped network.
struct Regrouping {
  static constexpr int no_group = -1;
  struct Slot {
    int group = no_group;
    int index = 0;  ///< Its rank in its group, or else its number in the lumped network.
  };

  const Network& from;
  Network& to;  ///< With its automata and groups in place.
  std::vector<Slot> slots;
  std::vector<std::vector<int>> members;  ///< By group.

  [[nodiscard]] const ReplicaGroup& group_of(int member) const { return to.groups[slots[member].group]; }
  [[nodiscard]] Expr count(const ReplicaGroup& group, int state) const {
    return to.variable(group.first_counter + state);
  }
};

/// Thrown where a group, though symmetric, is used in a way that counts cannot express.
struct Uncountable {
  int member;
};

/// Rewrites expressions in which a few replicas are *named*: their states are left as placeholders, and the others of
/// their groups may be read only through a sum, a conjunction or the like over all of them.
class Counter {
 public:
  static constexpr std::size_t most_named = 3;

  struct Rewritten {
    Expr e;  ///< With one stray, its state is a placeholder for `bind_stray`; with more, this has no meaning.
    std::vector<int> strays = {};  ///< Replicas that it reads one by one, and are not named. At most `most_named + 1`.
  };

  /// With no replica named.
  explicit Counter(const Regrouping& plan) : plan_(plan), pool_(plan.to.expressions) {}
  /// Shares the work that `base` has done.
  Counter(Counter& base, std::vector<int> named)
      : plan_(base.plan_), pool_(base.pool_), base_(&base), named_(std::move(named)) {}

  const Rewritten& rewrite(Expr e);

  Expr bind_stray(Expr e, int state) { return pool_.bind(e, stray_placeholder, state); }
  /// Puts the named replicas in these states.
  Expr bind(Expr e, std::span<const int> states);

  /// Calls `visit` with each choice of a state for every named replica.
  void for_each_choice(const std::function<void(std::span<const int>)>& visit) const;

  /// In how many ways distinct replicas can be found in these states, in order.
  Expr ways(std::span<const int> states);

  /// How many replicas of a group are in a state, other than the named ones.
  Expr others(int group, int state);

  [[nodiscard]] const std::vector<int>& named() const { return named_; }

 private:
  static constexpr int stray_placeholder = -static_cast<int>(most_named) - 1;

  Rewritten compute(Expr e);
  Expr placeholder(std::size_t named) {
    return pool_.variable(stray_placeholder + 1 + static_cast<int>(named), plan_.group_of(named_[named]).states);
  }
  void close_over_groups(Op op, std::vector<Rewritten>& operands);
  Expr fold_over_others(Op op, int group, Expr term, double copies);

  const Regrouping& plan_;
  Expressions& pool_;
  Counter* base_ = nullptr;
  std::vector<int> named_;
  std::unordered_map<Expr, Rewritten> known_;
};

/// Adds those of `more` that `members` lacks, up to one more than can be named.
void add_members(std::vector<int>& members, std::span<const int> more);

}  // namespace peps
