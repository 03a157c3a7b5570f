#include "parser/san/arcs.hpp"

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "peps/base/combinations.hpp"
#include "peps/model/evaluator.hpp"

namespace peps::text {
namespace {

// Finds the events on the arcs of each automaton. An arc over a group of states stays one arc, with its target and
// its factor as expressions, unless a condition or an event's index tells its source states apart.
class ArcReader {
 public:
  ArcReader(const Scope& scope, ExpressionReader& reader, Network& network)
      : scope_(scope), reader_(reader), network_(network), pool_(network.expressions) {}

  Uses read() && {
    for (const Group& replicas : scope_.automata.items()) {
      if (replicas.size() == 0) continue;
      const Syntax& automaton = *scope_.members[replicas.first].block;
      arcs_.repeat(replicas.size(), automaton.place, [&](int replica) {
        automaton_ = replicas.first + replica;
        for (const Syntax& block : automaton.children) {
          if (block.kind == Kind::state || block.kind == Kind::from) read_block(block);
        }
      });
    }
    return std::move(uses_);
  }

 private:
  // Where an arc goes from the source states that keep it within its group.
  struct Target {
    Range sources;
    Expr position;
    Expr guard = Expr::one;
    std::function<void()> complain = {};  // Throws, if the target is a mistake wherever the arc exists.
  };

  [[nodiscard]] const Group& group_named(const Syntax& name) const {
    const Table<Group>& groups = scope_.members[automaton_].layout->groups;
    const Group* const group = groups.find(name.text);
    return group != nullptr ? *group : groups.get(name, network_.automata[automaton_].name + " has no state");
  }

  void read_block(const Syntax& block) {
    const Group& group = group_named(block.name());
    const Expr at = pool_.constant(scope_.members[automaton_].at);
    for (const Range sources : reader_.read_positions(group, block, {at})) {
      // Within a slot an arc may start from another state than expressions read, so each source is taken alone.
      const int stride = network_.discrete ? 1 : sources.size();
      arcs_.repeat(sources.size() / stride, block.place, [&](int part) {
        const int first = sources.first + part * stride;
        sources_ = {first, first + stride - 1};
        source_ = stride == 1 ? pool_.constant(first) : network_.variable(automaton_);
        for (const Syntax* arc : block.all(Kind::arc)) {
          context_ = {at, offset_in(group, source_)};
          if ((*arc)[0].kind == Kind::jump) {
            read_jump(*arc, group);
          } else {
            read_named_targets(*arc);
          }
        }
      });
    }
  }

  Expr offset_in(const Group& group, Expr position) { return pool_.plus(position, group.domain ? -group.first : 0); }

  void read_jump(const Syntax& arc, const Group& group) {
    const Syntax& jump = arc[0];
    const std::string_view symbol = jump[0].text;
    if (!group.domain && symbol != "==") {
      throw InputError(
          jump.place, fmt::format("'{}' moves within a group of states, and '{}' is a single one", symbol, group.name));
    }
    Expr length = jump.children.size() > 1 ? reader_.read(jump[1], context_) : pool_.constant(symbol == "==" ? 0 : 1);
    if (symbol[0] == '-') length = pool_.make(Op::negate, {length});
    if (!pool_.is_constant(length)) {
      const Expr position = pool_.make(Op::add, {source_, length});
      read_labels(arc, group, {sources_, position, pool_.within(position, group.positions())});
      return;
    }
    const int shift = reader_.whole(pool_.value(length), jump);
    const Range kept{std::max(sources_.first, group.first - shift),
                     std::min(sources_.last, group.positions().last - shift)};
    read_labels(arc, group, {kept, pool_.plus(source_, shift)});
  }

  void read_named_targets(const Syntax& arc) {
    const Syntax& reference = arc[0];
    const Group& group = group_named(reference[0]);
    const Syntax* const brackets = reference.find(Kind::domain);
    if (brackets == nullptr && group.domain) {
      throw InputError(reference.place, fmt::format("this needs an index, to say which '{}' is meant", group.name));
    }
    const std::optional<Expr> index =
        brackets != nullptr && group.domain ? reader_.read_index(*brackets, context_) : std::nullopt;
    if (!index) {
      const Context outer = context_;
      for (const Range range : reader_.read_positions(group, reference, outer)) {
        arcs_.repeat(range.size(), arc.place, [&](int i) {
          read_labels(arc, group, {sources_, pool_.constant(range.first + i)});
        });
      }
      return;
    }
    const Expr offset = group.domain->offset_of(*index, pool_);
    Target target{sources_, pool_.plus(offset, group.first), pool_.make(Op::less_equal, {Expr::zero, offset})};
    // Like a jump, an index computed from the source may leave the group, and then there is no arc.
    if (pool_.is_constant(*index) && !reader_.used_sts()) {
      target.complain = [&] { static_cast<void>(group.position_of(static_cast<int>(pool_.value(*index)), reference)); };
    }
    read_labels(arc, group, target);
  }

