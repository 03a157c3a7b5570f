#include "study/json.hpp"

#include <fmt/format.h>

namespace peps {
namespace {

// An integer while it is exact, then a float, and null beyond a double.
Json count(double number) {
  if (!std::isfinite(number)) return nullptr;
  return std::abs(number) <= 0x1p53 && number == std::trunc(number) ? Json(static_cast<std::int64_t>(number))
                                                                    : Json(number);
}

Json to_json(const std::vector<Findings::LocalStates>& automata) {
  Json::object_t object;
  for (const auto& [automaton, states] : automata) object.emplace_back(automaton, states);
  return object;
}

void add_solution(Json& json, const Solution& solution, bool with_derivatives) {
  json["states"] = count(solution.states);
  json["solved_states"] = count(solution.solved_states);
  json["results"] = peps::to_json(solution.results, with_derivatives);
  json["closed_classes"] = count(solution.closed_classes);
  const SolveStatistics& statistics = solution.statistics;
  json["method"] = fmt::format("{}", fmt::join(statistics.methods, ", "));
  json["seconds"] = statistics.seconds;
  json["warnings"] = solution.warnings;
  if (solution.sampling) {
    add_sampling(json, *solution.sampling);
    return;
  }
  json["sweeps"] = statistics.sweeps;
  json["compile_seconds"] = statistics.compile_seconds;
  json["proof_seconds"] = statistics.proof_seconds;
  json["descriptor_bytes"] = count(statistics.descriptor_bytes);
}

}  // namespace

void add_sampling(Json& json, const Sampling& sampling) {
  json["samples"] = sampling.samples;
  json["seed"] = sampling.seed;
  if (sampling.coupling)
    json["coupling_steps"] = {{"mean", sampling.coupling->mean}, {"longest", count(sampling.coupling->longest)}};
  if (sampling.events) json["events"] = count(*sampling.events);
  if (sampling.horizon) json["horizon"] = *sampling.horizon;
}

Json to_json(std::span<const Result> results, bool with_derivatives) {
  Json::object_t object;
  for (const Result& result : results) {
    const Json value = std::isfinite(result.value) ? Json(result.value) : Json(fmt::to_string(result.value));
    object.emplace_back(result.name, Json{{"value", value}, {"error", result.error}});
    if (result.change) object.back().second["change"] = *result.change;
    if (!with_derivatives) continue;
    object.back().second["derivatives"] = result.derivatives;
    object.back().second["derivative_errors"] = result.derivative_errors;
  }
  return object;
}

Json to_json(const Parameters& parameters) {
  Json object = Json::object();
  for (const Parameter& parameter : parameters) {
    const double* const number = std::get_if<double>(&parameter.value);
    object[parameter.name] = number != nullptr ? count(*number) : Json(parameter.text());
  }
  return object;
}

Json to_json(const Row& row, const Study& study) {
  Json json{{"status", name_of(row.status)},
            {"parameters", to_json(row.parameters)},
            {"time", row.time ? Json(*row.time) : Json()}};
  if (row.status == Status::ok) {
    add_solution(json, row.solution, study.question().sensitivity);
  } else {
    json["message"] = row.message;
  }
  json["format"] = row_format;
  json["model"] = study.fingerprint();
  json["tolerance"] = study.question().options.tolerance;
  return json;
}

Json to_json(const Parameters& parameters, const Findings& findings) {
  Json json{{"status", name_of(Status::ok)},
            {"parameters", to_json(parameters)},
            {"automata", findings.automata},
            {"events", findings.events},
            {"product_states", count(findings.product_states)},
            {"states", count(findings.states)},
            {"solved_states", count(findings.solved_states)},
            {"closed_classes", count(findings.closed_classes)},
            {"transient_states", count(findings.transient_states)},
            {"deadlocks", count(findings.deadlocks)},
            {"memory_bytes", count(findings.solved_states * usual_bytes_per_state)},
            {"least_memory_bytes", count(findings.solved_states * least_bytes_per_state)},
            {"nearest_deadlock", nullptr},
            {"lumped", Json::array()},
            {"not_lumped", findings.obstacles},
            {"dead_events", findings.dead_events},
            {"truth_value_rates", findings.truth_value_rates},
            {"never_entered", to_json(findings.never_entered)},
            {"warnings", findings.warnings}};
  if (const auto& deadlock = findings.nearest_deadlock) {
    Json moves = Json::array();
    for (const auto& [event, changes] : deadlock->moves) moves.push_back({{"event", event}, {"changes", changes}});
    json["nearest_deadlock"] = {{"start", deadlock->start}, {"moves", moves}, {"state", deadlock->state}};
  }
  for (const ReplicaGroup& group : findings.groups)
    json["lumped"].push_back({{"automata", group.name}, {"replicas", group.replicas}});
  Json::object_t blockers;
  for (const auto& [event, automata] : findings.blockers) blockers.emplace_back(event, to_json(automata));
  json["blockers"] = std::move(blockers);
  return json;
}

std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace peps
