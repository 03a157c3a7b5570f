// A slot of a discrete network as a random map, on boxes of states. It takes one uniform number for each event.
#pragma once

#include <cstdint>

#include "sim/moves/box.hpp"
#include "sim/random/random.hpp"

namespace peps {

/// The outcomes of each event, in order of priority. It adds to the network's expressions.
using SlotPlan = std::vector<std::vector<Move>>;
SlotPlan plan_slots(Network& network);

/// One per thread. Its arguments must outlive it.
class SlotMap {
 public:
  /// What a slot showed of a single state.
  struct Seen {
    bool may_move = false;
    bool is_faulty = false;
  };

  SlotMap(const SlotPlan& plan, const Network& network) : plan_(plan), bound_(network.expressions) {}

  Seen apply(Box box, std::uint64_t seed, std::uint64_t sample, std::uint64_t step);

 private:
  struct Option {
    const Move* move;
    Interval chance;
    int doubts;
  };

  void choose(Box box, double uniform);

  const SlotPlan& plan_;
  Evaluator<Interval> bound_;
  std::vector<Range> before_;
  std::vector<bool> has_moved_;
  std::vector<Option> options_;
  std::vector<Option> chosen_;
};

}  // namespace peps
