// What is known, before any step, of where the long run lies.
#pragma once

#include <memory>

#include "peps/states/state_space.hpp"
#include "sim/moves/box.hpp"

namespace peps {

/// Automata whose positions always add up to `total`.
struct Conservation {
  std::vector<int> automata;
  long total = 0;
};

class StateInvariants {
 public:
  /// Explores the states if their diagram is small. Throws `LimitError` if there are several closed classes, and
  /// `InputError` for a faulty move. The network must outlive it.
  StateInvariants(const Network& network, std::span<const Move> moves, Resources resources);

  /// Null if the states were too many to explore.
  [[nodiscard]] StateSpace* space() const { return space_.get(); }
  [[nodiscard]] const std::vector<Range>& box() const { return box_; }
  [[nodiscard]] const std::vector<Conservation>& laws() const { return laws_; }

  /// Shrinks a box to what the laws allow. False if that is nothing.
  bool tighten(Box box) const;

  /// Adds to an empty list the states of a box that the long run may visit, each as a box. False if there are more than
  /// `most`.
  bool list(std::span<const Range> box, std::size_t most, std::vector<Range>& points) const;

 private:
  void explore(const Network& network);
  void find_laws(const Network& network, std::span<const Move> moves, const State& start);

  Resources resources_;
  std::unique_ptr<StateSpace> space_;
  StateSet recurrent_ = StateSet::empty;
  std::vector<Range> box_;
  std::vector<Conservation> laws_;
};

}  // namespace peps
