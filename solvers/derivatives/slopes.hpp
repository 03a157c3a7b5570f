// Derivatives of a network's measures, with proved bounds.
//
// On a chain with one closed class, the mean m of f has the derivative p.(f' + Q' w), where p is the distribution and
// Q w + f - m = 0. Other measures of unbounded time are ratios of such means on a chain that restarts, as in
// long_run.hpp.
#pragma once

#include <map>

#include "peps/model/tangent.hpp"
#include "solvers/chain/long_run.hpp"
#include "solvers/derivatives/sloped.hpp"

namespace peps {

/// How a network changes with one parameter.
struct Direction {
  std::vector<TangentTerm> tangent;
  Expressions pool;
  std::vector<Expr> functions;  ///< By measure: the derivative of its function.
};

/// The sets of states on which a measure is solved. A parameter that opens new moves, as it leaves zero, makes them
/// larger than the network's own.
struct Layout {
  StateSet states;
  StateSet stopped;
  StateSet deadlocks;
  std::vector<StateSet> cycles;
  Absorption absorption;

  bool operator==(const Layout&) const = default;
};

/// False for a percentile, and for reaching a goal from some later time on.
bool has_derivative(const Measure& measure);

/// By measure, for those that are used and have a derivative.
std::map<int, Layout> layouts_of(SolveContext& context);

struct Slopes {
  std::map<int, Sloped> by_measure;
  bool can_improve = false;  ///< With more accuracy.
};

/// `accuracy` is about the error of each, relative to the measure and to the rates that change.
Slopes solve_slopes(SolveContext& context, const std::map<int, Layout>& layouts, std::span<Direction* const> directions,
                    double accuracy);

}  // namespace peps
