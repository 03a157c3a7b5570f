// Short ways to state what a model should give.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <peps/peps.hpp>
#include <string>

namespace peps::test {

/// Sanitizers make everything some 20 times slower. A test then tries fewer seeds, or says that it is skipped.
constexpr bool is_sanitized = PEPS_SANITIZED;
constexpr unsigned seed_divisor = is_sanitized ? 8 : 1;
constexpr std::string_view too_slow = "it would take minutes under sanitizers";

inline Network gallery(const std::string& name, const Parameters& parameters = {},
                       std::vector<std::string> results = {}) {
  return load(std::string(PEPS_MODELS) + "/" + name, {.results = std::move(results)}).network(parameters);
}

/// The truth, itself good to a few roundings, is within the bound, and the bound within the tolerance or the floor.
inline testing::AssertionResult proves(const Result& result, double truth, double tolerance = 1e-6, double floor = 0) {
  const bool holds = result.value == truth || std::abs(result.value - truth) <= result.error + 1e-14 * std::abs(truth);
  if (holds && result.error <= std::max(floor, 1.0001 * tolerance * std::abs(truth)))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << result.name << " = " << testing::PrintToString(result.value) << " +- "
                                     << result.error << ", true " << testing::PrintToString(truth);
}

/// Whether `action` throws `Kind` with each of these in its message.
template <class Kind, class Action>
testing::AssertionResult throws(const Action& action, std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const Kind& error) {
    for (const std::string_view part : parts) {
      if (std::string_view(error.what()).find(part) == std::string_view::npos) {
        return testing::AssertionFailure() << "'" << part << "' is not in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

inline testing::AssertionResult refused(const std::string& text, std::initializer_list<std::string_view> parts) {
  return throws<InputError>([&] { solve(parse(text).network()); }, parts);
}

inline Solution solved(const std::string& text, const SolveOptions& options = {}) {
  return solve(parse(text).network(), options);
}

}  // namespace peps::test
