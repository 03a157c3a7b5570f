// Solutions as tables for people.
#pragma once

#include "study/columns.hpp"

namespace peps::cli {

/// The most digits worth showing.
int table_digits(double tolerance);

std::string result_table(std::span<const Result> results, int digits, std::string_view title = "result");

/// The results of one solution, downwards.
std::string single_table(const Row& row, int digits);

std::string table_header(const Columns& columns, int digits);
std::string table_row(const Columns& columns, const Row& row, int digits);

}  // namespace peps::cli
