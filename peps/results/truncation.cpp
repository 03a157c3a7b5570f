#include "peps/results/truncation.hpp"

#include <fmt/format.h>

namespace peps {

void check_truncation(const Network& network, Solution& solution, double tolerance) {
  for (std::size_t i = 0; i < network.queries.size(); ++i) {
    const Query& query = network.queries[i];
    if (query.open_range.empty()) continue;
    Result& result = solution.results[i];
    const bool is_proved = result.kind == Result::Kind::proved;
    result.value = result.value > 1e-15 || is_proved ? std::max(result.value, 0.0) : 0;
    if (!(result.value - (is_proved ? 0 : result.error) > tolerance)) continue;
    throw LimitError(
        query.place,
        fmt::format("the open range {} is too short: its last state has probability {:.2g}{}, and the tolerance is {}",
                    query.open_range, result.value, solution.time ? fmt::format(" at time {}", *solution.time) : "",
                    tolerance),
        "widen it; if no width is enough, the system is overloaded");
  }
}

}  // namespace peps
