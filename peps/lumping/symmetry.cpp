#include "peps/lumping/symmetry.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "peps/base/intern.hpp"
#include "peps/base/watchdog.hpp"

namespace peps {
namespace {

constexpr std::uint32_t absent = UINT32_MAX;

// Kinds of node. Those below are the operators.
enum Kind : std::uint8_t {
  automaton = 100,
  assignment,
  assignments,
  arc,
  arcs,
  participant,
  participants,
  event,
  terms,
  invariant,
  root
};

std::uint64_t spread(std::uint64_t a, std::uint64_t b, std::uint64_t c = 0) {
  return std::uint64_t{Hasher().add(a, b, c).value()} << 32U | Hasher().add(c, b, a, 1).value();
}

}  // namespace

Symmetry::Symmetry(const Network& network, std::span<const Invariant> invariants, Watchdog& watchdog)
    : network_(network), watchdog_(watchdog), node_of_(network.expressions.size(), absent) {
  for (const Automaton& each : network.automata)
    nodes_.push_back({static_cast<std::uint64_t>(each.size), automaton, false});
  table_.reserve(4 * network.events.size() + network.expressions.size());
  for (const Event& each : network.events) events_.push_back(add(each));
  for (const Invariant& each : invariants)
    invariants_.push_back(add({invariants_.size(), invariant, false}, {add(each)}));
  add({0, root, true}, events_);
  link_parents();
  image_.resize(nodes_.size());
  std::iota(image_.begin(), image_.end(), 0);
}

std::optional<std::uint32_t> Symmetry::find(const Node& node, std::span<std::uint32_t> children, bool adds) {
  watchdog_.tick();
  if (node.is_bag) std::ranges::sort(children);
  Hasher hasher;
  hasher.add(node.label, node.kind);
  for (const std::uint32_t child : children) hasher.add(child);
  const auto equal = [&](std::uint32_t id) {
    return nodes_[id].label == node.label && nodes_[id].kind == node.kind &&
           std::ranges::equal(this->children(id), children);
  };
  if (!adds) return table_.find(hasher.value(), equal);
  return table_.intern(hasher.value(), equal, [&] {
    nodes_.push_back({node.label, node.kind, node.is_bag, static_cast<std::uint32_t>(children_.size()),
                      static_cast<std::uint32_t>(children.size())});
    children_.insert(children_.end(), children.begin(), children.end());
    return nodes_.size() - 1;
  });
}

std::uint32_t Symmetry::add(Node node, std::vector<std::uint32_t> children) {
  const bool is_wrapper = node.is_bag && children.size() == 1 && node.kind != root && node.kind != terms;
  return is_wrapper ? children[0] : find(node, children, true).value();
}

std::uint32_t Symmetry::add(Expr e) {
  const Expressions& pool = network_.expressions;
  if (pool[e].op == Op::variable) return pool[e].index;
  std::uint32_t& known = node_of_[static_cast<std::size_t>(e)];
  if (known != absent) return known;
  std::vector<std::uint32_t> operands;
  for (const Expr operand : pool.operands(e)) operands.push_back(add(operand));
  const bool is_bag = pool.commutes(e);
  const std::uint64_t label =
      pool.is_constant(e) ? std::bit_cast<std::uint64_t>(pool.value(e)) : static_cast<std::uint64_t>(is_bag);
  return known = add({label, static_cast<std::uint8_t>(pool[e].op), is_bag}, std::move(operands));
}

std::uint32_t Symmetry::add(const Event& each) {
  std::vector<std::uint32_t> parties;
  for (const Participant& party : each.participants) {
    std::vector<std::uint32_t> choices;
    for (const Arc& choice : party.arcs) {
      std::vector<std::uint32_t> changes;
      for (const auto& [changed, target] : choice.assignments) {
        changes.push_back(add({0, assignment, false}, {static_cast<std::uint32_t>(changed), add(target)}));
      }
      choices.push_back(add({std::bit_cast<std::uint64_t>(choice.from), arc, false},
                            {add(choice.guard), add(choice.weight), add({0, assignments, true}, std::move(changes))}));
    }
    parties.push_back(add({0, participant, false},
                          {static_cast<std::uint32_t>(party.automaton), add({0, arcs, true}, std::move(choices))}));
  }
  return add({each.tags, event, false}, {add(each.rate), add({0, participants, true}, std::move(parties))});
}

std::uint32_t Symmetry::add(const Invariant& each) {
  if (!each.only_its_mean) return add(each.function);
  std::vector<std::uint32_t> found;
  std::unordered_set<Expr> opened;
  for (std::vector<Expr> open{each.function}; !open.empty();) {
    const Expr e = open.back();
    open.pop_back();
    if (network_.expressions[e].op == Op::add && opened.insert(e).second) {
      std::ranges::copy(network_.expressions.operands(e), std::back_inserter(open));
    } else {
      found.push_back(add(e));
    }
  }
  return add({0, terms, true}, std::move(found));
}

void Symmetry::link_parents() {
  first_parent_.resize(nodes_.size() + 1);
  for (const std::uint32_t child : children_) ++first_parent_[child];
  std::partial_sum(first_parent_.begin(), first_parent_.end(), first_parent_.begin());
  parents_.resize(children_.size());
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    for (const std::uint32_t child : children(node)) parents_[--first_parent_[child]] = node;
  }
}

