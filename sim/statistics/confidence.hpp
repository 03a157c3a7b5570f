// 95% confidence intervals.
#pragma once

#include <cstdint>

#include "peps/results/solution.hpp"

namespace peps {

/// How far the middle of a mean's interval moves, for values whose third central moment over their second is this.
inline double lopsided_shift(double lopsidedness, double count) { return 1.92 * lopsidedness / count; }

/// Of a 95% interval, where the standard error comes from this many values. For a coin it is the longer side of
/// Wilson's interval, which stays honest with few hits or none.
double half_width(double standard_error, std::uint64_t values, double shift);

/// How many times too wide the worst interval is. One that has only ever been zero must be within the precision
/// squared.
double excess_of(std::span<const Result> results, double precision);

}  // namespace peps
