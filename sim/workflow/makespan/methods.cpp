#include "sim/workflow/makespan/methods.hpp"

#include <algorithm>

namespace peps {
namespace {

using Analysis = void (*)(const SchedulingProblem&, const ActivityNetwork&, Makespan&);

template <auto method, auto variant>
void with(const SchedulingProblem& problem, const ActivityNetwork& activity_network, Makespan& found) {
  method(problem, activity_network, variant, found);
}

constexpr std::array<std::pair<std::string_view, Analysis>, 7> analyses{{
    {"exact", solve_exactly},
    {"sculli", with<approximate, Correlation::none>},
    {"corlca", with<approximate, Correlation::common_ancestor>},
    {"cordyn", with<approximate, Correlation::all>},
    {"dodin", with<bound, Bound::dodin>},
    {"kleindorfer-upper", with<bound, Bound::kleindorfer_upper>},
    {"kleindorfer-lower", with<bound, Bound::kleindorfer_lower>},
}};

}  // namespace

const std::vector<std::string>& makespan_methods() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all{"monte-carlo"};
    for (const auto& [name, method] : analyses) all.emplace_back(name);
    return all;
  }();
  return names;
}

void analyse(const SchedulingProblem& problem, const ActivityNetwork& activity_network, Makespan& found) {
  for (const auto& [name, method] : analyses) {
    if (name == problem.options.method) method(problem, activity_network, found);
  }
}

void add_approximation(const SchedulingProblem& problem, const ActivityNetwork& activity_network, double mean,
                       double variance, Makespan& found) {
  using Point = std::pair<double, double>;
  const auto across = [&](double key, double Point::*known, double Point::*wanted) {
    const auto after = std::ranges::upper_bound(found.cdf, key, {}, known);
    if (after == found.cdf.begin() || after == found.cdf.end())
      return (after == found.cdf.end() ? found.cdf.back() : *after).*wanted;
    const Point& before = *(after - 1);
    return std::lerp(before.*wanted, (*after).*wanted, (key - before.*known) / ((*after).*known - before.*known));
  };
  const auto add = [&](const char* name, double value) {
    found.solution.results.push_back(Result::unproved(name, value, undefined));
  };
  add("mean", mean);
  add("sd", std::sqrt(variance));
  for (const auto& [name, level] : percentiles) add(name, across(level, &Point::second, &Point::first));
  double hazard = 0;
  for (const ActivityNetwork::Activity& activity : activity_network.activities) hazard += activity.hazard;
  const double success = std::exp(-hazard);
  if (const std::optional<double> deadline = problem.options.deadline)
    add("on_time", success * across(*deadline, &Point::first, &Point::second));
  if (problem.can_fail()) add("success", success);
}

}  // namespace peps
