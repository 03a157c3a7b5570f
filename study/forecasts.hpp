// A scenario at one point of a sweep, as JSON and text.
#pragma once

#include "sim/online/scenario.hpp"
#include "study/json.hpp"

namespace peps {

struct ForecastRow {
  Parameters parameters;
  Status status = Status::ok;
  std::string message = {};  ///< Unless it is ok.
  Forecast forecast = {};
};

/// A failure is reported in it.
ForecastRow forecast_row(const Source& scenario, const Parameters& parameters, const SampleOptions& options);

Json to_json(const ForecastRow& row);

/// What was run, and what the policy planned.
std::string summary(const Forecast& found);

}  // namespace peps
