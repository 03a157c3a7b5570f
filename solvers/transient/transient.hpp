// What a chain does by given times.
#pragma once

#include "solvers/chain/long_run.hpp"
#include "solvers/proof/poisson_weights.hpp"

namespace peps {

struct TransientQuestion {
  struct Item {
    Integrand integrand;
    Reading reading;
  };

  std::vector<Item> items;
  std::vector<double> times;
  bool wants_distribution = false;
};

/// What a reading at `time` could be, for a function with this range.
Interval range_over(Reading reading, double time, Interval range);

/// For each time, an estimate of each item. An integral counts only the time before the chain stops.
std::vector<Answers> solve_transient(SolveContext& context, const Chain& chain, const TransientQuestion& question,
                                     Accuracy accuracy);

}  // namespace peps
