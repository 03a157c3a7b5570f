#include "study/forecasts.hpp"

#include <fmt/core.h>

namespace peps {

ForecastRow forecast_row(const Source& scenario, const Parameters& parameters, const SampleOptions& options) {
  try {
    return {parameters, Status::ok, {}, forecast(scenario, parameters, options)};
  } catch (...) {
    auto [status, message] = current_failure();
    return {parameters, status, std::move(message)};
  }
}

Json to_json(const ForecastRow& row) {
  Json json{{"status", name_of(row.status)}, {"parameters", to_json(row.parameters)}};
  if (row.status != Status::ok) {
    json["message"] = row.message;
    return json;
  }
  const Solution& solution = row.forecast.solution;
  json["policy"] = row.forecast.policy;
  json["results"] = to_json(solution.results);
  json["plan"] = row.forecast.plan;
  json["seconds"] = solution.statistics.seconds;
  json["warnings"] = solution.warnings;
  add_sampling(json, solution.sampling.value());
  return json;
}

std::string summary(const Forecast& found) {
  const std::uint64_t runs = found.solution.sampling.value().samples;
  std::string text = fmt::format("The {} policy ({}, {:.3f} s)", found.policy,
                                 runs == 1 ? "nothing is random" : format_count(static_cast<double>(runs)) + " runs",
                                 found.solution.statistics.seconds);
  for (const std::string& line : found.plan) text += '\n' + line;
  return text;
}

}  // namespace peps
