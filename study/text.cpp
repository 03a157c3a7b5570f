#include "study/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace peps {
namespace {

constexpr std::size_t most_listed = 20;

std::string rounded_up(double bound) {
  if (bound == 0) return "0";
  const long double unit = std::pow(10.0L, std::floor(std::log10(static_cast<long double>(bound))));
  return fmt::format("{:.0e}", std::ceil(bound / unit) * unit);
}

// Trailing zeros are kept.
std::string with_digits(double value, int digits) {
  std::string scientific = fmt::format("{:.{}e}", value, digits - 1);
  const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
  return exponent < -4 || exponent >= digits ? scientific : fmt::format("{:.{}f}", value, digits - 1 - exponent);
}

// The interval to two digits, and the value to the same place, but neither short of its units.
Rounded rounded_estimate(const Result& result, int most_digits) {
  if (!(result.error > 0))
    return {fmt::format("{:.{}g}", result.value, result.error == 0 ? most_digits : 6),
            result.error == 0 ? "0" : "none"};
  const auto to_place = [&](double number) -> std::string {
    if (number == 0) return "0";
    const double exponent = std::floor(std::log10(std::abs(number)));
    const double units = exponent < 9 ? std::log10(std::abs(number) + 0.5) + 1 : 1;
    const double digits = std::max({exponent - std::floor(std::log10(result.error)) + 2, units, 1.0});
    return with_digits(number, static_cast<int>(std::min<double>(digits, most_digits)));
  };
  return {to_place(result.value), to_place(result.error)};
}

std::string describe(const Parameters& parameters) {
  std::vector<std::string> parts;
  for (const Parameter& parameter : parameters)
    parts.push_back(fmt::format("{}={}", parameter.name, parameter.brief()));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string counted(double count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", format_count(count), count == 1 ? one : many);
}

std::string listed(std::vector<std::string> items, std::string_view separator) {
  if (const std::size_t count = items.size(); count > most_listed) {
    items.resize(most_listed);
    items.push_back(fmt::format("and {} more", count - most_listed));
  }
  return fmt::format("{}", fmt::join(items, separator));
}

std::vector<std::string> described(const std::vector<Findings::LocalStates>& automata, std::string_view link) {
  std::vector<std::string> lines;
  lines.reserve(automata.size());
  for (const auto& [automaton, states] : automata)
    lines.push_back(fmt::format("{}{}{}", automaton, link, listed(states, ", ")));
  return lines;
}

}  // namespace

// The last digit printed is within one unit of the truth.
Rounded rounded(const Result& result, int most_digits) {
  if (std::isnan(result.value)) return {"undefined", "none"};
  if (result.change) return {fmt::format("{:.6g}", result.value), fmt::format("{:+.2g}", *result.change)};
  if (!std::isfinite(result.value) || (result.value == 0 && result.error == 0))
    return {fmt::to_string(result.value), "0"};
  if (result.kind != Result::Kind::proved) return rounded_estimate(result, most_digits);
  const double supported = std::floor(std::log10(std::abs(result.value))) - std::ceil(std::log10(2 * result.error)) + 1;
  if (!(supported >= 1)) return {"~0", rounded_up(std::abs(result.value) + result.error)};
  const auto digits = static_cast<int>(std::min<double>(supported, most_digits));
  std::string text =
      result.error == 0 ? fmt::format("{:.{}g}", result.value, digits) : with_digits(result.value, digits);
  return {text, rounded_up(result.error + std::abs(std::strtod(text.c_str(), nullptr) - result.value))};
}

std::string error_title(std::span<const Result> results) {
  if (!results.empty() && results[0].change) return "no bound; change with twice the phases";
  const auto all_are = [&](Result::Kind kind) {
    return std::ranges::count(results, kind, &Result::kind) == std::ssize(results);
  };
  return all_are(Result::Kind::proved)     ? "proved error"
         : all_are(Result::Kind::estimate) ? "no bound: an estimate"
                                           : "95% interval, +/-";
}

std::string in_one_cell(const Result& result, int most_digits) {
  const Rounded number = rounded(result, most_digits);
  if (result.change) return fmt::format("{} ({})", number.value, number.error);
  return result.kind == Result::Kind::proved || !(result.error > 0) ? number.value
                                                                    : number.value + " +/- " + number.error;
}

int table_digits(double tolerance) { return std::max(9, 2 - static_cast<int>(std::floor(std::log10(tolerance)))); }

Result derivative_of(const Result& result, const std::string& parameter) {
  return {fmt::format("d({})/d({})", result.name, parameter), result.derivatives.at(parameter),
          result.derivative_errors.at(parameter)};
}

std::string result_table(std::span<const Result> results, int digits, std::string_view title) {
  std::string text;
  std::size_t width = title.size();
  for (const Result& result : results) width = std::max(width, result.name.size());
  const auto line = [&](std::string_view name, const Rounded& number) {
    text += fmt::format("{:<{}}  {:<{}}  {}\n", name, width, number.value, digits + 6, number.error);
  };
  line(title, {"value", error_title(results)});
  for (const Result& result : results) line(result.name, rounded(result, digits));
  return text;
}

std::string summary(const Parameters& parameters, const Solution& solution) {
  std::string when = solution.time          ? fmt::format("At time {}", *solution.time)
                     : solution.is_long_run ? "In the long run"
                                            : "At the times stated";
  if (!parameters.empty()) when += fmt::format(", with {}", describe(parameters));
  std::vector<std::string> sizes;
  if (!std::isnan(solution.states)) sizes.push_back(counted(solution.states, "state", "states"));
  if (solution.solved_states < solution.states)
    sizes.push_back(fmt::format("lumped to {}", format_count(solution.solved_states)));
  if (solution.closed_classes > 1)
    sizes.push_back(fmt::format("{} closed classes", format_count(solution.closed_classes)));
  std::vector<std::string> work = solution.statistics.methods;
  if (const std::optional<Sampling>& sampling = solution.sampling) {
    sizes.push_back(fmt::format("{} samples", format_count(static_cast<double>(sampling->samples))));
    if (const auto& steps = sampling->coupling)
      work.push_back(fmt::format("coupled in {} steps on average and {} at most", format_count(steps->mean),
                                 format_count(steps->longest)));
    if (sampling->horizon) work.push_back(fmt::format("each to time {:.6g}", *sampling->horizon));
    if (sampling->events) work.push_back(counted(*sampling->events, "event", "events"));
  }
  if (solution.statistics.sweeps > 0)
    work.push_back(counted(static_cast<double>(solution.statistics.sweeps), "sweep", "sweeps"));
  work.push_back(fmt::format("{:.3f} s", solution.statistics.seconds));
  return fmt::format("{}: {} ({})", when, fmt::join(sizes, ", "), fmt::join(work, ", "));
}

std::string summary(const Forecast& found) {
  const std::uint64_t runs = found.solution.sampling.value().samples;
  std::string text = fmt::format("The {} policy ({}, {:.3f} s)", found.policy,
                                 runs == 1 ? "nothing is random" : format_count(static_cast<double>(runs)) + " runs",
                                 found.solution.statistics.seconds);
  for (const std::string& line : found.plan) text += '\n' + line;
  return text;
}

std::string report(const Parameters& parameters, const Findings& findings, double memory) {
  std::string text = parameters.empty() ? "" : fmt::format("With {}:\n", describe(parameters));
  const auto section = [&](std::string_view title, const std::vector<std::string>& lines) {
    if (!lines.empty()) text += fmt::format("\n{}:\n  {}\n", title, listed(lines, "\n  "));
  };
  text += fmt::format("{}, {}\n", counted(static_cast<double>(findings.automata), "automaton", "automata"),
                      counted(static_cast<double>(findings.events), "event", "events"));
  text +=
      fmt::format("{} of {} in the product space\n", counted(findings.states, "reachable state", "reachable states"),
                  format_count(findings.product_states));
  text += fmt::format("{}, {}, {}\n", counted(findings.closed_classes, "closed class", "closed classes"),
                      counted(findings.transient_states, "transient state", "transient states"),
                      counted(findings.deadlocks, "deadlock", "deadlocks"));
  text += fmt::format("Memory to solve: {}, and at least {}; the limit is {}\n",
                      format_bytes(findings.solved_states * usual_bytes_per_state),
                      format_bytes(findings.solved_states * least_bytes_per_state), format_bytes(memory));
  std::vector<std::string> groups;
  for (const ReplicaGroup& group : findings.groups)
    groups.push_back(fmt::format("{}: {} replicas", group.name, format_count(group.replicas)));
  section(fmt::format("Lumped to {}", counted(findings.solved_states, "state", "states")), groups);
  section("Not lumped", findings.obstacles);
  if (const auto& deadlock = findings.nearest_deadlock) {
    std::vector<std::string> lines{fmt::format("start: {}", deadlock->start)};
    for (const auto& [event, changes] : deadlock->moves) lines.push_back(fmt::format("{}: {}", event, changes));
    section(fmt::format("A shortest path to a deadlock, {}", deadlock->state), lines);
  }
  section("Events that never fire", findings.dead_events);
  section("Events whose rate is a truth value, so 0 or 1", findings.truth_value_rates);
  section("States that are never entered", described(findings.never_entered, ": "));
  std::vector<std::string> lines;
  for (const auto& [event, automata] : findings.blockers)
    lines.push_back(fmt::format("{}: {}", event, listed(described(automata, " in "), "; ")));
  section("States that block a synchronised event", lines);
  return text;
}

}  // namespace peps
