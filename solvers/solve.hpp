// The results of a network, each with a proved bound on its error.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "solvers/options/options.hpp"

namespace peps {

/// The long-run results. Throws `InputError` if the model is at fault, and `LimitError` if there is no answer within
/// the tolerance and the resources.
Solution solve(const Network& network, const SolveOptions& options = {});

/// The results at each of these times, or numbers of slots, from one pass.
std::vector<Solution> solve_at(const Network& network, std::span<const double> times, const SolveOptions& options = {});

struct WarmStart;

/// Solves one network after another. Those that differ only in their rates share their state space, and each starts
/// from the solutions before it. It is for one thread at a time.
class Solver {
 public:
  explicit Solver(SolveOptions options = {});

  Solution solve(const Network& network);
  std::vector<Solution> solve_at(const Network& network, std::span<const double> times);

 private:
  SolveOptions options_;
  std::shared_ptr<WarmStart> warm_start_;
};

}  // namespace peps
