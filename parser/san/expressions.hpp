// From the syntax of an expression to an expression of the network.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "parser/san/scope.hpp"
#include "parser/syntax/quota.hpp"

namespace peps::text {

/// Gives a variable a value until the end of the scope.
template <class T>
class Temporarily {
 public:
  Temporarily(T& variable, T value) : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;
  ~Temporarily() { variable_ = std::move(before_); }

 private:
  T& variable_;
  T before_;
};

/// What `at`, `sts` and `std` stand for where an expression is used.
struct Context {
  std::optional<Expr> at = {};
  std::optional<Expr> sts = {};
  std::optional<Expr> std = {};
  std::optional<Expr> each = {};  ///< Within an aggregate: a number that no other term has.

  bool operator==(const Context&) const = default;
};

/// `at`, `sts` or `std` where it has no meaning.
class ContextError : public InputError {
 public:
  using InputError::InputError;
};

struct MeasureForm {
  std::string_view name;
  std::size_t most_arguments;
  std::string_view usage;
};

constexpr std::array<MeasureForm, 7> measure_forms{{
    {"mean", 2, "mean(e) or mean(e, time)"},
    {"quantile", 2, "quantile(time_to(goal), 0.99) or quantile(sojourn(arrive, leave), 0.99)"},
    {"sojourn", 2, "mean(sojourn(arrive, leave)) or quantile(sojourn(arrive, leave), 0.99)"},
    {"throughput", 1, "throughput(event)"},
    {"time_to", 1, "time_to(goal)"},
    {"reach", 4, "reach(goal), reach(goal, while), reach(goal, while, from) or reach(goal, while, from, until)"},
    {"accumulated", 4,
     "accumulated(e), accumulated(e, goal), accumulated(e, from, until) or accumulated(e, goal, from, until)"},
}};

class ExpressionReader {
 public:
  /// What has been declared so far, and so may be mentioned.
  enum class Stage : std::uint8_t { constants, states, measures };

  ExpressionReader(const Scope& scope, Network& network)
      : scope_(scope), network_(network), pool_(network.expressions) {}

  void begin(Stage stage) { stage_ = stage; }

  Expr read(const Syntax& syntax, const Context& context = {});
  /// Whether the last `read`, `read_index` or `read_domain` used `at`, or `sts`.
  [[nodiscard]] bool used_at() const { return used_.at.has_value(); }
  [[nodiscard]] bool used_sts() const { return used_.sts.has_value(); }

  /// What stands in the brackets: nothing if it is a domain, and not one index.
  std::optional<Expr> read_index(const Syntax& brackets, const Context& context = {});
  Domain read_domain(const Syntax& brackets, const Context& context = {});
  /// The positions in `group` that a block or a reference names: all of them, unless it has brackets.
  std::vector<Range> read_positions(const Group& group, const Syntax& syntax, const Context& context);
  /// Its law, and its pace: 1, as an expression that rises with the parameter as the inverse of its mean does.
  std::pair<Law, Expr> read_delay(const Syntax& delay, const Context& context);
  /// A value that is to be an index or a bound.
  int whole(double value, const Syntax& syntax);

  /// Once all else is declared: checks every identifier, and adds a query for each of the file's results.
  void add_results(const Syntax& file);

  /// Reports any mistake in an identifier, even if nothing uses it.
  void check_identifier(const Syntax& right_side);

  /// Whether the outermost operator, through identifiers, is a comparison or a logical one.
  [[nodiscard]] bool is_truth_value(const Syntax& syntax) const;

 private:
  struct Remembered {
    Expr value;
    Context used;
  };
  struct NamedResult {
    Expr value;
    Expr formula;
  };

  struct Binding {
    std::string_view name;
    Expr value;
    const Binding* outer;
  };

  // san_aggregates.cpp: arrays and aggregates.
  [[nodiscard]] const Syntax* array_named(const Syntax& reference) const;
  Expr lower_entry(const Syntax& reference, const Syntax& array);
  Expr lower_aggregate(const Syntax& aggregate);
  Expr lower_terms(const Syntax& aggregate);

