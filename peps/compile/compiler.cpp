#include "peps/compile/compiler.hpp"

#include <algorithm>
#include <utility>

#include "peps/base/intern.hpp"
#include "peps/compile/assembler.hpp"

namespace peps {
namespace {

class Builder {
 public:
  Builder(const DecisionDiagram& diagram, Transitions& transitions, const Resources& resources, const Subchain& chain,
          int cut)
      : diagram_(diagram),
        transitions_(transitions),
        resources_(resources),
        chain_(chain),
        cut_(cut),
        movers_(diagram.levels() + 1) {}

  Descriptor build() && {
    add_runs(chain_.states);
    if (chain_.restart != StateSet::empty) assembler_.add_run(1);
    walk({chain_.states, chain_.moving, 0}, Events::all, cut_, [&](const Position& run) { place_pieces(run); });
    if (chain_.restart != StateSet::empty) place_restarts(chain_.states, chain_.restart, 0);
    return std::move(assembler_).finish();
  }

 private:
  // The states that share a prefix: all of them, those that move, and the number of the first.
  struct Position {
    StateSet states;
    StateSet moving;
    std::size_t first;
  };

  // An event under way, and the states that share the prefix that it has led to.
  struct Mover {
    Term term;
    StateSet states;
    std::size_t first;
    Rate rate;

    bool operator==(const Mover&) const = default;
  };

  // Whether new events start on the way, or only the movers in hand go on.
  enum class Events : std::uint8_t { all, in_hand };

  struct PieceKey {
    StateSet states;
    StateSet moving;
    Events events;
    std::vector<Mover> movers;

    bool operator==(const PieceKey&) const = default;
  };

  [[nodiscard]] std::size_t count(StateSet set) const { return static_cast<std::size_t>(diagram_.count(set)); }
  [[nodiscard]] std::size_t hub() const { return count(chain_.states); }

  void add_runs(StateSet set) {
    if (diagram_.level(set) == cut_) {
      assembler_.add_run(count(set));
    } else {
      diagram_.for_each_child(set, [&](int, const DecisionDiagram::Edge& edge) { add_runs(edge.child); });
    }
  }

  void tick() {
    if (++ticks_ % (1U << 14U) != 0) return;
    resources_.report("compiling", done_);
    resources_.require_growing(static_cast<double>(assembler_.bytes() + transitions_.bytes()), "the descriptor");
  }

  // Goes down to level `stop`, and calls `visit` for each prefix there, with its movers in `movers_[stop]`.
  template <class Visit>
  void walk(const Position& at, Events events, int stop, const Visit& visit) {
    const int level = diagram_.level(at.states);
    if (level == stop) {
      visit(at);
      return;
    }
    std::vector<Mover>& next = movers_[level + 1];
    const auto follow = [&](const Mover& mover, const Steps& steps) {
      for (const Step& step : steps) {
        if (step.next == Term::stayed) continue;
        // A partial move that leaves the set cannot be completed.
        if (const DecisionDiagram::Edge* edge = diagram_.find(mover.states, step.target)) {
          next.push_back(
              {step.next, edge->child, mover.first + diagram_.offset(*edge, step.target), mover.rate * step.rate});
        }
      }
    };
    diagram_.for_each_child(at.states, [&](int state, const DecisionDiagram::Edge& edge) {
      tick();
      next.clear();
      const StateSet moving = at.moving == at.states ? edge.child : diagram_.child(at.moving, state);
      if (moving != StateSet::empty) {
        for (const Mover& mover : movers_[level]) follow(mover, transitions_.advance(mover.term, level, state));
        if (events == Events::all) follow({{}, at.states, at.first, {}}, transitions_.start(level, state));
      }
      constexpr std::size_t many = 32;  // Then it pays to drop early those that will come to nothing.
      if (next.size() > many)
        std::erase_if(next, [&](const Mover& mover) {
          return !transitions_.completes(mover.term, diagram_, edge.child, [this] { tick(); });
        });
      if (events == Events::all || !next.empty()) {
        walk({edge.child, moving, at.first + diagram_.offset(edge, state)}, events, stop, visit);
      }
    });
  }

  // One piece for each run that this one sends to. Movers that have not left it yet join the events of the suffix.
  void place_pieces(const Position& run) {
    done_ = static_cast<double>(run.first) / diagram_.count(chain_.states);
    std::vector<Mover> movers = movers_[cut_];
    std::ranges::stable_sort(movers, {}, &Mover::first);
    PieceKey own{run.states, run.moving, Events::all, {}};
    for (auto first = movers.begin(); first != movers.end();) {
      const std::size_t target = first->first;
      PieceKey key{run.states, run.moving, Events::in_hand, {}};
      for (; first != movers.end() && first->first == target; ++first) {
        (target == run.first ? own : key).movers.push_back({first->term, first->states, 0, first->rate});
      }
      if (key.movers.empty()) continue;
      const Rate scale = key.movers.size() == 1 ? std::exchange(key.movers[0].rate, {}) : Rate{};
      assembler_.place(piece(std::move(key)), scale, run.first, target);
    }
    assembler_.place(piece(std::move(own)), {}, run.first, run.first);
    if (chain_.restart != StateSet::empty && run.moving != run.states) {
      assembler_.place(hub_piece(run), {chain_.restart_rate}, run.first, hub());
    }
  }

