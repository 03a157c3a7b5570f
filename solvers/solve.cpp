#include "solvers/solve.hpp"

#include <fmt/format.h>

#include "solvers/queries/queries.hpp"

namespace peps {
namespace {

std::vector<Solution> solve_times(const Network& network, std::span<const double> times, const SolveOptions& options,
                                  WarmStart* warm_start) {
  std::vector<double> distinct(times.begin(), times.end());
  network.require_times(times);
  require_room_for_results(network, times.size(), options.resources);
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  std::vector<Solution> solved = solve_queries(network, distinct, options, warm_start);
  if (std::ranges::equal(distinct, times)) return solved;
  std::vector<Solution> solutions;
  for (const double time : times)
    solutions.push_back(solved[std::ranges::lower_bound(distinct, time) - distinct.begin()]);
  return solutions;
}

}  // namespace

const std::vector<std::string>& method_names() {
  static const std::vector<std::string> names{
      "auto",  "direct",  "power",    "gauss-seidel", "backward-gauss-seidel", "sor", "backward-sor", "bicgstab",
      "gmres", "arnoldi", "anderson", "aggregation"};
  return names;
}

Method method_named(std::string_view name) {
  return static_cast<Method>(index_of_name(name, method_names(), "method"));
}

void SolveOptions::validate() const {
  if (!(tolerance >= least_tolerance && tolerance < 1)) {
    throw InputError(fmt::format("the tolerance must be at least {} and below 1, not {}", least_tolerance, tolerance));
  }
}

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

Solver::Solver(SolveOptions options) : options_(std::move(options)), warm_start_(std::make_shared<WarmStart>()) {}

Solution Solver::solve(const Network& network) {
  Solution solution = std::move(solve_queries(network, std::array{infinity}, options_, warm_start_.get())[0]);
  for (auto chain = warm_start_->chains.begin(); chain != warm_start_->chains.end();) {
    chain = std::exchange(chain->second.is_fresh, false) ? std::next(chain) : warm_start_->chains.erase(chain);
  }
  return solution;
}

std::vector<Solution> Solver::solve_at(const Network& network, std::span<const double> times) {
  return solve_times(network, times, options_, warm_start_.get());
}

Solution solve(const Network& network, const SolveOptions& options) {
  return std::move(solve_queries(network, std::array{infinity}, options, nullptr)[0]);
}

std::vector<Solution> solve_at(const Network& network, std::span<const double> times, const SolveOptions& options) {
  return solve_times(network, times, options, nullptr);
}

}  // namespace peps
