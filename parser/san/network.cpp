#include "parser/san/network.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "parser/san/events.hpp"
#include "peps/base/watchdog.hpp"

namespace peps::text {
namespace {

class NetworkBuilder {
 public:
  NetworkBuilder(const Syntax& file, std::optional<Dialect> dialect, Watchdog& watchdog)
      : file_(file), scope_{watchdog, dialect} {}

  Network build(std::span<const Syntax> overrides) && {
    const Syntax& network = *file_.find(Kind::network);
    network_.name = network[0].text;
    network_.discrete = network[1].text == "discrete";
    scope_.declare_identifiers(file_, overrides);
    for (const Syntax* block : network.all(Kind::automaton)) declare_automata(*block);
    if (network_.automata.empty()) throw InputError(network.place, "the network has no automaton");
    for (const Syntax* event : file_.all(Kind::event)) declare_event(*event);

    reader_.begin(ExpressionReader::Stage::states);
    add_events(scope_, reader_, network_);
    if (network_.discrete) check_priorities();
    read_start();

    reader_.add_results(file_);
    for (const Syntax* block : network.all(Kind::automaton)) add_boundaries(*block);
    return std::move(network_);
  }

  std::vector<std::pair<std::string, double>> constants(std::span<const Syntax> overrides) && {
    scope_.declare_identifiers(file_, overrides);

    std::vector<std::pair<std::string, double>> found;
    for (const Syntax* definition : file_.all(Kind::definition)) {
      const Syntax& right_side = **scope_.identifiers.find((*definition)[0].text);
      if (is_literal(right_side))
        found.emplace_back((*definition)[0].text, network_.expressions.value(reader_.read(right_side)));
    }
    return found;
  }

 private:
  static bool is_literal(const Syntax& syntax) {
    return syntax.kind != Kind::reference && syntax.kind != Kind::domain && syntax.kind != Kind::missing &&
           syntax.kind != Kind::array && std::ranges::all_of(syntax.children, is_literal);
  }

  // The domain of a declaration. A number's name there would make one member, which nobody means.
  std::optional<Domain> declared_domain(const Syntax* brackets, const Context& context = {}) {
    if (brackets == nullptr) return std::nullopt;
    if (reader_.read_index(*brackets, context) && (*brackets)[0][0].kind != Kind::number) {
      const std::string_view text = (*brackets)[0].text;
      throw InputError((*brackets)[0].place, "this is a number, and a declaration needs a domain",
                       fmt::format("write [1..{0}] for that many, or [{0}..{0}] for that one index", text));
    }
    return reader_.read_domain(*brackets, context);
  }

  void declare_automata(const Syntax& block) {
    const Syntax& name = block.name();
    const Group group{name.text, static_cast<int>(network_.automata.size()), declared_domain(block.find(Kind::domain))};
    if (group.size() > max_automata - group.first) {
      throw InputError(name.place, fmt::format("the network has more than {} automata", max_automata));
    }
    if (!scope_.automata.add(name.text, group)) throw repeated("an automaton", name);
    std::shared_ptr<const Layout> layout;
    bool differ = false;
    int at = group.domain ? 0 : group.first;
    for (const int index : group.domain ? group.domain->indices() : std::vector{0}) {
      scope_.watchdog.tick();
      if (!layout || differ) layout = lay_out(block, at, differ);
      scope_.members.push_back({&block, at++, layout});
      network_.automata.push_back({group.domain ? fmt::format("{}[{}]", name.text, index) : std::string(name.text),
                                   layout->size, state_names(*layout)});
    }
  }

  // Sets `uses_at` if the states depend on which replica this is.
  std::shared_ptr<const Layout> lay_out(const Syntax& block, int at, bool& uses_at) {
    auto layout = std::make_shared<Layout>();
    for (const Syntax* state : block.all(Kind::state)) {
      const Syntax& name = state->name();
      const Syntax* const brackets = state->find(Kind::domain);
      const Context context{network_.expressions.constant(at)};
      Group* group = layout->groups.find(name.text);
      const std::optional<Domain> domain = group != nullptr && brackets != nullptr
                                               ? reader_.read_domain(*brackets, context)
                                               : declared_domain(brackets, context);
      uses_at = uses_at || (brackets != nullptr && reader_.used_at());
      if (group == nullptr) {
        layout->groups.add(name.text, {name.text, layout->size, domain});
      } else if (domain.has_value() != group->domain.has_value()) {
        throw InputError(name.place, fmt::format("'{}' is declared both with and without an index", name.text));
      } else if (domain) {
        extend(*group, *domain, group == &layout->groups.items().back(), name);
      }
      layout->size = layout->groups.items().back().positions().last + 1;
      if (layout->size > max_states)
        throw InputError(name.place, fmt::format("an automaton has at most {} states", max_states));
    }
    if (layout->size == 0) throw InputError(block.name().place, "this automaton has no state");
    return layout;
  }