// For each node, a hash of where it is used that names no automaton. Twins have the same.
std::vector<std::uint64_t> Symmetry::signatures() const {
  std::vector<std::uint64_t> shapes(nodes_.size());
  std::vector<std::uint64_t> uses(nodes_.size());
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    std::uint64_t below = 0;
    for (std::uint64_t i = 0; const std::uint32_t child : children(node))
      below += spread(shapes[child], nodes_[node].is_bag ? 0 : ++i);
    shapes[node] = spread(nodes_[node].label, nodes_[node].kind, below);
  }
  for (auto node = static_cast<std::uint32_t>(nodes_.size()); node-- > 0;) {
    uses[node] = spread(uses[node], shapes[node]);
    for (std::uint64_t i = 0; const std::uint32_t child : children(node))
      uses[child] += spread(uses[node], nodes_[node].is_bag ? 0 : ++i);
  }
  return uses;
}

// Follows the swap upwards, and no further than the nodes that it changes: a sum over all replicas only has two of its
// terms exchanged. Returns a node whose image is not in the graph, or a changed child of the root.
std::optional<std::uint32_t> Symmetry::first_casualty(int a, int b) {
  using Change = std::pair<std::uint32_t, std::uint32_t>;  // A node, and a child of it that changed.
  std::priority_queue<Change, std::vector<Change>, std::greater<>> changes;
  std::vector<std::uint32_t> changed;
  const auto change = [&](std::uint32_t node, std::uint32_t image) {
    image_[node] = image;
    changed.push_back(node);
    for (const std::uint32_t parent : parents(node)) changes.emplace(parent, node);
  };
  change(a, b);
  change(b, a);
  std::optional<std::uint32_t> casualty;
  std::vector<std::uint32_t> before;
  std::vector<std::uint32_t> after;
  const auto map = [&](std::span<const std::uint32_t> nodes) {
    after.clear();
    for (const std::uint32_t node : nodes) after.push_back(image_[node]);
  };
  while (!changes.empty() && !casualty) {
    const std::uint32_t node = changes.top().first;
    for (before.clear(); !changes.empty() && changes.top().first == node; changes.pop())
      before.push_back(changes.top().second);
    map(before);
    std::ranges::sort(after);
    if (nodes_[node].is_bag && before == after) continue;
    if (nodes_[node].kind == root) {
      casualty = *std::ranges::mismatch(before, after).in1;
      break;
    }
    map(children(node));
    if (const std::optional<std::uint32_t> image = find(Node(nodes_[node]), after, false)) {
      change(node, *image);
    } else {
      casualty = node;
    }
  }
  for (const std::uint32_t node : changed) image_[node] = node;
  return casualty;
}

std::optional<Symmetry::Obstacle> Symmetry::obstacle(int a, int b) {
  std::optional<std::uint32_t> node = first_casualty(a, b);
  if (!node) return std::nullopt;
  while (nodes_[*node].kind != event && nodes_[*node].kind != invariant) node = parents(*node).back();
  if (nodes_[*node].kind == invariant) return Obstacle{false, static_cast<int>(nodes_[*node].label)};
  return Obstacle{true, static_cast<int>(std::ranges::find(events_, *node) - events_.begin())};
}

std::vector<std::vector<int>> Symmetry::classes() {
  constexpr std::size_t most_tried = 16;  // Look-alikes that are no twins, as in a ring, would take quadratic time.
  const std::vector<std::uint64_t> signature = signatures();
  std::vector<std::vector<int>> found;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> alike;
  for (int next = 0; next < std::ssize(network_.automata); ++next) {
    std::vector<std::size_t>& candidates = alike[signature[next]];
    const auto last = candidates.rbegin() + static_cast<std::ptrdiff_t>(std::min(candidates.size(), most_tried));
    const auto match = std::find_if(candidates.rbegin(), last, [&](std::size_t c) {
      return nodes_[found[c].back()].label == nodes_[next].label && !first_casualty(found[c].back(), next);
    });
    if (match != last) {
      found[*match].push_back(next);
    } else {
      candidates.push_back(found.size());
      found.push_back({next});
    }
  }
  std::erase_if(found, [](const std::vector<int>& members) { return members.size() < 2; });
  return found;
}

}  // namespace peps
