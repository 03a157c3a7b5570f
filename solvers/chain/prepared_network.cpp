#include "solvers/chain/prepared_network.hpp"

#include "peps/base/stopwatch.hpp"

namespace peps {
namespace {

std::vector<int> shape_of(const Network& network) {
  std::vector<int> shape;
  for (const Automaton& automaton : network.automata) shape.push_back(automaton.size);
  for (const ReplicaGroup& group : network.groups) shape.insert(shape.end(), {-group.first_counter, -group.states});
  return shape;
}

}  // namespace

Arrangement::Arrangement(const Network& written, Use use, const SolveOptions& options, Effort& effort, Recall* recall) {
  if (options.lumping) {
    const Stopwatch stopwatch(effort.compile_seconds);
    lumping_ = lump(written, options.resources);
  }
  const Network& network = lumping_.network ? *lumping_.network : written;
  if (options.distribution) {
    // Users see its states, which stay in their order.
  } else if (recall != nullptr && recall->rotations.contains(shape_of(network))) {
    first_ = recall->rotations[shape_of(network)];
  } else {
    {
      const Stopwatch stopwatch(effort.compile_seconds);
      first_ = easiest_rotation(network, options.resources);
    }
    if (first_ == 0) {
      Workbench& unrotated = bench_.emplace(network, options, effort, recall);
      const Stopwatch stopwatch(effort.compile_seconds);
      first_ = best_rotation(unrotated.space(), use, options.resources);
    }
    if (recall != nullptr) recall->rotations[shape_of(network)] = first_;
  }
  if (first_ > 0) rotated_ = rotate(network, first_);
  if (rotated_ || !bench_) bench_.emplace(rotated_ ? *rotated_ : network, options, effort, recall);
}

double Arrangement::written_states() {
  return lumping_.states ? *lumping_.states : bench().space().unlumped_count(bench().space().reachable());
}

}  // namespace peps
