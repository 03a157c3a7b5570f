// A factor of a rate that reads one automaton is cut into horizontal slabs, each a constant rate on a range of states.
// So c servers become c moves, of which the k-th needs k customers. What is left is thinned against a proved bound.
#include "sim/moves/moves.hpp"

#include <fmt/format.h>

#include <map>
#include <queue>
#include <utility>

#include "peps/base/combinations.hpp"
#include "peps/model/evaluator.hpp"

namespace peps {
namespace {

struct Slab {
  int automaton;
  Range states;
  double height;
};

// A value that is no rate counts as zero: it is an error only where it can be reached.
std::vector<Slab> slabs_of(int automaton, int first, std::span<const double> values) {
  std::vector<Slab> slabs;
  std::vector<std::pair<int, double>> open{{first, 0}};  // Where each level began.
  for (int i = 0; i <= std::ssize(values); ++i) {
    double value = i < std::ssize(values) && values[i] > 0 && values[i] < infinity ? values[i] : 0;
    if (std::abs(value - open.back().second) < 1e-15 * value) value = open.back().second;  // As in n * (1 / n).
    int start = first + i;
    while (open.back().second > value) {
      const auto [since, level] = open.back();
      open.pop_back();
      slabs.push_back({automaton, {since, first + i - 1}, level - std::max(value, open.back().second)});
      start = since;
    }
    if (value > open.back().second) open.emplace_back(start, value);
  }
  return slabs;
}

class MoveMaker {
 public:
  explicit MoveMaker(Network& network) : network_(network), pool_(network.expressions) {}

  void add(const Event& event, Move outcome, std::vector<Move>& moves) {
    constexpr double most_slabs = 1 << 16;
    factors_.clear();
    factorise(std::exchange(outcome.chance, Expr::one));
    std::vector<Expr> rest = std::move(factors_[several]);
    std::vector<std::vector<Slab>> slabs;
    double count = 1;
    for (const auto& [automaton, factors] : factors_) {
      if (automaton == several) continue;
      const Expr product = pool_.guarded_product(factors);
      if (automaton == Expressions::no_variable) {
        outcome.rate *= pool_.value(product);
        continue;
      }
      std::optional<std::vector<Slab>> found = cut(product, part_of(outcome, automaton));
      if (!found || count * static_cast<double>(found->size()) > most_slabs) {
        rest.push_back(product);
      } else {
        count *= static_cast<double>(slabs.emplace_back(std::move(*found)).size());
      }
    }
    if (count == 0) return;
    outcome.chance = pool_.guarded_product(rest);
    outcome.rate *= outcome.bound = upper_bound(event, outcome);
    if (!(outcome.rate > 0 && outcome.rate < infinity)) return;
    std::vector<Slab> chosen;
    for_each_combination(slabs, chosen, [&](const std::vector<Slab>& taken) {
      Move move = outcome;
      for (const Slab& slab : taken) {
        part_of(move, slab.automaton).from = slab.states;
        move.rate *= slab.height;
      }
      if (tidy(move)) moves.push_back(std::move(move));
    });
  }

 private:
  static constexpr int several = -1;

  // Sorts the factors of `e` by the automaton that they read.
  void factorise(Expr e) {
    const Expressions::Node node = pool_[e];
    const std::vector<Expr> operands(pool_.operands(e).begin(), pool_.operands(e).end());
    if (node.first_variable >= node.last_variable) {
      factors_[node.first_variable].push_back(e);
    } else if (node.op == Op::multiply || node.op == Op::all) {
      for (const Expr operand : operands) factorise(node.op == Op::all ? pool_.truth(operand) : operand);
    } else if (node.op == Op::select && operands[2] == Expr::zero) {
      if (!guards(operands[0], operands[1])) factorise(pool_.truth(operands[0]));
      factorise(operands[1]);
    } else if (node.op == Op::divide && pool_.is_constant(operands[1])) {
      factorise(operands[0]);
      factorise(pool_.constant(1 / pool_.value(operands[1])));
    } else {
      factors_[several].push_back(e);
    }
  }

  // Whether the condition says only that the product's own factors are not zero.
  bool guards(Expr condition, Expr product) {
    const std::span<const Expr> factors = pool_.operands(product);
    return pool_[product].op == Op::multiply && pool_.make(Op::all, {factors.begin(), factors.end()}) == condition;
  }

