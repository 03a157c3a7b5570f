// Each variable is an automaton, each action an event with a participant for each module that has it, and each command
// with no action an event of its own.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "parser/prism/prism.hpp"
#include "parser/san/expressions.hpp"
#include "peps/base/watchdog.hpp"
#include "peps/lumping/symmetry.hpp"
#include "peps/model/evaluator.hpp"
#include "peps/states/firing_rate.hpp"

namespace peps::text {
namespace {

// Lumping counts single automata, so a small module that has renamed copies may be made one automaton.
enum class Copies : std::uint8_t { merged, apart };

class Builder {
 public:
  Builder(const Syntax& file, Copies copies, Watchdog& watchdog)
      : file_(file), copies_(copies), scope_{watchdog, Dialect::modern, true} {}

  Network build(std::span<const Syntax> overrides) {
    network_.name = std::filesystem::path(file_.place.source->name).stem();
    scope_.declare_identifiers(file_, overrides);
    check_types();
    check_reward_names();
    const std::vector<const Syntax*> modules = file_.all(Kind::module);
    std::map<std::size_t, int> copies;  // By the place of the original.
    for (const Syntax* module : modules) ++copies[module->place.offset];
    declare_variables(file_, false);
    for (const Syntax* module : modules)
      declare_variables(*module, copies_ == Copies::merged && copies[module->place.offset] > 1);
    if (network_.automata.empty()) throw InputError(file_.place, "the model has no variable");
    reader_.begin(ExpressionReader::Stage::states);
    scope_.events.add(no_action, {&file_});
    for (const Syntax* module : modules) add_commands(*module);
    read_start();
    reader_.add_results(file_);
    return std::move(network_);
  }

  [[nodiscard]] const std::vector<int>& merged() const { return merged_; }

 private:
  struct Variable {
    const Syntax* declaration;
    const Syntax* owner;  // Its module, or the file if it is global.
    Range values;
    int automaton = 0;
    int stride = 1;
    Expr position = Expr::zero;  // Its value, counted from its lowest.
  };

  int whole(const Syntax& syntax) {
    const Expr value = reader_.read(syntax);
    if (!pool_.is_constant(value)) throw InputError(syntax.place, "this must be a constant");
    return reader_.whole(pool_.value(value), syntax);
  }

  void check_types() {
    for (const Syntax* constant : file_.all(Kind::definition)) {
      const Syntax& given = **scope_.identifiers.find((*constant)[0].text);
      if (given.kind == Kind::missing || constant->children.size() < 3 || (*constant)[2].text != "int") continue;
      const Expr read = reader_.read(given);
      if (pool_[read].reads_parameter) throw InputError(given.place, "an int has no derivative");
      if (const double value = pool_.value(read); value != std::trunc(value)) {
        throw InputError(given.place, fmt::format("'{}' is an int, and this is {}", (*constant)[0].text, value));
      }
    }
  }

  void check_reward_names() const {
    Table<const Syntax*> named;
    for (const Syntax* rewards : file_.all(Kind::rewards)) {
      const Syntax* const name = rewards->find(Kind::name);
      if (name != nullptr && !named.add(name->text, rewards)) throw repeated("a reward structure", *name);
    }
  }

  static std::string text_of(const Variable& variable, int value) {
    return variable.declaration->find(Kind::span) != nullptr ? std::to_string(value) : value != 0 ? "true" : "false";
  }

  int add_automaton(const Syntax& owner, std::string_view name, int size, std::vector<StateNames> states) {
    const auto index = static_cast<int>(network_.automata.size());
    network_.automata.push_back({std::string(name), size, std::move(states)});
    scope_.automata.add(name, {name, index});
    scope_.members.push_back({&owner, 0, no_states_});
    return index;
  }

