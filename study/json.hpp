// Rows and findings as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "peps/results/check.hpp"
#include "study/study.hpp"

namespace peps {

using Json = nlohmann::ordered_json;

/// The version of stored rows.
constexpr int row_format = 1;

/// An integer while it is exact, then a double, and nothing beyond that.
Cell count_cell(double count);

Json to_json(const Cell& cell);
Json to_json(const Parameters& parameters);
Json to_json(std::span<const Result> results, bool with_derivatives = false);
void add_sampling(Json& json, const Sampling& sampling);
Json to_json(const Row& row, const Study& study);
/// Only what a table shows of it. Any failure becomes `no_answer`.
Row row_from_json(const Json& json, const Study& study);
Json to_json(const Parameters& parameters, const Findings& findings);

std::string json_line(const Json& json);

}  // namespace peps
