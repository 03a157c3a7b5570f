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

PreparedNetwork::PreparedNetwork(const Network& written, Use use, const SolveOptions& options,
                                 SolveStatistics& statistics, WarmStart* warm_start) {
  if (options.lumping) {
    const Stopwatch stopwatch(statistics.compile_seconds);
    lumping_ = lump(written, options.resources);
  }
  const Network& network = lumping_.network ? *lumping_.network : written;
  if (options.distribution) {
    // Users see its states, which stay in their order.
  } else if (warm_start != nullptr && warm_start->rotations.contains(shape_of(network))) {
    first_ = warm_start->rotations[shape_of(network)];
  } else {
    {
      const Stopwatch stopwatch(statistics.compile_seconds);
      first_ = easiest_rotation(network, options.resources);
    }
    if (first_ == 0) {
      SolveContext& unrotated = context_.emplace(network, options, statistics, warm_start);
      const Stopwatch stopwatch(statistics.compile_seconds);
      first_ = best_rotation(unrotated.space(), use, options.resources);
    }
    if (warm_start != nullptr) warm_start->rotations[shape_of(network)] = first_;
  }
  if (first_ > 0) rotated_ = rotate(network, first_);
  if (rotated_ || !context_) context_.emplace(rotated_ ? *rotated_ : network, options, statistics, warm_start);
}

double PreparedNetwork::written_states() {
  return lumping_.states ? *lumping_.states : context().space().unlumped_count(context().space().reachable());
}

}  // namespace peps
