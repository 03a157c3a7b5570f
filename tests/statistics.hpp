// Tests of random output against known laws.
#pragma once

#include <gtest/gtest.h>

#include <peps/peps.hpp>
#include <span>

namespace peps::test {

/// The chance of a fit this bad by Pearson's test, with rare cells pooled. It is zero if an impossible cell was seen.
double fit(std::span<const double> counts, std::span<const double> probabilities);

/// The truth is within `widths` of the result's interval, which is no wider than `share` of it.
testing::AssertionResult estimates(const Result& result, double truth, double share = 0.05, double widths = 2);

}  // namespace peps::test
