// The moves of a network as a machine that reads a state one automaton at a time.
//
// After reading the first automata and choosing their arcs, what is left of a move is a *term*: the participants still
// to move, and what remains of its expressions. Terms are built on demand and interned, so two prefixes that look alike
// to an event (the same count, say) reach the same term. Reachability and the descriptor both run on this.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "peps/base/intern.hpp"
#include "peps/model/evaluator.hpp"
#include "peps/model/range_index.hpp"
#include "peps/states/decision_diagram.hpp"

namespace peps {

/// A positive rate, with the number of roundings that part it from the exact sum or product that it stands for.
struct Rate {
  double value = 1;
  int roundings = 0;

  friend Rate operator*(Rate a, Rate b) {
    const double product = a.value * b.value;
    const bool exact = a.value == 1 || b.value == 1 || std::fma(a.value, b.value, -product) == 0;
    return {product, a.roundings + b.roundings + (exact ? 0 : 1)};
  }
  friend Rate operator+(Rate a, Rate b) {
    const double sum = a.value + b.value;
    const bool exact = sum - a.value == b.value && sum - b.value == a.value;
    return {sum, std::max(a.roundings, b.roundings) + (exact ? 0 : 1)};
  }
  bool operator==(const Rate&) const = default;
};

enum class Term : std::uint32_t {
  done,    ///< A whole move to another state: the remaining automata stay as they are.
  faulty,  ///< A whole move with a negative, infinite or undefined factor, or with a target that is no state.
  stayed,  ///< A whole move back to the same state.
  first_open,
};
constexpr bool is_final(Term term) { return term < Term::first_open; }

/// What a move does to one automaton.
struct Step {
  int target;
  Term next;
  Rate rate;
  int event;  ///< Known for the steps that start a continuous-time event; otherwise -1.
};
using Steps = boost::container::small_vector<Step, 8>;

/// Whether rates matter, or only which moves exist. The latter makes far fewer terms.
enum class Detail : std::uint8_t { moves, rates };

class Transitions {
 public:
  Transitions(const Transitions&) = delete;
  Transitions& operator=(const Transitions&) = delete;
  virtual ~Transitions() = default;

  /// The first steps of all moves that neither read nor change an automaton before `level`.
  Steps start(int level, int state);

  /// The ways in which `term` goes on where automaton `level` is in `state`.
  Steps advance(Term term, int level, int state);

  /// The states of automaton `level` outside which `term` has no step.
  [[nodiscard]] Range support(Term term, int level) const {
    const Wake& wake = wakes_[static_cast<std::size_t>(term)];
    return wake.level == level ? wake.states : Range{0, sizes_[level] - 1};
  }

  /// Whether `term` goes on to a whole move from some member of `set`. Every call must give the same diagram.
  /// Calls `tick` for each step of new work.
  bool completes(Term term, const DecisionDiagram& diagram, StateSet set, const std::function<void()>& tick);

  /// Whether any step so far led to `Term::faulty`.
  [[nodiscard]] bool saw_fault() const { return saw_fault_; }

  [[nodiscard]] std::size_t bytes() const;

 protected:
  /// What every term holds.
  struct Progress {
    bool moved = false;
    bool faulty = false;
    Few<Expr> factors;  ///< Those that read automata still to come.

    bool operator==(const Progress&) const = default;
  };

  /// Where steps are being made, and where they go.
  struct Cursor {
    int level;
    int state;
    int event;
    Steps& steps;
  };

  /// The first level at which a term does anything, and the states there that may have steps.
  struct Wake {
    int level = INT_MAX;
    Range states = {};
  };

  Transitions(const Network& network, Detail detail);

  virtual void expand_start(const Cursor& at) = 0;
  virtual void expand(Term term, const Cursor& at) = 0;

  /// Numbers a new term, which takes about this much memory. They count up from `Term::first_open`.
  Term add_term(Wake wake, std::size_t bytes);
  static std::size_t index_of(Term term) {
    return static_cast<std::size_t>(term) - static_cast<std::size_t>(Term::first_open);
  }
  Term final_term(const Progress& progress);

  /// A rate or a routing factor, at the detail wanted.
  Expr weight(Expr e) { return detail_ == Detail::rates ? e : pool_.make(Op::sign, {e}); }

  /// The value of `e`, if the cursor's state settles it; otherwise replaces it with what remains.
  std::optional<double> settle(Expr& e, const Cursor& at);

  /// Takes a factor into the rate if it is known by now, else into the progress. False if it is zero.
  bool multiply(Progress& progress, Rate& rate, Expr factor, const Cursor& at);
  /// The same for all the factors that `progress` holds.
  bool multiply_pending(Progress& progress, Rate& rate, const Cursor& at);

  Expressions pool_;
  std::vector<int> sizes_;

 private:
  template <class Compute>
  Steps cached(Memo<2, Range>& memo, std::uint32_t key, int level, int state, const Compute& compute);

  Detail detail_;
  Evaluator<double> evaluate_{pool_};
  std::vector<Wake> wakes_;  // By term.
  std::size_t term_bytes_ = 0;
  std::vector<Step> known_steps_;
  Memo<2, Range> started_;
  Memo<2, Range> advanced_;
  Memo<2, bool> completes_;
  bool saw_fault_ = false;
};

/// Continuous time: each move is one event.
std::unique_ptr<Transitions> event_transitions(const Network& network, Detail detail);

/// Discrete time: each move is one slot. With `required`, only the slots in which that event fires.
std::unique_ptr<Transitions> slot_transitions(const Network& network, Detail detail, std::optional<int> required = {});

inline std::unique_ptr<Transitions> make_transitions(const Network& network, Detail detail) {
  return network.discrete ? slot_transitions(network, detail) : event_transitions(network, detail);
}

}  // namespace peps
