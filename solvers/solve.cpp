#include "solvers/solve.hpp"

#include <algorithm>
#include <utility>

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
