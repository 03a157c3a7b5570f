// Networks with their automata replaced or put in another order.
#pragma once

#include <functional>
#include <unordered_map>

#include "peps/model/network.hpp"

namespace peps {

/// Rewrites expressions of a pool within it. `replace(automaton)` gives what its position becomes, if that changes.
class Substitution {
 public:
  Substitution(Expressions& pool, std::function<std::optional<Expr>(int)> replace)
      : pool_(pool), replace_(std::move(replace)) {}

  Expr operator()(Expr e);

  /// Every expression of a network, whose pool this is.
  void apply_to(Network& network);

 private:
  Expressions& pool_;
  std::function<std::optional<Expr>(int)> replace_;
  std::unordered_map<Expr, Expr> known_;
};

/// Replaces each expression of a network that may read the state.
void rewrite_expressions(Network& network, const std::function<Expr(Expr)>& replace);

/// Keeps these automata, in this order. Nothing may mention the others, and a group's counters must stay together.
Network reorder(Network network, std::span<const int> order);

/// In order.
std::vector<int> automata_read(const Expressions& pool, Expr e);

}  // namespace peps
