#include <fmt/format.h>

#include "commands.hpp"

namespace peps::cli {
namespace {

constexpr std::size_t most_listed = 20;

Json to_json(const std::vector<Findings::LocalStates>& automata) {
  Json::object_t object;
  for (const auto& [automaton, states] : automata) object.emplace_back(automaton, states);
  return object;
}

Json summary(const Parameters& parameters, const Findings& findings) {
  return {{"status", "ok"},
          {"parameters", json_parameters(parameters)},
          {"automata", findings.automata},
          {"events", findings.events},
          {"product_states", json_count(findings.product_states)},
          {"states", json_count(findings.states)},
          {"solved_states", json_count(findings.solved_states)},
          {"closed_classes", json_count(findings.closed_classes)},
          {"transient_states", json_count(findings.transient_states)},
          {"deadlocks", json_count(findings.deadlocks)},
          {"memory_bytes", json_count(findings.solved_states * usual_bytes_per_state)},
          {"least_memory_bytes", json_count(findings.solved_states * least_bytes_per_state)}};
}

Json to_json(const Parameters& parameters, const Findings& findings) {
  Json json = summary(parameters, findings);
  json["nearest_deadlock"] = nullptr;
  if (const auto& deadlock = findings.nearest_deadlock) {
    Json moves = Json::array();
    for (const auto& [event, changes] : deadlock->moves) moves.push_back({{"event", event}, {"changes", changes}});
    json["nearest_deadlock"] = {{"start", deadlock->start}, {"moves", moves}, {"state", deadlock->state}};
  }
  json["lumped"] = Json::array();
  for (const ReplicaGroup& group : findings.groups)
    json["lumped"].push_back({{"automata", group.name}, {"replicas", group.replicas}});
  json["not_lumped"] = findings.obstacles;
  json["dead_events"] = findings.dead_events;
  json["truth_value_rates"] = findings.truth_value_rates;
  json["never_entered"] = to_json(findings.never_entered);
  Json::object_t blockers;
  for (const auto& [event, automata] : findings.blockers) blockers.emplace_back(event, to_json(automata));
  json["blockers"] = std::move(blockers);
  return json;
}

std::string listed(std::vector<std::string> items, std::string_view separator) {
  if (const std::size_t count = items.size(); count > most_listed) {
    items.resize(most_listed);
    items.push_back(fmt::format("and {} more (--json lists all)", count - most_listed));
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

std::string to_text(const Parameters& parameters, const Findings& findings, double memory) {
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

}  // namespace

Status run_check(Job& job) {
  std::ostream& out = job.output.stream();
  const auto write_csv = [&, has_header = false](const Parameters& parameters, const Json& facts) mutable {
    std::vector<std::string> names;
    std::vector<std::string> cells;
    for (const Parameter& parameter : parameters) {
      names.push_back(csv_text(parameter.name));
      cells.push_back(csv_parameter(parameter));
    }
    const Json all = summary({}, {});
    for (const auto& fact : all.items()) {
      if (fact.key() == "parameters") continue;
      const Json value = facts.value(fact.key(), Json());
      names.push_back(fact.key());
      cells.push_back(value.is_number() ? value.dump() : value.is_string() ? value.get<std::string>() : "");
    }
    out << (std::exchange(has_header, true) ? "" : csv_line(names)) << csv_line(cells);
  };
  std::function<void(const Parameters&, const Json&)> write = write_csv;
  if (job.format == Format::json) write = [&](const Parameters&, const Json& facts) { out << json_line(facts); };

  const auto work = [&](const Parameters& parameters, const Network& network) {
    const Findings findings = check(network, {job.options.lumping, job.options.resources});
    for (const std::string& warning : findings.warnings) job.terminal.say(warning);
    job.terminal.clear();
    if (job.format == Format::table) {
      out << to_text(parameters, findings, job.options.resources.memory) << (job.grid.size() > 1 ? "\n" : "");
    } else {
      write(parameters, to_json(parameters, findings));
    }
  };
  return job.for_each_point(work, [&](const Parameters& parameters, std::string_view status, std::string_view message) {
    if (job.format == Format::table) return;
    write(parameters, {{"status", status}, {"parameters", json_parameters(parameters)}, {"message", message}});
  });
}

}  // namespace peps::cli
