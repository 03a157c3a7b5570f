#include "sim/trajectory/dependency_graph.hpp"

#include <map>
#include <string>
#include <unordered_map>

#include "peps/model/evaluator.hpp"

namespace peps {
namespace {

using Kind = DependencyGraph::Kind;
using Gates = std::vector<std::uint32_t>;

class Builder {
 public:
  explicit Builder(DependencyGraph& dependency_graph)
      : dependency_graph_(dependency_graph),
        pool_(dependency_graph.network.expressions),
        evaluate_(pool_),
        known_(pool_.size(), unknown) {}

  DependencyGraph::Output output(Expr e) {
    const Product product = regrouped(e);
    const Gates factors = merged(Op::multiply, product.factors);
    return {factors.empty()       ? constant(1)
            : factors.size() == 1 ? factors[0]
                                  : join(Kind::plain, Op::multiply, factors),
            product.scale};
  }

 private:
  static constexpr std::uint32_t unknown = UINT32_MAX;

  struct Product {
    double scale = 1;
    Gates factors = {};
  };

  [[nodiscard]] bool is(Kind kind, std::uint32_t gate) const { return dependency_graph_.gates[gate].kind == kind; }
  [[nodiscard]] double entry(std::uint32_t gate, int state = 0) const {
    return dependency_graph_.tables[dependency_graph_.gates[gate].first + state];
  }

  [[nodiscard]] bool has_room_for(int automaton) const {
    return dependency_graph_.network.automata[automaton].size <= 1 << 15 && tabulated_ < 1U << 23U;
  }

  std::uint32_t add(const DependencyGraph::Gate& gate) {
    dependency_graph_.gates.push_back(gate);
    return static_cast<std::uint32_t>(dependency_graph_.gates.size() - 1);
  }

  std::uint32_t stored(int automaton, std::span<const double> values) {
    const auto [place, is_new] = places_.try_emplace(
        {reinterpret_cast<const char*>(values.data()), values.size_bytes()}, dependency_graph_.tables.size());
    if (is_new) dependency_graph_.tables.insert(dependency_graph_.tables.end(), values.begin(), values.end());
    const auto [gate, is_first] = tables_.try_emplace({automaton, place->second});
    if (is_first)
      gate->second =
          add({.kind = automaton < 0 ? Kind::constant : Kind::table, .first = place->second, .automaton = automaton});
    return gate->second;
  }

  std::uint32_t constant(double value) { return stored(-1, {&value, 1}); }

  template <class ValueAt>
  std::uint32_t table(int automaton, const ValueAt& value_at) {
    std::vector<double> values(dependency_graph_.network.automata[automaton].size);
    for (int state = 0; state < std::ssize(values); ++state) values[state] = value_at(state);
    tabulated_ += values.size();
    return std::ranges::count(values, values[0]) == std::ssize(values) ? constant(values[0])
                                                                       : stored(automaton, values);
  }

  std::uint32_t join(Kind kind, Op op, const Gates& inputs) {
    DependencyGraph::Gate gate{kind, op, 1, static_cast<std::uint32_t>(dependency_graph_.inputs.size()),
                               static_cast<std::uint32_t>(inputs.size())};
    for (const std::uint32_t input : inputs)
      gate.depth = std::max<std::uint16_t>(gate.depth, dependency_graph_.gates[input].depth + 1);
    dependency_graph_.inputs.insert(dependency_graph_.inputs.end(), inputs.begin(), inputs.end());
    return add(gate);
  }

  // The operands of a fold in which order does not matter, with one table for each automaton.
  Gates merged(Op op, const Gates& operands) {
    Gates kept;
    std::map<int, std::size_t> positions;
    for (const std::uint32_t gate : operands) {
      const int automaton = dependency_graph_.gates[gate].automaton;
      const std::size_t at = is(Kind::table, gate) && has_room_for(automaton)
                                 ? positions.try_emplace(automaton, kept.size()).first->second
                                 : kept.size();
      if (at == kept.size() || !is(Kind::table, kept[at])) {
        kept.push_back(gate);
      } else {
        kept[at] = table(automaton, [&](int state) { return apply(op, entry(kept[at], state), entry(gate, state)); });
      }
    }
    return kept;
  }

  // Short sums within it are opened up.
  std::uint32_t sum(const Gates& operands) {
    Gates terms;
    for (const std::uint32_t operand : operands) {
      const DependencyGraph::Gate& gate = dependency_graph_.gates[operand];
      const bool opens = gate.kind == Kind::sum && gate.inputs <= 32;
      const std::uint32_t* first = opens ? &dependency_graph_.inputs[gate.first] : &operand;
      terms.insert(terms.end(), first, first + (opens ? gate.inputs : 1));
    }
    return join(Kind::sum, Op::add, merged(Op::add, terms));
  }

