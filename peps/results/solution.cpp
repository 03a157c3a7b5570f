#include "peps/results/solution.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace peps {

Result Result::unproved(std::string name, double value, double error) {
  return {std::move(name), value, error, std::isnan(error) ? Kind::estimate : Kind::interval};
}

const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names{"proved", "interval", "estimate"};
  return names;
}

const std::string& name_of(Result::Kind kind) { return kind_names()[static_cast<std::size_t>(kind)]; }

void require_room_for_results(const Network& network, std::size_t times, const Resources& resources, double more) {
  constexpr double per_time = 1200;  // With all that a solver and a row hold for it.
  constexpr double per_result = 300;
  constexpr double per_measure = 120;
  const double bytes = per_time + per_result * static_cast<double>(network.queries.size()) +
                       (per_measure + more) * static_cast<double>(network.measures.size());
  if (times > 1 && bytes * static_cast<double>(times) > resources.memory / 4) {
    resources.require_growing(bytes * static_cast<double>(times),
                              fmt::format("the results at {} times", format_count(static_cast<double>(times))),
                              "ask for fewer at once");
  }
}

void SolveStatistics::used(std::string_view method) {
  if (std::ranges::find(methods, method) == methods.end()) methods.emplace_back(method);
}

const Result& Solution::operator[](std::string_view name) const {
  if (const auto found = std::ranges::find(results, name, &Result::name); found != results.end()) return *found;
  std::vector<std::string> names;
  for (const Result& result : results) names.push_back(result.name);
  throw InputError(fmt::format("there is no result '{}'", name), suggestion(name, names));
}

}  // namespace peps