  void declare_variables(const Syntax& owner, bool may_merge) {
    constexpr int most_merged_states = 64;
    std::vector<Variable> variables;
    double states = 1;
    for (const Syntax* declaration : owner.all(Kind::variable)) {
      const Syntax* const span = declaration->find(Kind::span);
      const Range values = span != nullptr ? Range{whole((*span)[0]), whole((*span)[1])} : Range{0, 1};
      if (values.size() < 1)
        throw InputError(declaration->place, fmt::format("the range {}..{} is empty", values.first, values.last));
      variables.push_back({declaration, &owner, values});
      states *= values.size();
    }
    if (may_merge && variables.size() > 1 && states <= most_merged_states) {
      merge(owner, variables, static_cast<int>(states));
    } else {
      for (Variable& variable : variables) {
        const bool is_boolean = variable.declaration->find(Kind::span) == nullptr;
        variable.automaton = add_automaton(owner, (*variable.declaration)[0].text, variable.values.size(),
                                           is_boolean ? std::vector<StateNames>{{"false", 0}, {"true", 1}}
                                                      : std::vector<StateNames>{{"", 0, variable.values}});
        variable.position = network_.variable(variable.automaton);
      }
    }
    for (const Variable& variable : variables) {
      const Syntax& name = (*variable.declaration)[0];
      if (scope_.identifiers.find(name.text) != nullptr || !variables_.add(name.text, variable))
        throw repeated("a variable or a constant", name);
      scope_.variables.add(name.text, pool_.plus(variable.position, variable.values.first));
    }
  }

  void merge(const Syntax& module, std::vector<Variable>& variables, int states) {
    const int automaton = merged_.emplace_back(add_automaton(module, module[0].text, states, {}));
    std::vector<StateNames>& names = network_.automata[automaton].states;
    for (int state = 0; state < states; ++state) names.push_back({"", state});
    for (int stride = states; Variable & variable : variables) {
      variable.automaton = automaton;
      variable.stride = stride /= variable.values.size();
      const Expr digits =
          pool_.make(Op::floor, {pool_.make(Op::divide, {network_.variable(automaton), pool_.constant(stride)})});
      variable.position = pool_.make(Op::modulo, {digits, pool_.constant(variable.values.size())});
      for (StateNames& state : names) {
        state.name +=
            fmt::format("{}{}={}", state.name.empty() ? "" : "&", (*variable.declaration)[0].text,
                        text_of(variable, variable.values.first + state.position / stride % variable.values.size()));
      }
    }
  }

  std::vector<Assignment> read_assignments(const Syntax& module, const Syntax& update, bool has_action) {
    std::map<int, std::map<const Variable*, Expr>> positions;  // By automaton.
    for (const Syntax* assignment : update.all(Kind::assignment)) {
      const Variable& variable = variables_.get((*assignment)[0], "there is no variable");
      if (variable.owner != &module && (variable.owner != &file_ || has_action)) {
        throw InputError(assignment->place, variable.owner == &file_
                                                ? "a command with an action cannot change a global variable"
                                                : "a module cannot change another's variable");
      }
      if (!positions[variable.automaton]
               .emplace(&variable, pool_.plus(reader_.read((*assignment)[1]), -variable.values.first))
               .second) {
        throw InputError(assignment->place, "this variable is assigned twice");
      }
    }
    std::vector<Assignment> assignments;
    for (const auto& [automaton, changed] : positions) {
      if (!std::ranges::binary_search(merged_, automaton)) {
        assignments.push_back({automaton, changed.begin()->second});
        continue;
      }
      std::vector<Expr> terms{network_.variable(automaton)};
      std::vector<Expr> fit;
      for (const auto& [variable, position] : changed) {
        const Expr change = pool_.make(Op::add, {position, pool_.make(Op::negate, {variable->position})});
        terms.push_back(pool_.make(Op::multiply, {pool_.constant(variable->stride), change}));
        fit.push_back(pool_.within(position, {0, variable->values.size() - 1}));
      }
      assignments.push_back({automaton, pool_.make(Op::select, {pool_.make(Op::all, fit), pool_.make(Op::add, terms),
                                                                pool_.constant(-1)})});
    }
    return assignments;
  }

  // The states of one automaton outside which interval arithmetic shows the guard to be false.
  Range where_possible(Expr guard, int automaton) {
    const auto is_false_in = [&](int first, int last) {
      return bound_(guard,
                    [&](int i) {
                      return i == automaton ? Interval{1.0 * first, 1.0 * last}
                                            : Interval{0, network_.automata[i].size - 1.0};
                    })
          .is_zero();
    };
    const int last = network_.automata[automaton].size - 1;
    int below = 0;  // How many states are ruled out at each end.
    int above = 0;
    for (int step = 1 << 30; step > 0; step /= 2) {
      if (step <= last - below - above && is_false_in(below, below + step - 1)) below += step;
      if (step <= last - below - above && is_false_in(last - above - step + 1, last - above)) above += step;
    }
    return {below, last - above};
  }

