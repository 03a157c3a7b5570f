#include "parser/san/events.hpp"

#include <fmt/format.h>

#include "parser/san/arcs.hpp"
#include "parser/san/delays.hpp"
#include "peps/base/combinations.hpp"

namespace peps::text {
namespace {

// Groups the uses of one event into the network's events.
class EventWriter {
 public:
  EventWriter(const Scope& scope, ExpressionReader& reader, Network& network, const Syntax& declaration,
              const Indices& indices)
      : scope_(scope),
        reader_(reader),
        network_(network),
        declaration_(declaration),
        delay_(declaration.find(Kind::delay)),
        rate_(delay_ != nullptr ? *delay_ : (*declaration.find(Kind::factor))[0]),
        name_(declaration.name().text) {
    for (const int index : indices) name_ += fmt::format("[{}]", index);
  }

  std::vector<int> write(std::span<const Use> uses) && {
    std::vector<std::vector<std::span<const Use>>> blocks;  // For each aut block, the uses of each of its automata.
    for (std::size_t first = 0, last = 0; first < uses.size(); first = last) {
      while (last < uses.size() && uses[last].automaton == uses[first].automaton) ++last;
      if (first == 0 || block_of(uses[first]) != block_of(uses[first - 1])) blocks.emplace_back();
      blocks.back().push_back(uses.subspan(first, last - first));
    }
    std::vector<std::span<const Use>> parties;
    for (const auto& block : blocks) parties.insert(parties.end(), block.begin(), block.end());
    if (delay_ != nullptr) refuse_idle_factors(parties, network_.expressions);
    if (uses.empty()) {
      add(Expr::one);
    } else if (declaration_[0].text == "syn") {
      add_synchronised(parties);
    } else if (blocks.size() > 1 && !scope_.dialect) {
      refuse_shared(blocks[0][0][0], blocks[1][0][0]);
    } else if (blocks.size() > 1 && scope_.dialect == Dialect::peps2007) {
      double combinations = 1;
      for (const auto& block : blocks) combinations *= static_cast<double>(block.size());
      Quota("events").require(static_cast<double>(network_.events.size()) + combinations, declaration_.place);
      parties.clear();  // It synchronises the blocks, and stays independent among the replicas of each.
      for_each_combination(blocks, parties, [&](const auto& chosen) { add_synchronised(chosen); });
    } else {
      for (const std::span<const Use> party : parties) network_.discrete ? add_slotted(party) : add_local(party);
    }
    return std::move(events_);
  }

 private:
  [[nodiscard]] const Syntax* block_of(const Use& use) const { return scope_.members[use.automaton].block; }

  Event& add_timed(const Context& context) {
    if (delay_ == nullptr) return add(reader_.read(rate_, context));
    const auto [law, pace] = reader_.read_delay(*delay_, {context.at});
    Event& event = add(pace);
    event.delay = law;
    return event;
  }

  Event& add(Expr rate) {
    scope_.watchdog.tick();
    events_.push_back(static_cast<int>(network_.events.size()));
    return network_.events.emplace_back(Event{name_, rate, {}, rate_.place, reader_.is_truth_value(rate_), priority()});
  }

  std::optional<int> priority() {
    const Syntax* const given = declaration_.find(Kind::priority);
    if (given == nullptr) return std::nullopt;
    const Expr value = reader_.read((*given)[0]);
    if (!network_.expressions.is_constant(value)) throw InputError(given->place, "a priority must be a constant");
    return reader_.whole(network_.expressions.value(value), *given);
  }

  void add_arc(Participant& participant, const Arc& arc) const {
    scope_.watchdog.tick();
    if (arc.from.size() > 0 && arc.guard != Expr::zero) participant.arcs.push_back(arc);
  }

  void add_synchronised(std::span<const std::span<const Use>> parties) {
    Event& event = add_timed({});
    for (const std::span<const Use> party : parties) {
      event.participants.push_back({party[0].automaton});
      for (const Use& use : party) add_arc(event.participants.back(), use.arc);
    }
  }

  // The rate may differ from arc to arc, through sts or std: each distinct one makes an event.
  void add_local(std::span<const Use> party) {
    std::map<Expr, std::size_t> by_rate;
    for (const Use& use : party) {
      const Expr rate = delay_ != nullptr ? Expr::one : reader_.read(rate_, use.context);
      const auto [found, is_new] = by_rate.emplace(rate, network_.events.size());
      if (is_new) add_timed(use.context).participants.push_back({use.automaton});
      add_arc(network_.events[found->second].participants[0], use.arc);
    }
  }

  // A slot has one coin for the event, with the probability of the state in which the slot begins.
  void add_slotted(std::span<const Use> party) {
    std::map<int, Expr> by_source;
    for (const Use& use : party) by_source.emplace(use.source, reader_.read(rate_, {use.context.at, use.context.sts}));
    std::vector<Expressions::Piece> pieces;
    pieces.reserve(by_source.size());
    for (const auto& [source, probability] : by_source) pieces.push_back({source, probability});
    Event& event = add(network_.expressions.piecewise(network_.variable(party[0].automaton), pieces));
    event.participants.push_back({party[0].automaton});
    for (const Use& use : party) add_arc(event.participants[0], use.arc);
  }

  [[noreturn]] void refuse_shared(const Use& first, const Use& second) const {
    throw InputError(second.label->place,
                     fmt::format("the local event '{}' is used by both {} and {}, which has two readings: PEPS 2003 "
                                 "takes it as independent in each, and PEPS 2007 makes them move together",
                                 name_, block_of(first)->name().text, block_of(second)->name().text),
                     "start the file with 'dialect modern;' or 'dialect peps2003;' for the first, and declare the "
                     "event 'syn' or use 'dialect peps2007;' for the second");
  }

  const Scope& scope_;
  ExpressionReader& reader_;
  Network& network_;
  const Syntax& declaration_;
  const Syntax* delay_;
  const Syntax& rate_;
  std::string name_;
  std::vector<int> events_;
};

}  // namespace

void add_events(Scope& scope, ExpressionReader& reader, Network& network) {
  const Uses uses = read_arcs(scope, reader, network);
  auto next = uses.begin();
  for (const EventFamily& declared : scope.events.items()) {
    EventFamily& family = *scope.events.find(declared.declaration->name().text);
    for (; next != uses.end() && next->first.first == &family; ++next) {
      const Indices& indices = next->first.second;
      family.events[indices] = EventWriter(scope, reader, network, *family.declaration, indices).write(next->second);
    }
    if (!family.events.empty()) continue;
    if (const Syntax* rate = family.declaration->find(Kind::factor)) reader.check_identifier((*rate)[0]);
    static_cast<void>(EventWriter(scope, reader, network, *family.declaration, {}).write({}));
  }
}

}  // namespace peps::text
