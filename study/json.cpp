#include "study/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "study/subject.hpp"

namespace peps {
namespace {

Json count(double number) { return to_json(count_cell(number)); }

Json by_automaton(const std::vector<Findings::LocalStates>& automata) {
  Json::object_t object;
  for (const auto& [automaton, states] : automata) object.emplace_back(automaton, states);
  return object;
}

}  // namespace

Cell count_cell(double count) {
  if (!std::isfinite(count)) return {};
  return std::abs(count) <= 0x1p53 && count == std::trunc(count) ? Cell(static_cast<std::int64_t>(count)) : Cell(count);
}

Json to_json(const Cell& cell) {
  return std::visit(
      []<class Held>(const Held& held) {
        if constexpr (std::is_same_v<Held, std::monostate>) {
          return Json();
        } else {
          return Json(held);
        }
      },
      cell);
}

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
    object.emplace_back(result.name, Json{{"value", value}, {"error", result.error}, {"kind", name_of(result.kind)}});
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
    study.subject().describe(row, json);
  } else {
    json["message"] = row.message;
  }
  if (study.subject().numbers_rows()) json.update({{"row", row.number}, {"rows", row.count}});
  json["format"] = row_format;
  json["model"] = study.fingerprint(row.parameters);
  json["tolerance"] = study.question().options.tolerance;
  return json;
}

Row row_from_json(const Json& json, const Study& study) {
  const auto number = [](const Json& value) {
    return value.is_number()   ? value.get<double>()
           : value.is_string() ? std::stod(value.get<std::string>())
                               : undefined;
  };
  Row row{.status = json.at("status") == name_of(Status::ok) ? Status::ok : Status::no_answer};
  for (const auto& item : json.at("parameters").items())
    row.parameters.emplace_back(item.key(), item.value().is_string() ? Parameter::Value(item.value().get<std::string>())
                                                                     : number(item.value()));
  if (!json.at("time").is_null()) row.time = number(json["time"]);
  if (row.status != Status::ok) return row;
  for (const std::string& name : study.labels()) {
    const Json& label = json.at(name);
    Cell& cell = row.labels.emplace_back();
    if (label.is_string()) cell = label.get<std::string>();
    if (label.is_number_integer()) cell = label.get<std::int64_t>();
    if (label.is_number_float()) cell = label.get<double>();
  }
  for (const auto& item : json.at("results").items()) {
    const Json& given = item.value();
    Result& result =
        row.solution.results.emplace_back(Result{item.key(), number(given.at("value")), number(given.at("error"))});
    if (given.contains("change")) result.change = number(given["change"]);
    const Json derivatives = given.value("derivatives", Json::object());
    for (const auto& slope : derivatives.items()) result.derivatives[slope.key()] = number(slope.value());
  }
  return row;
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
            {"never_entered", by_automaton(findings.never_entered)},
            {"warnings", findings.warnings}};
  if (const auto& deadlock = findings.nearest_deadlock) {
    Json moves = Json::array();
    for (const auto& [event, changes] : deadlock->moves) moves.push_back({{"event", event}, {"changes", changes}});
    json["nearest_deadlock"] = {{"start", deadlock->start}, {"moves", moves}, {"state", deadlock->state}};
  }
  for (const ReplicaGroup& group : findings.groups)
    json["lumped"].push_back({{"automata", group.name}, {"replicas", group.replicas}});
  Json::object_t blockers;
  for (const auto& [event, automata] : findings.blockers) blockers.emplace_back(event, by_automaton(automata));
  json["blockers"] = std::move(blockers);
  return json;
}

std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace peps
