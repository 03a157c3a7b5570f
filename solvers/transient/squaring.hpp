// Transient results of a small chain over a very long time, by squaring its dense transition matrix.
#pragma once

#include "solvers/transient/transient.hpp"

namespace peps {

/// About how many nanoseconds it takes to cover this many steps; infinite if the matrices do not fit the memory.
double squaring_cost(const Operator& q, const TransientQuestion& question, double steps, const Resources& resources);

/// `tabulate(i, values)` writes the function of the question's item i.
std::vector<Answers> solve_by_squaring(const Operator& q, const Vector& start, const TransientQuestion& question,
                                       bool discrete, const std::function<void(std::size_t, Vector&)>& tabulate,
                                       const Resources& resources);

}  // namespace peps
