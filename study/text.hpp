// Solutions and findings in words.
#pragma once

#include "peps/results/check.hpp"
#include "study/study.hpp"

namespace peps {

struct Rounded {
  std::string value;  ///< With only the digits that the bound supports.
  std::string error;  ///< Rounded up, and covering the digits dropped.
};
Rounded rounded(const Result& result, int most_digits);

/// The title of a column of errors.
std::string error_title(std::span<const Result> results);

/// The value, and for an estimate its interval.
std::string in_one_cell(const Result& result, int most_digits);

/// The most digits worth showing.
int table_digits(double tolerance = usual_tolerance);

/// Named as in `d(length)/d(mu)`.
Result derivative_of(const Result& result, const std::string& parameter);

/// The results of one solution, downwards.
std::string result_table(std::span<const Result> results, int digits = table_digits(),
                         std::string_view title = "result");

/// One line on what was solved, and how.
std::string summary(const Parameters& parameters, const Solution& solution);

/// What was run, and what the policy planned.
std::string summary(const Forecast& found);

/// `memory` is the limit to show.
std::string report(const Parameters& parameters, const Findings& findings, double memory);

}  // namespace peps