  void read_labels(const Syntax& arc, const Group& group, const Target& target) {
    context_.std = offset_in(group, target.position);
    for (const Syntax* label : arc.all(Kind::label)) {
      const EventFamily& family = scope_.events.get(label->name(), "there is no event");
      const Expr exists = pool_.make(Op::all, {read_condition(arc), read_condition(*label)});
      if (exists == Expr::zero) {
        arcs_.take(1, label->place);
        continue;
      }
      if (target.complain) target.complain();
      const std::vector<std::vector<Expr>> choices = read_indices(family, *label);
      std::vector<Expr> chosen;
      for_each_combination(choices, chosen,
                           [&](const auto& indices) { add_uses(family, *label, target, exists, indices); });
    }
  }

  Expr known_from_source(Expr e, const Syntax& syntax) {
    if (pool_.reads_state(e) && (pool_[e].first_variable != automaton_ || pool_[e].last_variable != automaton_)) {
      throw InputError(syntax.place, "this cannot depend on the state of other automata",
                       "guard an arc with a routing factor that is 0 or 1, as in e(st B == ready)");
    }
    return e;
  }

  Expr read_condition(const Syntax& owner) {
    const Syntax* const condition = owner.find(Kind::condition);
    return condition != nullptr ? known_from_source(reader_.read((*condition)[0], context_), *condition) : Expr::one;
  }

  // For each dimension, the indices that a label names.
  std::vector<std::vector<Expr>> read_indices(const EventFamily& family, const Syntax& label) {
    std::vector<std::vector<Expr>> choices;
    for (double combinations = 1; const Syntax* brackets : label.all(Kind::domain)) {
      std::vector<Expr>& indices = choices.emplace_back();
      if (const std::optional<Expr> index = reader_.read_index(*brackets, context_)) {
        indices.push_back(known_from_source(*index, *brackets));
      } else {
        const Domain domain = reader_.read_domain(*brackets, context_);
        arcs_.require(combinations *= std::max(domain.size(), 1), label.place);
        for (const int each : domain.indices()) indices.push_back(pool_.constant(each));
      }
    }
    if (choices.size() != family.dimensions.size()) {
      throw InputError(
          label.place,
          fmt::format("event '{}' takes {} in brackets, not {}", label.name().text,
                      family.dimensions.size() == 1 ? "1 index" : fmt::format("{} indices", family.dimensions.size()),
                      choices.size()));
    }
    return choices;
  }

  void add_uses(const EventFamily& family, const Syntax& label, const Target& target, Expr exists,
                const std::vector<Expr>& indices) {
    const Syntax* const factor = label.find(Kind::factor);
    Arc arc{target.sources, {{automaton_, target.position}}, Expr::one, target.guard};
    if (factor != nullptr) arc.weight = reader_.read((*factor)[0], context_);
    const auto is_constant = [&](Expr e) { return pool_.is_constant(e); };
    const bool alike = is_constant(exists) && std::ranges::all_of(indices, is_constant);
    // An arc that is dropped for leaving its group still makes the automaton a party, which blocks the event there.
    const bool is_dropped = target.sources.size() <= 0 || target.guard == Expr::zero;
    const Range sources = alike ? Range{sources_.first, sources_.first} : target.sources;
    arcs_.take(std::max(sources.size(), 1), label.place);
    std::vector<Use>* previous = nullptr;
    for (int state = sources.first; state <= sources.last; ++state) {
      scope_.watchdog.tick();
      const auto value = [&](Expr e) { return evaluate_(e, [state](int) { return static_cast<double>(state); }); };
      if (value(exists) == 0 || (!alike && value(target.guard) == 0)) {
        previous = nullptr;
        continue;
      }
      Indices found;
      for (const Expr index : indices) found.push_back(reader_.whole(value(index), label));
      if (!is_declared(family, found, label, is_dropped)) continue;
      std::vector<Use>& uses = uses_[{&family, found}];
      if (std::exchange(previous, &uses) == &uses) {
        uses.back().arc.from.last = state;
        continue;
      }

      if (!alike) arc.from = {state, state};
      uses.push_back({automaton_, arc, context_, &label, state});
    }
  }

  static bool is_declared(const EventFamily& family, const Indices& indices, const Syntax& label, bool may_be_missing) {
    for (std::size_t i = 0; i < indices.size(); ++i) {
      if (family.dimensions[i].offset_of(indices[i])) continue;
      if (may_be_missing) return false;
      throw InputError(label.place, fmt::format("event '{}' has no index {}: its indices are {}", label.name().text,
                                                indices[i], family.dimensions[i].describe()));
    }
    return true;
  }

  const Scope& scope_;
  ExpressionReader& reader_;
  Network& network_;
  Expressions& pool_;
  Evaluator<double> evaluate_{pool_};
  Uses uses_;
  Quota arcs_{"arcs"};
  int automaton_ = 0;
  Range sources_;
  Expr source_ = Expr::zero;
  Context context_;
};

}  // namespace

Uses read_arcs(const Scope& scope, ExpressionReader& reader, Network& network) {
  return ArcReader(scope, reader, network).read();
}

}  // namespace peps::text
