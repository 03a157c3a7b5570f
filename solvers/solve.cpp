#include "solve.hpp"

#include <fmt/format.h>

#include "queries.hpp"

namespace peps {
namespace {

std::vector<Solution> solve_times(const Network& network, std::span<const double> times, const SolveOptions& options,
                                  Recall* recall) {
  std::vector<double> distinct(times.begin(), times.end());
  for (const double time : times) {
    if (!(time >= 0 && time < infinity))
      throw InputError(fmt::format("a time must be finite and not negative, and {} is not", time));
    if (network.discrete && time != std::trunc(time)) {
      throw InputError(fmt::format("a discrete network is solved after whole slots, and {} is not whole", time));
    }
  }
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  const std::vector<Solution> solved = solve_queries(network, distinct, options, recall);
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
  const std::vector<std::string>& names = method_names();
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return static_cast<Method>(found - names.begin());
  const std::string nearest = suggestion(name, names);
  throw InputError(fmt::format("there is no method '{}'", name),
                   nearest.empty() ? fmt::format("the methods are {}", fmt::join(names, ", ")) : nearest);
}

void SolveOptions::validate() const {
  if (!(tolerance >= least_tolerance && tolerance < 1)) {
    throw InputError(fmt::format("the tolerance must be at least {} and below 1, not {}", least_tolerance, tolerance));
  }
}

void Effort::used(std::string_view method) {
  if (std::ranges::find(methods, method) == methods.end()) methods.emplace_back(method);
}

const Result& Solution::operator[](std::string_view name) const {
  if (const auto found = std::ranges::find(results, name, &Result::name); found != results.end()) return *found;
  std::vector<std::string> names;
  for (const Result& result : results) names.push_back(result.name);
  throw InputError(fmt::format("there is no result '{}'", name), suggestion(name, names));
}

Solver::Solver(SolveOptions options) : options_(std::move(options)), recall_(std::make_shared<Recall>()) {}

Solution Solver::solve(const Network& network) {
  Solution solution = std::move(solve_queries(network, std::array{infinity}, options_, recall_.get())[0]);
  for (auto chain = recall_->chains.begin(); chain != recall_->chains.end();) {
    chain = std::exchange(chain->second.is_fresh, false) ? std::next(chain) : recall_->chains.erase(chain);
  }
  return solution;
}

std::vector<Solution> Solver::solve_at(const Network& network, std::span<const double> times) {
  return solve_times(network, times, options_, recall_.get());
}

Solution solve(const Network& network, const SolveOptions& options) {
  return std::move(solve_queries(network, std::array{infinity}, options, nullptr)[0]);
}

std::vector<Solution> solve_at(const Network& network, std::span<const double> times, const SolveOptions& options) {
  return solve_times(network, times, options, nullptr);
}

}  // namespace peps
