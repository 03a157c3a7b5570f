// Expressions that read the automata: st, rw, nb, sum_rw, prod_rw and the names of states.
#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "parser/san/expressions.hpp"

namespace peps::text {

void ExpressionReader::require_states(const Syntax& syntax) const {
  if (stage_ == Stage::constants) throw InputError(syntax.place, "a domain cannot depend on the state of the network");
}

// `st A` or `rw A`. An index may be computed from the state, and the value is undefined where it is out of range.
Expr ExpressionReader::lower_automaton_function(const Syntax& syntax) {
  require_states(syntax);
  const Syntax& reference = syntax[0];
  const Group& group = scope_.automata.get(reference[0], "there is no automaton");
  const auto value = [&](int automaton) {
    const Expr found = syntax.kind == Kind::state_of ? network_.variable(automaton) : lower_reward(automaton);
    recent_ = automaton;
    return found;
  };
  const Expr member = lower_member(group, reference);
  if (pool_.is_constant(member) && pool_.value(member) >= 0) return value(static_cast<int>(pool_.value(member)));
  std::vector<Expressions::Piece> pieces{{-1, pool_.constant(undefined)}};
  for (int automaton = group.first; automaton <= group.positions().last; ++automaton) {
    pieces.push_back({automaton, value(automaton)});
  }
  return pool_.piecewise(member, pieces);
}

// `st A` as a number. Where A's states are numbered from other than 0, its author may well expect their index.
Expr ExpressionReader::lower_position(const Syntax& syntax) {
  const Expr position = lower_automaton_function(syntax);
  if (!recent_ || scope_.is_peps()) return position;
  const Member& member = scope_.members[*recent_];
  const std::vector<Group>& groups = member.layout->groups.items();
  const int first = groups.size() == 1 && groups[0].domain ? groups[0].domain->spans().at(0).first : 0;
  if (first != 0 && warned_.insert(member.block).second) {
    network_.warnings.push_back(diagnostic(
        syntax.place, "warning", fmt::format("this counts from 0, so it is 0 in {}[{}]", groups[0].name, first),
        fmt::format("write (st {} + {}) for the index",
                    syntax[0].text.substr(0, syntax[0].text.find_last_not_of(" \t\r\n") + 1), first)));
  }
  return position;
}

Expr ExpressionReader::lower_reward(int automaton) {
  if (const auto known = rewards_.find(automaton); known != rewards_.end()) return known->second;
  const Member& member = scope_.members[automaton];
  const Expr position = network_.variable(automaton);
  const Context outer = context_;
  const Context used = used_;
  std::map<int, Expr> from{{0, position}};  // A state's reward is its position unless it is given one.
  for (const Syntax* block : member.block->all(Kind::state)) {
    const Syntax* const reward = block->find(Kind::factor);
    if (reward == nullptr) continue;
    const Group& group = *member.layout->groups.find(block->name().text);
    context_ = {pool_.constant(member.at), pool_.plus(position, group.domain ? -group.first : 0)};
    const Expr value = lower_definition((*reward)[0]);
    for (const Range range : positions_in(group, *block)) {
      from.emplace(range.last + 1, std::prev(from.upper_bound(range.last + 1))->second);
      from.erase(from.lower_bound(range.first), from.upper_bound(range.last));
      from.emplace(range.first, value);
    }
  }
  context_ = outer;
  used_ = used;
  std::vector<Expressions::Piece> pieces;
  pieces.reserve(from.size());
  for (const auto& [first, value] : from) pieces.push_back({first, value});
  return rewards_[automaton] = pool_.piecewise(position, pieces);
}

std::vector<Range> ExpressionReader::positions_in(const Group& group, const Syntax& syntax) {
  const Syntax* const brackets = syntax.find(Kind::domain);
  if (brackets == nullptr) return group.size() > 0 ? std::vector{group.positions()} : std::vector<Range>{};
  std::vector<Range> positions;
  const Domain wanted = lower_domain(*brackets);
  for (const Range span : wanted.spans()) {
    for (int index = span.first; index <= span.last;) {
      const int first = group.position_of(index, syntax);
      const int size = group.domain->offsets_of({index, span.last})[0].size();
      positions.push_back({first, first + size - 1});
      index += size;
    }
  }
  return positions;
}

std::vector<Range> ExpressionReader::read_positions(const Group& group, const Syntax& syntax, const Context& context) {
  enter(context);
  return positions_in(group, syntax);
}

std::vector<int> ExpressionReader::members_of(const Syntax& reference) {
  if (reference.kind != Kind::reference) throw InputError(reference.place, "expected the name of an automaton");
  std::vector<int> members;
  for (const Range range : positions_in(scope_.automata.get(reference[0], "there is no automaton"), reference)) {
    for (int automaton = range.first; automaton <= range.last; ++automaton) members.push_back(automaton);
  }
  return members;
}

// As in `[A]`, `[A[D]]` or `[A..B]`.
std::vector<int> ExpressionReader::lower_automata(const Syntax& brackets) {
  std::vector<int> automata;
  for (const Syntax& span : brackets.children) {
    const std::vector<int> first = members_of(span[0]);
    if (span.children.size() == 1) {
      automata.insert(automata.end(), first.begin(), first.end());
      continue;
    }
    const std::vector<int> last = members_of(span[1]);
    if (first.empty() || last.empty() || last.back() < first.front()) {
      throw InputError(span.place, "these automata are not in the order in which they are declared");
    }
    for (int automaton = first.front(); automaton <= last.back(); ++automaton) automata.push_back(automaton);
  }
  return automata;
}

Expr ExpressionReader::lower_tally(const Syntax& tally) {
  require_states(tally);
  const Syntax* const brackets = tally.find(Kind::domain);
  std::vector<int> automata = brackets != nullptr ? lower_automata(*brackets) : std::vector<int>(scope_.members.size());
  if (brackets == nullptr) std::iota(automata.begin(), automata.end(), 0);
  terms_.take(static_cast<double>(automata.size()), tally.place);
  const bool is_product = tally[0].text == "prod_rw";
  const Syntax* const state = tally.find(Kind::reference);
  std::vector<Expr> terms;
  for (const int automaton : automata) {
    const Group* const group =
        state != nullptr ? scope_.members[automaton].layout->groups.find((*state)[0].text) : nullptr;
    if (state != nullptr && group == nullptr) continue;
    const Expr there = state != nullptr ? lower_occupancy(automaton, *group, *state) : Expr::one;
    terms.push_back(tally[0].text == "nb" ? there
                                          : pool_.make(Op::select, {there, lower_reward(automaton),
                                                                    is_product ? Expr::one : Expr::zero}));
  }
  if (terms.empty() && !automata.empty()) {
    std::vector<std::string> names;
    for (const Layout* last = nullptr; const int automaton : automata) {
      const Layout* const layout = scope_.members[automaton].layout.get();
      if (std::exchange(last, layout) != layout) layout->groups.list_names(names);
    }
    throw InputError(state->place, fmt::format("none of the automata counted has a state '{}'", (*state)[0].text),
                     suggestion((*state)[0].text, names));
  }
  return pool_.make(is_product ? Op::multiply : Op::add, terms);
}

// Whether the automaton is in the state, or one of the states, that the reference names.
Expr ExpressionReader::lower_occupancy(int automaton, const Group& group, const Syntax& reference) {
  const Syntax* const brackets = reference.find(Kind::domain);
  const Expr position = network_.variable(automaton);
  if (brackets != nullptr && lower_index(*brackets))
    return pool_.make(Op::equal, {position, lower_member(group, reference)});
  std::vector<Expr> cases;
  for (const Range range : positions_in(group, reference)) cases.push_back(pool_.within(position, range));
  return pool_.make(Op::any, cases);
}

// The position of one state or automaton. With an index computed from the state, -1 where there is none such.
Expr ExpressionReader::lower_member(const Group& group, const Syntax& reference) {
  const Syntax* const brackets = reference.find(Kind::domain);
  const std::optional<Expr> index = brackets != nullptr ? lower_index(*brackets) : std::nullopt;
  if (!index && (group.domain || brackets != nullptr)) {
    throw InputError(reference.place, fmt::format("this needs one index, to say which '{}' is meant", group.name));
  }
  if (!index) return pool_.constant(group.first);
  if (pool_.is_constant(*index) || !group.domain) {
    return pool_.constant(group.position_of(group.domain ? static_cast<int>(pool_.value(*index)) : 0, reference));
  }
  const Expr offset = group.domain->offset_of(*index, pool_);
  return pool_.make(Op::select, {pool_.make(Op::less, {offset, Expr::zero}), offset, pool_.plus(offset, group.first)});
}

// A name compared with `st A`, on either side, is one of A's states.
Expr ExpressionReader::lower_compared(const Syntax& operand, const Syntax& other) {
  if (operand.kind == Kind::state_of &&
      (other.kind == Kind::state_of ||
       (other.kind == Kind::reference && scope_.identifiers.find(other[0].text) == nullptr)))
    return lower_automaton_function(operand);
  if (operand.kind != Kind::reference || other.kind != Kind::state_of) return lower(operand);
  lower_automaton_function(other);
  const Syntax& name = operand[0];
  const Layout& layout = *scope_.members[recent_.value()].layout;
  const Group* const group = layout.groups.find(name.text);
  const bool is_bare = operand.children.size() == 1;
  if (is_bare && scope_.identifiers.find(name.text) != nullptr) {
    const Expr value = lower(operand);
    if (group != nullptr && !group->domain && value != pool_.constant(group->first) &&
        scope_.dialect != Dialect::peps2007) {
      throw InputError(name.place, fmt::format("'{}' is both an identifier and a state", name.text),
                       "rename one of them");
    }
    return value;
  }
  if (group != nullptr && (group->domain.has_value() != is_bare || results_.find(name.text) == nullptr)) {
    return lower_member(*group, operand);
  }
  if (!scope_.is_peps() && results_.find(name.text) == nullptr && !states_named(name.text).empty()) {
    return lower_member(layout.groups.get(name, network_.automata[*recent_].name + " has no state"), operand);
  }
  return lower(operand);
}

std::vector<const Group*> ExpressionReader::states_named(std::string_view name) const {
  std::vector<const Group*> groups;
  for (const Group& block : scope_.automata.items()) {
    const Group* const group = block.size() > 0 ? scope_.members[block.first].layout->groups.find(name) : nullptr;
    if (group != nullptr) groups.push_back(group);
  }
  return groups;
}

// A state of the automaton named last; failing that, of any automaton, if all that have it agree on its position.
std::optional<Expr> ExpressionReader::lower_state_name(const Syntax& reference) {
  if (stage_ == Stage::constants) return std::nullopt;
  const Syntax& name = reference[0];
  if (const Group* group = recent_ ? scope_.members[*recent_].layout->groups.find(name.text) : nullptr) {
    return lower_member(*group, reference);
  }
  std::optional<Expr> position;
  for (const Group* group : states_named(name.text)) {
    const Expr here = lower_member(*group, reference);
    if (scope_.dialect == Dialect::peps2003) return here;
    if (std::exchange(position, here).value_or(here) != here) {
      throw InputError(name.place,
                       fmt::format("the state '{}' has different positions in different automata", name.text),
                       fmt::format("compare it with one of them, as in 'st A == {}'", name.text));
    }
  }
  return position;
}

}  // namespace peps::text