  std::uint32_t truths(Op op, Gates inputs) {
    std::erase_if(
        inputs, [&](std::uint32_t gate) { return is(Kind::constant, gate) && (entry(gate) != 0) == (op == Op::all); });
    if (inputs.empty()) return constant(op == Op::all ? 1 : 0);
    const int automaton = dependency_graph_.gates[inputs[0]].automaton;
    if (inputs.size() > 1 || !is(Kind::table, inputs[0]) || !has_room_for(automaton))
      return join(Kind::truths, op, inputs);
    return table(automaton, [&](int state) { return entry(inputs[0], state) != 0 ? 1.0 : 0.0; });
  }

  std::uint32_t exact(Expr e) {
    std::uint32_t& gate = known_[static_cast<std::size_t>(e)];
    if (gate != unknown) return gate;
    const Expressions::Node& node = pool_[e];
    const auto value_at = [&](int state) { return evaluate_(e, [&](int) { return 1.0 * state; }); };
    if (!pool_.reads_state(e)) return gate = constant(value_at(0));
    if (const int automaton = node.first_variable; automaton == node.last_variable)
      return gate = has_room_for(automaton)
                        ? table(automaton, value_at)
                        : add({.kind = Kind::leaf, .first = static_cast<std::uint32_t>(e), .automaton = automaton});
    Gates inputs;
    for (const Expr operand : pool_.operands(e)) inputs.push_back(exact(operand));
    if (node.op == Op::add && node.whole) return gate = sum(inputs);
    if (node.op == Op::all || node.op == Op::any) return gate = truths(node.op, merged(node.op, inputs));
    return gate = join(Kind::plain, node.op, inputs);
  }

  // A scale of zero says that it is no product.
  Product multiplied_out(Expr e) {
    const Expressions::Node& node = pool_[e];
    const std::span<const Expr> operands = pool_.operands(e);
    if (node.op == Op::divide && pool_.is_constant(operands[1]))
      return {regrouped(operands[0]).scale / pool_.value(operands[1]), regrouped(operands[0]).factors};
    if (node.op != Op::multiply && (node.op != Op::add || node.whole)) return {0};
    Product whole = regrouped(operands[0]);
    for (const Expr operand : operands.subspan(1)) {
      const Product& part = regrouped(operand);
      if (node.op == Op::multiply) {
        whole.scale *= part.scale;
        whole.factors.insert(whole.factors.end(), part.factors.begin(), part.factors.end());
      } else if (part.factors == whole.factors && part.scale > 0 && whole.scale > 0) {
        whole.scale += part.scale;
      } else {
        return {0};
      }
    }
    return whole;
  }

  const Product& regrouped(Expr e) {
    constexpr std::size_t most_factors = 8;
    if (const auto found = products_.find(e); found != products_.end()) return found->second;
    Product product = pool_[e].first_variable < pool_[e].last_variable ? multiplied_out(e) : Product{0};
    if (!std::isnormal(product.scale) || product.factors.size() > most_factors) {
      const std::uint32_t gate = exact(e);
      product = is(Kind::constant, gate) ? Product{entry(gate)} : Product{1, {gate}};
    }
    return products_[e] = std::move(product);
  }

  DependencyGraph& dependency_graph_;
  const Expressions& pool_;
  Evaluator<double> evaluate_;
  Gates known_;  // By expression.
  std::unordered_map<Expr, Product> products_;
  std::unordered_map<std::string, std::uint32_t> places_;          // Of the values with these bytes.
  std::map<std::pair<int, std::uint32_t>, std::uint32_t> tables_;  // By automaton and place.
  std::size_t tabulated_ = 0;
};

}  // namespace

DependencyGraph::DependencyGraph(const Network& wired, std::span<const Expr> expressions) : network(wired) {
  Builder builder(*this);
  for (const Expr e : expressions) outputs.push_back(builder.output(e));
  std::vector<std::pair<std::uint32_t, std::uint32_t>> all_leaves;
  std::vector<std::pair<std::uint32_t, Feed>> all_feeds;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> all_users;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> all_ends;
  std::vector<bool> is_needed(gates.size());
  for (const Output& output : outputs) is_needed[all_ends.emplace_back(output.gate, all_ends.size()).first] = true;
  for (auto index = static_cast<std::uint32_t>(gates.size()); index-- > 0;) {
    if (!is_needed[index]) continue;
    const Gate& gate = gates[index];
    widths.resize(std::max<std::size_t>(widths.size(), gate.depth + 1));
    ++widths[gate.depth];
    if (gate.automaton >= 0) all_leaves.emplace_back(gate.automaton, index);
    for (std::uint32_t i = 0; i < gate.inputs; ++i) {
      const std::uint32_t input = inputs[gate.first + i];
      if (gate.kind == Kind::sum && gates[input].kind == Kind::table) {
        all_feeds.emplace_back(gates[input].automaton, Feed{index, gates[input].first});
      } else {
        is_needed[all_users.emplace_back(input, index).first] = true;
      }
    }
  }
  leaves = {network.automata.size(), all_leaves};
  feeds = {network.automata.size(), all_feeds};
  users = {gates.size(), all_users};
  ends = {gates.size(), all_ends};
}

}  // namespace peps
