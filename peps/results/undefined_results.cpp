#include "peps/results/undefined_results.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace peps {

const Query* warn_of_undefined_results(const Network& network, std::span<Solution> solutions) {
  for (std::size_t i = 0; i < network.queries.size(); ++i) {
    const Query& query = network.queries[i];
    const auto lacks = [i](const Solution& solution) { return std::isnan(solution.results[i].value); };
    const auto first = std::ranges::find_if(solutions, lacks);
    if (first == solutions.end()) continue;
    const auto count = std::ranges::count_if(solutions, lacks);
    if (count == std::ssize(solutions)) return &query;
    const std::string warning =
        diagnostic(query.place, "warning",
                   fmt::format("'{}' has no value at time {}{}", query.name, first->time.value_or(infinity),
                               count > 1 ? fmt::format(" and at {} more", count - 1) : ""),
                   "it may divide by a measure that is zero there");
    for (Solution& solution : solutions) solution.warnings.push_back(warning);
  }
  return nullptr;
}

}  // namespace peps
