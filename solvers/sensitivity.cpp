#include "sensitivity.hpp"

#include "queries.hpp"
#include "recall.hpp"

namespace peps {
namespace {

std::vector<int> sizes_of(const Network& network) {
  std::vector<int> sizes;
  for (const Automaton& automaton : network.automata) sizes.push_back(automaton.size);
  return sizes;
}

// Returns the variations that change how the network is lumped, such as the rate of one of several equal copies.
std::vector<Variation> differentiate(const Network& network, std::span<const Variation> variations,
                                     const SolveOptions& options, Recall& recall, Solution& solution) {
  recall.mode = Recall::Mode::replay;
  const std::vector<double> middle = replay_queries(network, options, recall).value();
  std::vector<Variation> unlumping;
  for (const Variation& variation : variations) {
    options.resources.report("differentiating", static_cast<double>(&variation - variations.data()) /
                                                    static_cast<double>(variations.size()));
    const double step = 0x1p-17 * (variation.value == 0 ? 1 : std::abs(variation.value));
    std::vector<std::vector<double>> sides;
    try {
      for (const double value : {variation.value - step, variation.value + step}) {
        const Network near = variation.network(value);
        if (sizes_of(near) != sizes_of(network)) break;
        if (auto found = replay_queries(near, options, recall)) sides.push_back(std::move(*found));
        if (sides.empty() && options.lumping && solution.solved_states != solution.states)
          unlumping.push_back(variation);
        if (sides.empty()) break;
      }
    } catch (const InputError&) {
      continue;  // It must be whole, or is at the edge of its range.
    }
    for (std::size_t i = 0; sides.size() == 2 && i < middle.size(); ++i) {
      const double rise = sides[1].at(i) - sides[0].at(i);
      const bool is_smooth =
          std::abs(sides[1][i] - 2 * middle[i] + sides[0][i]) <=
          0.1 * std::abs(rise) + 1e-8 * std::abs(middle[i]) + std::min(1e-15, solution.results[i].error);
      if (is_smooth) solution.results[i].derivatives[variation.name] = rise / (2 * step);
    }
  }
  return unlumping;
}

}  // namespace

Solution solve_with_derivatives(const Network& network, std::span<const Variation> variations,
                                const SolveOptions& options) {
  if (options.phases) throw InputError("derivatives are of exact results, so they take no phases");
  SolveOptions plain = options;
  plain.distribution = false;  // A replay makes only the solves that the results need.
  Recall recall{Recall::Mode::record};
  Solution solution = std::move(solve_queries(network, std::array{infinity}, plain, &recall)[0]);
  const std::vector<Variation> unlumping = differentiate(network, variations, plain, recall, solution);
  if (options.distribution) {
    recall.mode = Recall::Mode::warm;
    solution.distribution = std::move(solve_queries(network, std::array{infinity}, options, &recall)[0].distribution);
  }
  constexpr double most_unlumped = 1e6;
  if (unlumping.empty() || solution.states > most_unlumped) return solution;
  plain.lumping = false;
  recall = {Recall::Mode::record};
  solve_queries(network, std::array{infinity}, plain, &recall);
  differentiate(network, unlumping, plain, recall, solution);
  return solution;
}

}  // namespace peps
