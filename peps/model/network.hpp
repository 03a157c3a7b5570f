// A network of bounded automata and the events that move them: what every reader produces and every engine runs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "peps/base/error.hpp"
#include "peps/model/expression.hpp"
#include "peps/model/law.hpp"

namespace peps {

/// The position of each automaton's current state.
using State = std::vector<int>;

/// Consecutive states of an automaton: one called `name`, or `name[i]` for each index; with no name, just `i`.
struct StateNames {
  std::string name;
  int position = 0;  ///< Of the first.
  std::optional<Range> indices = {};
};

struct Automaton {
  std::string name;
  int size = 1;
  std::vector<StateNames> states = {};  ///< In order. Without them, a state is called by its position.

  [[nodiscard]] std::string state_name(int position) const;
};

struct Assignment {
  int automaton;
  Expr target;  ///< Read in the state before the event.

  bool operator==(const Assignment&) const = default;
};

/// One outcome of an event for one participant. Its expressions may read any automaton.
struct Arc {
  Range from;  ///< States of the participant's automaton.
  std::vector<Assignment> assignments;
  Expr weight = Expr::one;
  Expr guard = Expr::one;
};

/// One party to an event. No two participants of an event assign the same automaton.
struct Participant {
  int automaton;
  std::vector<Arc> arcs = {};
};

/// A move takes one enabled arc of every participant, at `rate` times the product of the arcs' weights. Where one of
/// these factors is zero there is no move, whatever the others are. An event with no participant never fires.
struct Event {
  std::string name;
  Expr rate = Expr::one;
  std::vector<Participant> participants = {};
  Place place = {};
  bool rate_is_truth_value = false;  ///< As it was written, which is most often a mistake.
  std::optional<int> priority = {};  ///< In discrete time. The lowest goes first; those with none go last.
  int roundings = 0;                 ///< How many roundings part its factors from the exact ones that they stand for.
  /// In place of a rate. It runs while the event has a move, and starts afresh once that has fired or been disabled.
  /// The weights only choose among the moves. `rate` is then 1, and only says how its pace varies with a parameter.
  std::optional<Law> delay = {};
  std::uint64_t tags = 0;  ///< A bit for each set of events whose firings some measure counts.
};

/// A number that depends on the chain's whole behaviour. Where no time is given, that is the long run.
struct Measure {
  enum class Kind : std::uint8_t {
    mean,         ///< Of `function`.
    reach,        ///< The probability of being in `goal` at some time from `from` on, and in `during` until then.
    accumulated,  ///< The mean integral of `function` from `from` on, until `goal` first holds.
    quantile,     ///< The least time by which `goal` has held with probability `level`.
    sojourn,      ///< From the k-th `counted` firing to the k-th `leaving` one: its mean, or with a `level` that
                  ///< percentile.
  };

  Kind kind = Kind::mean;
  Expr function = Expr::one;
  int roundings = 0;  ///< How many roundings part `function` from the exact function that it stands for.
  double noise = 0;   ///< A bound on any further difference between the two.
  Expr goal = Expr::zero;
  Expr during = Expr::one;
  double from = 0;
  std::optional<double> until = {};  ///< Its own time, which may be infinite. By default, the time that is asked for.
  double level = 0;
  std::uint64_t counted =
      0;  ///< A tag. Other than in a sojourn, each end of a delay with it adds 1 to the integral of `function`.
  std::uint64_t leaving = 0;
  bool is_complement = false;  ///< Of `reach`: the probability that it does not.
  bool needs_time = false;     ///< It has no meaning in the long run.
  Place place = {};
};

/// A number to report: a formula over measures.
struct Query {
  std::string name;
  Expr formula;
  Place place = {};
  std::string open_range = {};  ///< If it is the probability of the last state of one, that range.
};

/// A set of states that the author wrote down.
struct Predicate {
  Expr holds;
  Place place = {};
  bool is_uniform = true;  ///< Of a start: false if its author may not have meant its states to be equally likely.
};

/// In a lumped network: interchangeable automata, of which only the number in each state is kept.
struct ReplicaGroup {
  std::string name;
  int replicas = 0;
  int states = 0;
  int first_counter = 0;  ///< The automaton that counts those in the first state. The others follow it.
};

struct Network {
  std::string name;
  /// Time goes in slots, and an event's rate is its probability. Every arc then has one source, a constant target in
  /// its own automaton, and no guard.
  bool discrete = false;
  Expressions expressions;
  std::vector<Automaton> automata;
  std::vector<Event> events;
  /// Each state of a lumped network stands for all the ways to share out its groups' replicas, and a start that is
  /// uniform is so over those.
  std::vector<ReplicaGroup> groups;
  std::optional<Predicate> start;  ///< The start is uniform over it. By default every automaton is in its first state.
  std::optional<Predicate> claim;  ///< Said to be the reachable set. It is checked, and never relied on.
  std::vector<Measure> measures;
  std::vector<Query> queries;
  std::vector<std::string> warnings;  ///< Diagnostics from reading it.

  Expr variable(int automaton) { return expressions.variable(automaton, automata[automaton].size); }

  /// Adds the measure, and returns its value for use in a formula.
  Expr add_measure(Measure measure);

  /// The measures that these queries read, in order.
  [[nodiscard]] std::vector<int> measures_of(std::span<const Query> asked) const;

  /// Whether no query is of a finite time, when the time asked for is this one.
  [[nodiscard]] bool is_long_run(double time) const;

  /// These throw `InputError` if the queries have no meaning in the long run, or the network none at such times.
  void require_long_run() const;
  void require_times(std::span<const double> times) const;

  /// As `A=idle, Q=n[3]`.
  [[nodiscard]] std::string describe(std::span<const int> state) const;
};

/// Adds a query for the mean of `share`, which says how many of some automata are at the end of an open range.
void add_boundary(Network& network, std::string name, std::string range, Expr share, const Place& place);

/// Adds a query for the probability of each state of each automaton; for a very large automaton, its mean position.
void add_marginals(Network& network);

}  // namespace peps
