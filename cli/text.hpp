// Numbers and cells as the output formats write them.
#pragma once

#include <nlohmann/json.hpp>
#include <peps/peps.hpp>
#include <string>
#include <vector>

namespace peps::cli {

using Json = nlohmann::ordered_json;

enum class Format : std::uint8_t { table, json, csv };

/// An integer while it is exact, then a float, and null beyond a double.
Json json_count(double count);
Json json_parameters(const Parameters& parameters);
std::string json_line(const Json& json);

/// Quoted where CSV needs it, and kept from being read as a formula by a spreadsheet.
std::string csv_text(std::string_view text);
std::string csv_parameter(const Parameter& parameter);
std::string csv_line(const std::vector<std::string>& cells);

/// As `N=8, R=2`.
std::string describe(const Parameters& parameters);

/// As `3 deadlocks`.
std::string counted(double count, std::string_view one, std::string_view many);

struct Rounded {
  std::string value;  ///< With only the digits that the bound supports.
  std::string error;  ///< Rounded up, and covering the digits dropped.
};
Rounded rounded(const Result& result, int most_digits);

}  // namespace peps::cli
