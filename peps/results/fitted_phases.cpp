#include "peps/results/fitted_phases.hpp"

#include <fmt/format.h>

namespace peps {

std::vector<Solution> with_phases(const Network& network, const Expansion& expansion,
                                  const std::function<std::vector<Solution>(const Network&)>& answer) {
  if (expansion.phases && (*expansion.phases < 1 || *expansion.phases > Expansion::most_phases))
    throw InputError(fmt::format("the phases must be from 1 to {}", Expansion::most_phases));
  if (!has_delays(network)) return answer(network);
  std::vector<Solution> solutions = answer(expand_delays(network, expansion));
  if (!needs_fitting(network)) return solutions;
  const std::vector<Solution> finer =
      answer(expand_delays(network, {2 * expansion.phases.value(), expansion.for_lumping}));
  for (std::size_t t = 0; t < solutions.size(); ++t) {
    solutions[t].statistics.seconds += finer[t].statistics.seconds;
    for (std::size_t i = 0; Result & result : solutions[t].results) {
      const double other = finer[t].results[i++].value;
      result.change = other == result.value ? 0 : other - result.value;
      result.error = undefined;
      result.kind = Result::Kind::estimate;
    }
  }
  return solutions;
}

}  // namespace peps