  // A repeated `stt` adds arcs to the states that exist, and appends those that do not.
  void extend(Group& group, const Domain& domain, bool is_last, const Syntax& name) const {
    for (const Range span : domain.spans()) {
      for (int index = span.first; index <= span.last; ++index) {
        scope_.watchdog.tick();
        if (group.domain->offset_of(index)) continue;
        if (!is_last)
          throw InputError(name.place, fmt::format("the states called '{}' must be declared together", name.text));
        group.domain->add({index, index}, name.place);
      }
    }
  }

  static std::vector<StateNames> state_names(const Layout& layout) {
    std::vector<StateNames> names;
    for (const Group& group : layout.groups.items()) {
      if (!group.domain) {
        names.push_back({std::string(group.name), group.first});
        continue;
      }
      for (int position = group.first; const Range span : group.domain->spans()) {
        names.push_back({std::string(group.name), position, span});
        position += span.size();
      }
    }
    return names;
  }

  void declare_event(const Syntax& event) {
    EventFamily family{&event};
    for (const Syntax* brackets : event.all(Kind::domain))
      family.dimensions.push_back(declared_domain(brackets).value());
    if (const Syntax* priority = event.find(Kind::priority); priority != nullptr && !network_.discrete) {
      throw InputError(priority->place, "only the events of a discrete network have a priority");
    }
    if (const Syntax* delay = event.find(Kind::delay); delay != nullptr && network_.discrete) {
      throw InputError(delay->place, "only the events of a continuous network have a delay");
    }
    if (!scope_.events.add(event.name().text, std::move(family))) throw repeated("an event", event.name());
  }

  // Events that could both fire in one automaton in one slot need an order.
  void check_priorities() const {
    constexpr int any_state = -1;
    std::map<std::tuple<int, std::optional<int>, int>, const Event*> seen;
    for (const Event& event : network_.events) {
      for (const Participant& participant : event.participants) {
        for (const Arc& arc : participant.arcs) {
          const std::tuple key(participant.automaton, event.priority, event.priority ? any_state : arc.from.first);
          const Event* const other = seen.emplace(key, &event).first->second;
          if (other == &event) continue;
          throw InputError(
              event.place,
              fmt::format("the events '{}' and '{}' both move {}, and have {} priority", other->name, event.name,
                          network_.automata[participant.automaton].name, event.priority ? "the same" : "no"),
              "give each its own, as in 'priority 1' after its probability");
        }
      }
    }
  }

  // For replicas, the share of them that is there.
  void add_boundaries(const Syntax& block) {
    Expressions& pool = network_.expressions;
    const std::string_view name = block.name().text;
    std::vector<const Syntax*> open = block.all(Kind::state);
    std::erase_if(open, [](const Syntax* state) { return state->find(Kind::symbol) == nullptr; });
    const Range members = scope_.automata.find(name)->positions();
    for (const Syntax* state : members.size() > 0 ? open : std::vector<const Syntax*>()) {
      std::vector<Expr> ends;
      for (int automaton = members.first; automaton <= members.last; ++automaton) {
        const int last = scope_.members[automaton].layout->groups.find(state->name().text)->positions().last;
        ends.push_back(pool.within(network_.variable(automaton), {last, last}));
      }
      add_boundary(network_,
                   open.size() == 1 ? fmt::format("boundary({})", name)
                                    : fmt::format("boundary({}.{})", name, state->name().text),
                   fmt::format("{}{} of {}", state->name().text, state->find(Kind::domain)->text, name),
                   pool.make(Op::divide, {pool.make(Op::add, ends), pool.constant(members.size())}),
                   state->find(Kind::domain)->place);
    }
  }

  void read_start() {
    const auto predicate = [&](Kind kind) -> std::optional<Predicate> {
      const std::vector<const Syntax*> found = file_.all(kind);
      if (found.size() > 1) throw InputError(found[1]->place, "this is given twice");
      return found.empty() ? std::nullopt : std::optional(Predicate{reader_.read((*found[0])[0]), found[0]->place});
    };
    network_.claim = predicate(Kind::claim);
    network_.start = predicate(Kind::partial);
    if (const std::optional<Predicate> initial = predicate(Kind::initial)) network_.start = initial;
  }

  const Syntax& file_;
  Scope scope_;
  Network network_;
  ExpressionReader reader_{scope_, network_};
};

}  // namespace

Network build_san(const Syntax& file, std::optional<Dialect> dialect, std::span<const Syntax> overrides,
                  Watchdog& watchdog) {
  return NetworkBuilder(file, dialect, watchdog).build(overrides);
}

std::vector<std::pair<std::string, double>> constants_of(const Syntax& file, std::optional<Dialect> dialect,
                                                         std::span<const Syntax> overrides, Watchdog& watchdog) {
  return NetworkBuilder(file, dialect, watchdog).constants(overrides);
}

}  // namespace peps::text