  const Piece& piece(PieceKey key) {
    Hasher hasher;
    hasher.add(key.states, key.moving, key.events);
    for (const Mover& mover : key.movers) hasher.add(mover.term, mover.states, mover.rate.value);
    const auto equal = [&](std::uint32_t id) { return pieces_[id].first == key; };
    const std::uint32_t id = table_.intern(hasher.value(), equal, [&] {
      Piece built = build_piece(key);
      pieces_.emplace_back(std::move(key), std::move(built));
      return pieces_.size() - 1;
    });
    return pieces_[id].second;
  }

  Piece build_piece(const PieceKey& key) {
    Assembler::Writer writer(assembler_, count(key.states),
                             count(key.movers.empty() ? key.states : key.movers[0].states));
    movers_[cut_] = key.movers;
    walk({key.states, key.moving, 0}, key.events, diagram_.levels(), [&](const Position& state) {
      std::vector<Mover>& moves = movers_.back();
      std::ranges::sort(moves, {}, [](const Mover& move) { return std::pair(move.first, move.rate.value); });
      for (std::size_t i = 0; i < moves.size(); ++i) {
        if (i + 1 < moves.size() && moves[i + 1].first == moves[i].first) {
          moves[i + 1].rate = moves[i].rate + moves[i + 1].rate;
        } else {
          writer.add(state.first, moves[i].first, moves[i].rate);
        }
      }
    });
    return writer.finish();
  }

  // From the members of a run that do not move, to the hub.
  const Piece& hub_piece(const Position& run) {
    const std::uint32_t id = hub_pieces_.get({word(run.states), word(run.moving)}, [&] {
      Assembler::Writer writer(assembler_, count(run.states), 1);
      std::size_t next = 0;
      const auto skip = [&](std::size_t first, std::size_t size) {
        for (; next < first; ++next) writer.add(next, 0, {});
        next += size;
      };
      diagram_.for_each_run(run.states, run.moving, skip);
      skip(count(run.states), 0);
      pieces_.emplace_back(PieceKey{}, writer.finish());
      return static_cast<std::uint32_t>(pieces_.size() - 1);
    });
    return pieces_[id].second;
  }

  void place_restarts(StateSet states, StateSet restart, std::size_t first) {
    if (diagram_.level(states) < cut_) {
      diagram_.for_each_child(restart, [&](int state, const DecisionDiagram::Edge& edge) {
        const DecisionDiagram::Edge& within = *diagram_.find(states, state);
        place_restarts(within.child, edge.child, first + diagram_.offset(within, state));
      });
      return;
    }
    const double equal_share = std::ldexp(1, -std::ilogb(diagram_.count(chain_.restart)));
    Assembler::Writer writer(assembler_, 1, count(states));
    diagram_.for_each_run(states, restart, [&](std::size_t from, std::size_t size) {
      for (std::size_t i = from; i < from + size; ++i) {
        writer.add(0, i, {chain_.restart_weights.empty() ? equal_share : chain_.restart_weights[restarts_++]});
      }
    });
    assembler_.place(writer.finish(), {chain_.restart_rate}, hub(), first);
  }

  const DecisionDiagram& diagram_;
  Transitions& transitions_;
  const Resources& resources_;
  Subchain chain_;
  int cut_;
  Assembler assembler_;
  std::vector<std::vector<Mover>> movers_;  // By level, along the path in hand.
  std::vector<std::pair<PieceKey, Piece>> pieces_;
  InternTable table_;
  Memo<2, std::uint32_t> hub_pieces_;
  std::size_t restarts_ = 0;
  std::uint64_t ticks_ = 0;
  double done_ = 0;
};

}  // namespace

// What is stored is links for each prefix, and tiles for each distinct set of suffixes.
Cut best_cut(const DecisionDiagram& diagram, StateSet states, double affordable) {
  constexpr double cost_of_a_block = 8;  // In states of a tile. It also costs time in every product.
  const std::vector<std::vector<StateSet>> nodes = diagram.nodes_by_level(states);
  const std::vector<double> prefixes = diagram.count_prefixes(states);
  Cut best{0, infinity, 1};
  for (int level = 0; level < diagram.levels(); ++level) {
    double cost = cost_of_a_block * prefixes[level];
    for (const StateSet node : nodes[level]) cost += diagram.count(node);

    if (cost < best.cost && best.cost > affordable) best = {level, cost, prefixes[level]};
  }
  return best;
}

double Compiler::total_rate(const Steps& steps, int level, const State& state) {
  double total = 0;
  for (const Step& step : steps) {
    const int next = level + 1;
    total += step.rate.value * (is_final(step.next)
                                    ? static_cast<double>(step.next == Term::done)
                                    : total_rate(transitions_->advance(step.next, next, state[next]), next, state));
  }
  return total;
}

double Compiler::exit_rate(const State& state) {
  double total = 0;
  for (int level = 0; level < diagram_.levels(); ++level)
    total += total_rate(transitions_->start(level, state[level]), level, state);
  return total;
}

Descriptor Compiler::compile(const Subchain& chain, std::optional<int> cut) {
  return Builder(diagram_, *transitions_, resources_, chain, cut ? *cut : best_cut(diagram_, chain.states).level)
      .build();
}

}  // namespace peps
