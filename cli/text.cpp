#include "text.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

namespace peps::cli {
namespace {

std::string rounded_up(double bound) {
  if (bound == 0) return "0";
  const long double unit = std::pow(10.0L, std::floor(std::log10(static_cast<long double>(bound))));
  return fmt::format("{:.0e}", std::ceil(bound / unit) * unit);
}

}  // namespace

Json json_count(double count) {
  if (!std::isfinite(count)) return nullptr;
  return std::abs(count) <= 0x1p53 && count == std::trunc(count) ? Json(static_cast<std::int64_t>(count)) : Json(count);
}

Json json_parameters(const Parameters& parameters) {
  Json object = Json::object();
  for (const Parameter& parameter : parameters) {
    const double* const number = std::get_if<double>(&parameter.value);
    object[parameter.name] = number != nullptr ? json_count(*number) : Json(parameter.text());
  }
  return object;
}

std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

std::string csv_text(std::string_view text) {
  std::string cell = fmt::format("{}{}", text.find_first_of("=+-@\t\r") == 0 ? "'" : "", text);
  if (cell.find_first_of(",;\"\r\n") == std::string::npos) return cell;
  return fmt::format("\"{}\"", boost::replace_all_copy(cell, "\"", "\"\""));
}

std::string csv_parameter(const Parameter& parameter) {
  return std::holds_alternative<double>(parameter.value) ? parameter.text() : csv_text(parameter.text());
}

std::string csv_line(const std::vector<std::string>& cells) { return fmt::format("{}\n", fmt::join(cells, ",")); }

std::string describe(const Parameters& parameters) {
  std::vector<std::string> parts;
  for (const Parameter& parameter : parameters) parts.push_back(fmt::format("{}={}", parameter.name, parameter.text()));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string counted(double count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", format_count(count), count == 1 ? one : many);
}

// The last digit printed is within one unit of the truth.
Rounded rounded(const Result& result, int most_digits) {
  if (!std::isfinite(result.value) || (result.value == 0 && result.error == 0))
    return {fmt::to_string(result.value), "0"};
  const double supported = std::floor(std::log10(std::abs(result.value))) - std::ceil(std::log10(2 * result.error)) + 1;
  if (!(supported >= 1)) return {"~0", rounded_up(std::abs(result.value) + result.error)};
  const auto digits = static_cast<int>(std::min<double>(supported, most_digits));
  std::string text =
      result.error == 0 ? fmt::format("{:.{}g}", result.value, digits) : fmt::format("{:#.{}g}", result.value, digits);
  if (text.ends_with('.')) text.pop_back();
  return {text, rounded_up(result.error + std::abs(std::strtod(text.c_str(), nullptr) - result.value))};
}

}  // namespace peps::cli
