// Which states lead to which, computed on whole sets at once.
//
// Closures use saturation (Ciardo, Luettgen and Siminiceanu): a node is closed under the events that start at its level
// as soon as it is made, which keeps the diagram near its final size throughout.
#pragma once

#include <cstdint>
#include <deque>
#include <unordered_set>

#include "peps/base/intern.hpp"
#include "peps/base/resources.hpp"
#include "peps/states/decision_diagram.hpp"
#include "peps/states/transitions.hpp"

namespace peps {

class Explorer {
 public:
  /// With `most_states`, a search that has found more states than that is given only a few more seconds to count them.
  Explorer(const Network& network, DecisionDiagram& diagram, const Resources& resources, double most_states = infinity);

  /// The members of `set` where `condition`, an expression of `expressions()`, is not zero.
  StateSet select(StateSet set, Expr condition);

  /// The states that the network may start in. Throws `InputError` if there is none.
  StateSet start(const Network& network);

  /// The states one move after `set`.
  StateSet successors(StateSet set);
  /// All states that `set` leads to, and itself.
  StateSet descendants(StateSet set) { return saturate(everything_, set, Mode::closure); }
  /// The same, without leaving `within`.
  StateSet descendants(StateSet within, StateSet set) { return saturate(within, set, Mode::confined); }
  /// The members of `within` with a move into `set`.
  StateSet predecessors(StateSet within, StateSet set);
  /// The members of `within` that lead to `set`, or are in it, without leaving `within`.
  StateSet ancestors(StateSet within, StateSet set);

  /// The members of `set` that have a faulty move. `set` must come from `descendants`.
  StateSet faulty(StateSet set);

  /// In continuous time: for each event, whether it fires in some member of `set`, if only to stay there.
  std::vector<bool> fires(StateSet set);

  /// An event that has a move from `from` to `to`; with an empty `to`, one with a faulty move. In discrete time, -1.
  int event_between(const State& from, const State& to);

  [[nodiscard]] double bytes() const;
  /// Frees what it holds for each state of each automaton, which the next search would find again.
  void shrink();

  /// The network's expressions, to which a caller may add.
  Expressions& expressions() { return pool_; }

 private:
  // Whether each node is saturated as it is made; and if so, whether some set confines the search.
  enum class Mode : std::uint32_t { once, closure, confined };

  // The node being made at one level, with the states whose child has grown since their moves were last followed.
  struct Draft {
    std::vector<StateSet> children;
    std::vector<bool> waiting;
    std::vector<int> turns;
    std::vector<int> used;
    std::vector<int> queue;
  };

  // The first steps from one automaton's states, by target. They are found as states are met.
  struct Links {
    static constexpr std::size_t none = SIZE_MAX;
    struct Link {
      int source;
      Term next;
      std::size_t before;  // The last that was found with the same target.
    };

    std::deque<Link> all;
    std::vector<std::size_t> last_into;  // By state.
    std::vector<int> unlinked;           // By state: itself, or if it has been met a later one to try.
  };

  void tick();
  void select(int level, const DecisionDiagram::Edge& edge, Expr condition, std::vector<DecisionDiagram::Edge>& kept);
  void add(int level, int state, StateSet child);
  template <class Extend>
  StateSet finish(int level, Mode mode, const Extend& extend);
  StateSet finish_forward(StateSet within, Mode mode);
  void follow(const Step& step, StateSet within, StateSet child, Mode mode);
  void link(StateSet within);
  StateSet finish_backward(StateSet within, Mode mode);
  StateSet saturate(StateSet within, StateSet set, Mode mode);
  StateSet fire(Term term, StateSet within, StateSet set, Mode mode);
  StateSet unfire(Term term, StateSet within, StateSet set, Mode mode);
  StateSet find_faults(Term term, StateSet set);
  bool leads(Term term, int level, const State& from, const State& to);

  DecisionDiagram& diagram_;
  const Resources& resources_;
  std::unique_ptr<Transitions> transitions_;
  Expressions pool_;
  Evaluator<double> evaluate_{pool_};
  Evaluator<Interval> bound_{pool_};
  std::size_t events_;
  double most_states_;
  double found_ = 0;  // A lower bound on the reachable states.
  std::uint64_t ticks_ = 0;
  std::uint64_t ticks_over_ = 0;
  std::vector<Draft> drafts_;  // By level.
  std::vector<Links> links_;   // By level.
  StateSet everything_;
  std::vector<StateSet> full_;  // By level: all states of the automata from there on.
  std::unordered_set<StateSet> linked_;
  Memo<2, StateSet> selected_;
  Memo<3, StateSet> forward_;
  Memo<3, StateSet> backward_;
  Memo<4, StateSet> fired_;
  Memo<4, StateSet> unfired_;
  Memo<2, StateSet> faulty_;
};

}  // namespace peps
