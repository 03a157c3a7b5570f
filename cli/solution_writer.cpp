#include "solution_writer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace peps::cli {
namespace {

Json json_head(std::string_view status, const Parameters& parameters, std::optional<double> time) {
  return {{"status", status}, {"parameters", json_parameters(parameters)}, {"time", time ? Json(*time) : Json()}};
}

Json to_json(const Parameters& parameters, const Solution& solution) {
  Json json = json_head("ok", parameters, solution.time);
  json["states"] = json_count(solution.states);
  json["solved_states"] = json_count(solution.solved_states);
  Json::object_t results;
  for (const Result& result : solution.results) {
    const Json value = std::isfinite(result.value) ? Json(result.value) : Json(fmt::to_string(result.value));
    results.emplace_back(result.name, Json{{"value", value}, {"error", result.error}});
  }
  json["results"] = std::move(results);
  json["closed_classes"] = json_count(solution.closed_classes);
  const Effort& effort = solution.effort;
  json["method"] = fmt::format("{}", fmt::join(effort.methods, ", "));
  json["sweeps"] = effort.sweeps;
  json["seconds"] = effort.seconds;
  json["compile_seconds"] = effort.compile_seconds;
  json["proof_seconds"] = effort.proof_seconds;
  json["descriptor_bytes"] = json_count(effort.descriptor_bytes);
  return json;
}

}  // namespace

SolutionWriter::SolutionWriter(std::ostream& out, Format format, Columns columns, bool is_single, double tolerance)
    : out_(out),
      format_(format),
      columns_(std::move(columns)),
      is_single_(is_single),
      digits_(std::max(9, 2 - static_cast<int>(std::floor(std::log10(tolerance))))),
      header_(columns_.parameters) {
  if (columns_.has_time) header_.emplace_back("time");
  header_.emplace_back("states");
  if (format == Format::csv) header_.emplace_back("solved_states");
  for (const std::string& name : columns_.results) {
    header_.push_back(name);
    if (format == Format::csv) header_.push_back(name + "_error");
  }
  if (format != Format::csv) return;
  header_.emplace_back("status");
  for (std::string& name : header_) name = csv_text(name);
}

std::vector<std::string> SolutionWriter::leading_cells(const Parameters& parameters, std::optional<double> time) const {
  std::vector<std::string> cells;
  for (const Parameter& parameter : parameters)
    cells.push_back(format_ == Format::csv ? csv_parameter(parameter) : parameter.text());
  if (time) cells.push_back(fmt::to_string(*time));
  return cells;
}

void SolutionWriter::write_row(const std::vector<std::string>& cells) {
  if (!std::exchange(has_header_, true)) write_row(header_);
  if (format_ == Format::csv) {
    out_ << csv_line(cells);
    return;
  }
  const std::size_t first_result = header_.size() - columns_.results.size();
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t usual = i >= first_result ? digits_ + 6 : i + 1 == first_result ? 11 : 7;
    line += fmt::format("{}{:>{}}", i == 0 ? "" : "  ", cells[i], std::max(usual, header_[i].size()));
  }
  out_ << line + '\n';
}

void SolutionWriter::write(const Parameters& parameters, const Solution& solution) {
  if (format_ == Format::json) {
    out_ << json_line(to_json(parameters, solution));
    return;
  }
  if (format_ == Format::table && is_single_) {
    write_single(parameters, solution);
    return;
  }
  const bool is_csv = format_ == Format::csv;
  std::vector<std::string> cells = leading_cells(parameters, solution.time);
  cells.push_back(is_csv ? fmt::to_string(solution.states) : format_count(solution.states));
  if (is_csv) cells.push_back(fmt::to_string(solution.solved_states));
  std::map<std::string_view, const Result*> by_name;
  for (const Result& result : solution.results) by_name[result.name] = &result;
  for (const std::string& name : columns_.results) {
    const Result* const result = by_name[name];
    if (result == nullptr) {
      cells.resize(cells.size() + (is_csv ? 2 : 1));
    } else if (is_csv) {
      cells.insert(cells.end(), {fmt::to_string(result->value), fmt::to_string(result->error)});
    } else {
      cells.push_back(rounded(*result, digits_).value);
    }
  }
  if (is_csv) cells.emplace_back("ok");
  write_row(cells);
}

void SolutionWriter::write_failure(const Parameters& parameters, std::optional<double> time, std::string_view status,
                                   std::string_view message) {
  if (format_ == Format::json) {
    Json json = json_head(status, parameters, time);
    json["message"] = message;
    out_ << json_line(json);
    return;
  }
  std::vector<std::string> cells = leading_cells(parameters, time);
  if (format_ == Format::csv) cells.resize(header_.size() - 1);
  cells.emplace_back(status);
  write_row(cells);
}

void SolutionWriter::write_single(const Parameters& parameters, const Solution& solution) {
  std::string when = solution.time ? fmt::format("At time {}", *solution.time) : "In the long run";
  if (!parameters.empty()) when += fmt::format(", with {}", describe(parameters));
  std::string sizes = counted(solution.states, "state", "states");
  if (solution.solved_states != solution.states)
    sizes += fmt::format(", lumped to {}", format_count(solution.solved_states));
  if (solution.closed_classes > 1) sizes += fmt::format(", {} closed classes", format_count(solution.closed_classes));
  std::vector<std::string> work = solution.effort.methods;
  if (solution.effort.sweeps > 0)
    work.push_back(counted(static_cast<double>(solution.effort.sweeps), "sweep", "sweeps"));
  work.push_back(fmt::format("{:.3f} s", solution.effort.seconds));
  out_ << fmt::format("{}: {} ({})\n\n", when, sizes, fmt::join(work, ", "));

  std::size_t width = std::string_view("result").size();
  for (const Result& result : solution.results) width = std::max(width, result.name.size());
  const auto line = [&](std::string_view name, const Rounded& number) {
    out_ << fmt::format("{:<{}}  {:<{}}  {}\n", name, width, number.value, digits_ + 6, number.error);
  };
  line("result", {"value", "proved error"});
  for (const Result& result : solution.results) line(result.name, rounded(result, digits_));
}

void DistributionWriter::write(const Parameters& parameters, const Solution& solution, const Resources& resources) {
  std::vector<std::string> names;
  std::vector<std::string> cells;
  for (const Parameter& parameter : parameters) {
    names.push_back(csv_text(parameter.name));
    cells.push_back(csv_parameter(parameter));
  }
  if (solution.time) {
    names.emplace_back("time");
    cells.push_back(fmt::to_string(*solution.time));
  }
  const std::size_t first = cells.size();
  const Distribution& distribution = solution.distribution.value();
  for (const Automaton& automaton : distribution.automata()) names.push_back(csv_text(automaton.name));
  names.emplace_back("probability");
  if (header_.empty()) out_ << (header_ = csv_line(names));
  if (header_ != csv_line(names)) throw InputError("--save needs the same automata at every point of a sweep");

  const std::span<const double> probabilities = distribution.probabilities();
  cells.resize(names.size());
  State before(distribution.automata().size(), -1);
  for (std::size_t i = 0; i < probabilities.size() && out_; ++i) {
    if (i % 4096 == 0) resources.report("saving", static_cast<double>(i) / static_cast<double>(probabilities.size()));
    State state = distribution.state(i);
    for (std::size_t a = 0; a < state.size(); ++a) {
      if (state[a] != before[a]) cells[first + a] = csv_text(distribution.automata()[a].state_name(state[a]));
    }
    before = std::move(state);
    cells.back() = fmt::to_string(probabilities[i]);
    out_ << csv_line(cells);
  }
}

}  // namespace peps::cli
