#include "peps/rewrite/ordering.hpp"

#include <numeric>

#include "peps/base/tuning.hpp"
#include "peps/compile/compiler.hpp"
#include "peps/model/substitution.hpp"

namespace peps {
namespace {

constexpr int long_automaton = 4 * pack_size;

// A rough time for each state of a product. Packs are full where the last automaton takes many values in a row, and a
// descriptor that is large beside the vector has small blocks, or tiles that miss the cache.
struct Packing {
  double run;       // The mean number of states that differ only in the last automaton.
  double overhead;  // The descriptor's size over the number of states.
  double blocks;    // For each state.

  explicit Packing(const StateSpace& space)
      : run(space.size() / space.diagram().count_prefixes(space.reachable()).back()) {
    const Cut cut = best_cut(space.diagram(), space.reachable());
    overhead = std::max(0.0, cut.cost - tuning::ordering::cached_size) / space.size();
    blocks = cut.prefixes / space.size();
  }

  [[nodiscard]] double time() const {
    return 1 + tuning::ordering::short_run_cost / std::sqrt(std::max(1.0, run / pack_size)) +
           tuning::ordering::overhead_cost * (overhead + blocks);
  }
};

// By automaton: how many participants assign both it, or a later one, and an earlier one. Groups cannot be parted.
std::vector<double> ties_before(const Network& network) {
  std::vector<double> ties(network.automata.size() + 1);
  for (const Event& event : network.events) {
    for (const Participant& party : event.participants) {
      Range span{party.automaton, party.automaton};
      for (const Arc& arc : party.arcs) {
        for (const Assignment& to : arc.assignments)
          span = {std::min(span.first, to.automaton), std::max(span.last, to.automaton)};
      }
      ++ties[span.first + 1];
      --ties[span.last + 1];
    }
  }
  std::partial_sum(ties.begin(), ties.end(), ties.begin());
  for (const ReplicaGroup& group : network.groups)
    std::fill_n(&ties[group.first_counter + 1], group.states - 1, infinity);
  ties.pop_back();
  return ties;
}

std::vector<int> candidates(const Network& network, const Packing& packing, Use use) {
  const std::vector<double> ties = ties_before(network);
  std::vector<int> found;
  for (int first = 1; first < std::ssize(ties); ++first) {
    const bool fills_packs =
        use == Use::products && packing.run < pack_size && network.automata[first - 1].size >= long_automaton;
    if (ties[first] < infinity && (fills_packs || packing.overhead > tuning::ordering::notable_overhead))
      found.push_back(first);
  }
  std::ranges::stable_sort(found, {}, [&](int first) { return ties[first]; });
  found.resize(std::min(found.size(), tuning::ordering::most_tried));
  return found;
}

// None if that takes more than `most`.
std::optional<double> bytes_to_explore(const Network& network, double most, Resources trial) {
  trial.memory = std::min(trial.memory, most);
  try {
    return StateSpace(network, trial).explorer().bytes();
  } catch (const LimitError&) {
    return std::nullopt;
  }
}

}  // namespace

Network rotate(const Network& network, int first) {
  std::vector<int> order(network.automata.size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + first, order.end());
  return reorder(network, order);
}

int easiest_rotation(const Network& network, const Resources& resources) {
  using tuning::ordering::least_clients;
  if (network.discrete || std::ssize(network.automata) <= least_clients) return 0;
  std::vector<int> shared(network.automata.size());
  for (const Event& event : network.events) {
    for (const Participant& party : event.participants)
      shared[party.automaton] += event.participants.size() > 1 ? 1 : 0;
  }
  const auto hub = static_cast<int>(std::ranges::max_element(shared) - shared.begin());
  if (shared[hub] < least_clients * std::max(shared[0], 1) || ties_before(network)[hub] == infinity) return 0;
  const std::optional<double> rotated =
      bytes_to_explore(rotate(network, hub), tuning::ordering::most_hub_bytes, resources);
  if (!rotated) return 0;
  const double worth_rotating = tuning::ordering::least_hub_gain * *rotated;
  return bytes_to_explore(network, worth_rotating, resources).value_or(infinity) > worth_rotating ? hub : 0;
}

int best_rotation(const StateSpace& space, Use use, const Resources& resources) {
  if (space.size() < tuning::ordering::least_states || space.network().discrete) return 0;

  Resources trial = resources;
  trial.memory = std::min(resources.memory,
                          tuning::ordering::trial_bytes_per_state * space.size() + tuning::ordering::least_trial_bytes);
  if (static_cast<double>(space.diagram().bytes()) > trial.memory) return 0;
  const Packing written(space);
  double least = written.time() / tuning::ordering::least_gain;
  int best = 0;
  for (const int first : candidates(space.network(), written, use)) {
    try {
      const Network rotated = rotate(space.network(), first);
      const double time = Packing(StateSpace(rotated, trial)).time();
      if (time < least) std::tie(best, least) = std::pair(first, time);
    } catch (const LimitError&) {
      continue;  // Its diagram is too large for it to be a good order.
    }
  }
  return best;
}

}  // namespace peps