  Part& part_of(Move& move, int automaton) const {
    const auto place = std::ranges::lower_bound(move.parts, automaton, {}, &Part::automaton);
    if (place != move.parts.end() && place->automaton == automaton) return *place;
    const Range all{0, network_.automata[automaton].size - 1};
    return *move.parts.insert(place, {automaton, all, 0, all});
  }

  std::optional<std::vector<Slab>> cut(Expr factor, const Part& part) {
    constexpr int most_tabulated = 1 << 20;
    const Interval range = bound_(factor, [&](int) { return Interval{1.0 * part.from.first, 1.0 * part.from.last}; });
    if (range.is_point() && range.low > 0) return std::vector{Slab{part.automaton, part.from, range.low}};
    if (part.from.size() > most_tabulated) return std::nullopt;
    std::vector<double> values;
    for (int state = part.from.first; state <= part.from.last; ++state)
      values.push_back(evaluate_(factor, [&](int) { return 1.0 * state; }));
    return slabs_of(part.automaton, part.from.first, values);
  }

  // Interval arithmetic, on boxes that are halved while the highest is loose.
  double upper_bound(const Event& event, const Move& move) {
    constexpr int usual_cuts = 32;
    constexpr int most_cuts = 20'000;
    constexpr std::size_t few_reads = 16;
    struct Cell {
      double high;
      std::map<int, Range> ranges;
      int widest;  // The automaton to halve; none in a single state.
      std::size_t reads;

      bool operator<(const Cell& other) const {
        return high < other.high || (high == other.high && ranges.size() < other.ranges.size());
      }
    };
    std::priority_queue<Cell> cells;
    const auto range_in = [&](const std::map<int, Range>& ranges, int automaton) {
      return ranges.contains(automaton) ? ranges.at(automaton) : Range{0, network_.automata[automaton].size - 1};
    };
    const auto push = [&](std::map<int, Range> ranges) {
      Cell cell{0, std::move(ranges), several, 0};
      int width = 1;
      const Interval value = bound_(move.chance, [&](int automaton) {
        const Range range = range_in(cell.ranges, automaton);
        if (++cell.reads; range.size() > width) std::tie(width, cell.widest) = std::pair(range.size(), automaton);
        return Interval{1.0 * range.first, 1.0 * range.last};
      });
      cell.high = value.high < infinity ? value.high : cell.widest == several ? 0 : infinity;
      cells.push(std::move(cell));
    };
    std::map<int, Range> whole;
    for (const Part& part : move.parts) whole[part.automaton] = part.from;
    push(whole);
    for (int cuts = 0; cuts < most_cuts; ++cuts) {
      Cell top = cells.top();
      if (top.widest == several || (top.high < infinity && (cuts >= usual_cuts || top.reads > few_reads)))
        return top.high;
      cells.pop();
      const Range range = range_in(top.ranges, top.widest);
      top.ranges[top.widest] = {range.first, range.first + range.size() / 2 - 1};
      push(top.ranges);
      top.ranges[top.widest] = {range.first + range.size() / 2, range.last};
      push(top.ranges);
    }
    throw LimitError(event.place, fmt::format("no upper bound was found for the rate of event '{}'", event.name),
                     "cap it with min(...), or use 'simulate'");
  }

  // Drops the parts that do nothing. False if the move changes no state.
  bool tidy(Move& move) const {
    const auto stays = [](const Part& part) {
      return part.is_translation() && part.image(part.from.first) == part.from.first;
    };
    std::erase_if(move.parts, [&](const Part& part) {
      return stays(part) && part.from.size() == network_.automata[part.automaton].size;
    });
    move.is_plain = move.chance == Expr::one &&
                    std::ranges::none_of(move.parts, [](const Part& part) { return part.computed.has_value(); });
    return !std::ranges::all_of(move.parts, stays);
  }

  Network& network_;
  Expressions& pool_;
  Evaluator<double> evaluate_{pool_};
  Evaluator<Interval> bound_{pool_};
  std::map<int, std::vector<Expr>> factors_;  // By the automaton that they read.
};

}  // namespace

std::vector<Move> moves_of(Network& network, const Resources& resources) {
  MoveMaker maker(network);
  std::vector<Move> moves;
  for (const Event& event : network.events) {
    for (Move& outcome : outcomes_of(network, event)) {
      resources.report("compiling");
      resources.require(static_cast<double>(moves.size() * (sizeof(Move) + 4 * sizeof(Part))), "listing the moves");
      maker.add(event, std::move(outcome), moves);
    }
  }
  return moves;
}

}  // namespace peps
