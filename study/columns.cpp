#include "study/columns.hpp"

#include <fmt/format.h>

#include <set>

#include "input/csv.hpp"
#include "study/json.hpp"

namespace peps {

Columns::Columns(const Study& study, const Grid& grid)
    : stamp_{std::to_string(row_format), study.fingerprint(), fmt::to_string(study.question().options.tolerance)},
      has_intervals_(study.question().engine != Engine::solve || study.question().options.phases),
      has_changes_(study.question().options.phases) {
  for (const Parameter& parameter : grid[0]) leading_.push_back(parameter.name);
  if (!study.question().times.empty()) leading_.emplace_back("time");
  std::set<std::string> seen;
  for (std::size_t point = 0; point < grid.size() && (seen.empty() || study.model().reports_marginals()); ++point) {
    study.question().options.resources.report("reading");
    try {
      for (const Query& query : study.model().network(grid[point], study.question().options.resources).queries) {
        if (seen.insert(query.name).second) results_.push_back(query.name);
      }
      if (!study.question().sensitivity || !varied_.empty()) continue;
      for (const auto& [name, value] : study.model().constants(grid[point])) varied_.push_back(name);
    } catch (...) {
      static_cast<void>(current_failure());  // It is reported when its point is solved.
    }
  }
}

std::vector<const Result*> Columns::results_of(const Row& row) const {
  std::map<std::string_view, const Result*> by_name;
  for (const Result& result : row.solution.results) by_name[result.name] = &result;
  std::vector<const Result*> found;
  for (const std::string& name : results_) found.push_back(by_name[name]);
  return found;
}

std::string Columns::csv_header() const {
  std::vector<std::string> names = leading_;
  names.insert(names.end(), {"states", "solved_states"});
  const std::vector<std::string> trailing{"status", "format", "model", "tolerance"};
  std::set<std::string> taken(names.begin(), names.end());
  taken.insert(trailing.begin(), trailing.end());
  for (std::string result : results_) {
    while (taken.contains(result) || taken.contains(result + "_error")) result += "_result";
    taken.insert({result, result + "_error"});
    names.insert(names.end(), {result, result + "_error"});
    if (has_changes_) names.push_back(result + "_change");
    for (const std::string& parameter : varied_) names.push_back(fmt::format("d({})/d({})", result, parameter));
  }
  names.insert(names.end(), trailing.begin(), trailing.end());
  for (std::string& name : names) name = csv_text(name);
  return csv_line(names);
}

std::string Columns::csv_row(const Row& row) const {
  std::vector<std::string> cells = leading_cells(row.parameters, row.time);
  for (const double count : {row.solution.states, row.solution.solved_states})
    cells.push_back(row.status == Status::ok && !std::isnan(count) ? fmt::to_string(count) : "");
  for (const Result* result : results_of(row)) {
    if (result == nullptr) {
      cells.resize(cells.size() + (has_changes_ ? 3 : 2) + varied_.size());
      continue;
    }
    cells.insert(cells.end(),
                 {fmt::to_string(result->value), std::isnan(result->error) ? "" : fmt::to_string(result->error)});
    if (has_changes_) cells.push_back(fmt::to_string(result->change.value_or(0)));
    for (const std::string& name : varied_)
      cells.push_back(result->derivatives.contains(name) ? fmt::to_string(result->derivatives.at(name)) : "");
  }
  cells.emplace_back(name_of(row.status));
  cells.insert(cells.end(), stamp_.begin(), stamp_.end());
  return csv_line(cells);
}

std::vector<std::string> leading_cells(const Parameters& parameters, std::optional<double> time) {
  std::vector<std::string> cells;
  for (const Parameter& parameter : parameters)
    cells.push_back(std::holds_alternative<double>(parameter.value) ? parameter.text() : csv_text(parameter.text()));
  if (time) cells.push_back(fmt::to_string(*time));
  return cells;
}

}  // namespace peps