  void add_commands(const Syntax& module) {
    std::vector<int> events;  // Those in which it takes part, as their last participant.
    for (int number = 1; const Syntax* command : module.all(Kind::command)) {
      const Syntax* const action = command->find(Kind::name);
      scope_.events.add(action != nullptr ? action->text : no_action, {command});
      std::vector<int>& family = scope_.events.find(action != nullptr ? action->text : no_action)->events[{}];
      if (action == nullptr || family.empty()) {
        family.push_back(static_cast<int>(network_.events.size()));
        network_.events.push_back(
            {action != nullptr ? std::string(action->text) : fmt::format("command {} of {}", number, module[0].text),
             Expr::one,
             {},
             command->place});
      }
      ++number;
      std::vector<Participant>& participants = network_.events[family.back()].participants;
      if (participants.empty() || participants.back().automaton != INT_MAX) {
        participants.push_back({INT_MAX});
        events.push_back(family.back());
      }
      const Expr guard = pool_.truth(reader_.read((*command)[action != nullptr ? 1 : 0]));
      for (const Syntax* update : command->all(Kind::update)) {
        const Syntax* const rate = update->find(Kind::factor);
        participants.back().arcs.push_back({{},
                                            read_assignments(module, *update, action != nullptr),
                                            rate != nullptr ? reader_.read((*rate)[0]) : Expr::one,
                                            guard});
      }
    }
    const Syntax* const first = module.find(Kind::variable);
    for (const int event : events) {
      Participant& party = network_.events[event].participants.back();
      for (const Arc& arc : party.arcs) {
        if (!arc.assignments.empty()) party.automaton = std::min(party.automaton, arc.assignments[0].automaton);
      }
      if (party.automaton == INT_MAX)
        party.automaton = first != nullptr ? variables_.find((*first)[0].text)->automaton : 0;
      for (Arc& arc : party.arcs) arc.from = where_possible(arc.guard, party.automaton);
    }
  }

  void read_start() {
    const std::vector<const Syntax*> blocks = file_.all(Kind::initial);
    if (blocks.size() > 1) throw InputError(blocks[1]->place, "this is given twice");
    std::map<int, int> positions;
    for (const Variable& variable : variables_.items()) {
      const Syntax* const initial = variable.declaration->find(Kind::initial);
      if (initial != nullptr && !blocks.empty())
        throw InputError(initial->place, "the start is already given by init ... endinit");
      const int value = initial != nullptr ? whole((*initial)[0]) : variable.values.first;
      if (!variable.values.contains(value))
        throw InputError((*initial).place, fmt::format("{} is outside the variable's range", value));
      positions[variable.automaton] += (value - variable.values.first) * variable.stride;
    }
    std::vector<Expr> parts;
    for (const auto& [automaton, position] : positions)
      parts.push_back(pool_.within(network_.variable(automaton), {position, position}));
    network_.start = blocks.empty() ? Predicate{pool_.make(Op::all, parts)}
                                    : Predicate{reader_.read((*blocks[0])[0]), blocks[0]->place, false};
    scope_.variables.add(R"("init")", network_.start->holds);
    if (!mentions(file_, R"("deadlock")")) return;
    std::vector<int> all(network_.events.size());
    std::iota(all.begin(), all.end(), 0);
    scope_.variables.add(R"("deadlock")", pool_.negation(firing_rate(network_, all, pool_).function));
  }

  static bool mentions(const Syntax& syntax, std::string_view name) {
    return syntax.kind == Kind::name
               ? syntax.text == name
               : std::ranges::any_of(syntax.children, [&](const Syntax& child) { return mentions(child, name); });
  }

  const Syntax& file_;
  Copies copies_;
  Scope scope_;
  Network network_;
  Expressions& pool_ = network_.expressions;
  ExpressionReader reader_{scope_, network_};
  Evaluator<Interval> bound_{pool_};
  Table<Variable> variables_;
  std::vector<int> merged_;
  std::shared_ptr<const Layout> no_states_ = std::make_shared<Layout>();
};

}  // namespace

Network build_prism(const Syntax& file, std::span<const Syntax> overrides, Watchdog& watchdog) {
  Builder builder(file, Copies::merged, watchdog);
  Network network = builder.build(overrides);
  if (builder.merged().empty()) return network;
  for (const std::vector<int>& twins : Symmetry(network, {}, watchdog).classes()) {
    if (std::ranges::binary_search(builder.merged(), twins[0])) return network;
  }
  return Builder(file, Copies::apart, watchdog).build(overrides);
}

}  // namespace peps::text