  // san_expressions.cpp: operators, functions and names.
  void enter(const Context& context);
  Expr lower(const Syntax& syntax);
  Expr remembered(const Syntax& syntax, Expr (ExpressionReader::*compute)(const Syntax&));
  /// None if it depends on the state or on a measure.
  [[nodiscard]] std::optional<double> value_of(Expr e) const;
  Expr lower_number(const Syntax& syntax);
  void refuse_two_readings(const Syntax& powers);
  Expr lower_quoted(const Syntax& name);
  void refuse_shadowed(const Syntax& name, Expr identifier) const;
  [[nodiscard]] Expr value_of(const NamedResult& result) const;
  Expr lower_chain(const Syntax& chain);
  Expr lower_binary(std::string_view symbol, Expr a, Expr b);
  Expr lower_call(const Syntax& call);
  Expr lower_reference(const Syntax& reference);
  Expr lower_identifier(const Syntax& name, const Syntax& right_side);
  Expr lower_definition(const Syntax& right_side);
  std::optional<Expr> lower_context_word(const Syntax& name);
  [[noreturn]] void unknown_name(const Syntax& name) const;
  [[nodiscard]] const Syntax* domain_named(const Syntax& syntax) const;
  std::optional<Expr> lower_index(const Syntax& brackets);
  Domain lower_domain(const Syntax& brackets);
  int lower_whole(const Syntax& syntax);

  // san_states.cpp: what reads the automata.
  void require_states(const Syntax& syntax) const;
  Expr lower_automaton_function(const Syntax& syntax);
  Expr lower_position(const Syntax& syntax);
  Expr lower_reward(int automaton);
  std::vector<int> lower_automata(const Syntax& brackets);
  std::vector<int> members_of(const Syntax& reference);
  Expr lower_tally(const Syntax& tally);
  Expr lower_occupancy(int automaton, const Group& group, const Syntax& reference);
  Expr lower_member(const Group& group, const Syntax& reference);
  Expr lower_compared(const Syntax& operand, const Syntax& other);
  std::vector<Range> positions_in(const Group& group, const Syntax& syntax);
  [[nodiscard]] std::vector<const Group*> states_named(std::string_view name) const;
  std::optional<Expr> lower_state_name(const Syntax& reference);

  // san_measures.cpp: results.
  void add_result(const Syntax& result);
  std::optional<Expr> lower_measure(const Syntax& call);
  Measure lower_distribution(const Syntax& call);
  Measure lower_throughput(const Syntax& call);
  std::uint64_t tag_of(const std::vector<int>& events, const Syntax& syntax);
  Expr lower_function_of_state(const Syntax& syntax);
  double lower_time(const Syntax& syntax, double earliest, bool may_be_infinite);
  std::vector<int> events_of(const Syntax& reference);

  const Scope& scope_;
  Network& network_;
  Expressions& pool_;
  Expressions::Watch watch_{pool_, scope_.watchdog};
  Stage stage_ = Stage::constants;
  Context context_;
  Context used_;               // The parts of the context that the expression in hand has read.
  std::optional<int> recent_;  // The automaton last named by st or rw, whose states bare names mean.
  bool in_measure_ = false;
  bool results_are_means_ = false;
  bool in_san_result_ = false;  // Where a plain name may mean an earlier result as well as an identifier.
  int depth_ = 0;
  std::set<const Syntax*> open_;  // Identifiers being read.
  std::set<const Syntax*> warned_;
  std::map<std::pair<const Syntax*, bool>, Remembered> remembered_;
  const Binding* bindings_ = nullptr;  // The indices of the aggregates being read, from the innermost.
  std::uint32_t turns_ = 0;
  Quota terms_{"terms in its aggregates and counts"};
  std::map<std::pair<const Syntax*, int>, Remembered> cases_;  // Aggregates, by the value of `sts`.
  std::vector<std::vector<int>> tagged_;
  std::map<int, Expr> rewards_;
  std::vector<Expr> varied_times_;  // Those of the measure in hand that read the parameter.
  Table<NamedResult> results_;
};

}  // namespace peps::text
