#include "sim/workflow/formats/outline.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <map>

#include "input/parameters.hpp"
#include "peps/base/watchdog.hpp"

namespace peps {
namespace {

// Each row is under the nearest one above it that has a lower level.
std::vector<std::optional<std::size_t>> nest(std::span<const double> levels) {
  std::vector<std::optional<std::size_t>> parents;
  for (std::size_t row = 0; row < levels.size(); ++row) {
    std::optional<std::size_t> above = row > 0 ? std::optional(row - 1) : std::nullopt;
    while (above && levels[*above] >= levels[row]) above = parents[*above];
    parents.push_back(above);
  }
  return parents;
}

std::optional<bool> truth_of(const std::string& cell) {
  const std::string word = boost::to_lower_copy(cell);
  if (word == "yes" || word == "true" || word == "1") return true;
  if (word == "no" || word == "false" || word == "0" || word.empty()) return false;
  return std::nullopt;
}

}  // namespace

Outline::Outline(const Spreadsheet& table, Watchdog& watchdog) : table_(table) {
  const std::optional<std::size_t> levels = table.column({"outline level", "outlinelevel", "indent level"});
  const std::optional<std::size_t> numbers = table.column({"outline number", "outlinenumber", "wbs", "wbs code"});
  for (const std::optional<std::size_t> column : {levels, numbers}) {
    if (column) columns_.push_back(*column);
  }
  const Parents parents = levels ? by_levels(*levels) : numbers ? by_numbers(*numbers) : Parents();
  for (const std::optional<std::size_t> parent : parents) {
    if (parent) summaries_.try_emplace(*parent);
  }
  if (!levels && numbers && !table_.rows().empty() && table_.rows()[0].cells[*numbers] == "0") project_row_ = 0;
  if (const std::optional<std::size_t> marks = table.column({"summary"})) read_marks(*marks);
  for (std::size_t row = 0; row < parents.size(); ++row) {
    for (auto above = parents[row]; above && !is_summary(row); above = parents[*above]) {
      watchdog.tick();
      summaries_[*above].push_back(row);
    }
  }
}

Outline::Parents Outline::by_levels(std::size_t column) const {
  std::vector<double> levels;
  for (const auto& [place, cells] : table_.rows()) {
    const std::optional<double> level = table_.number(cells[column], place);
    if (!level) throw InputError(place, fmt::format("the outline level '{}' is not a number", cells[column]));
    levels.push_back(*level);
  }
  return nest(levels);
}

// 1.2.1 is under 1.2, or failing that under 1, which may be written 1.0.
Outline::Parents Outline::by_numbers(std::size_t column) const {
  const auto number_of = [&](const Spreadsheet::Row& row) {
    const std::string_view number = row.cells[column];
    return number.substr(0, number.size() - (number.ends_with(".0") ? 2 : number.ends_with('.') ? 1 : 0));
  };
  std::unordered_map<std::string_view, std::size_t> rows;
  for (std::size_t row = 0; row < table_.rows().size(); ++row) rows.emplace(number_of(table_.rows()[row]), row);
  rows.erase("");
  Parents parents;
  for (const Spreadsheet::Row& row : table_.rows()) {
    std::optional<std::size_t>& parent = parents.emplace_back();
    for (std::string_view number = number_of(row); !parent && number.rfind('.') != std::string_view::npos;) {
      number = number.substr(0, number.rfind('.'));
      if (const auto found = rows.find(number); found != rows.end()) parent = found->second;
    }
  }
  return parents;
}

// A column of that name may also hold titles.
void Outline::read_marks(std::size_t column) {
  const auto is_mark = [&](const Spreadsheet::Row& row) { return truth_of(row.cells[column]).has_value(); };
  if (!std::ranges::all_of(table_.rows(), is_mark)) return;
  columns_.push_back(column);
  for (std::size_t row = 0; row < table_.rows().size(); ++row) {
    if (truth_of(table_.rows()[row].cells[column]).value()) summaries_.try_emplace(row);
  }
}

std::vector<std::size_t> Outline::work_of(std::size_t row) const {
  if (!is_summary(row)) return {row};
  if (!summaries_.at(row).empty()) return summaries_.at(row);
  throw InputError(table_.rows()[row].place, "this summary row has dependencies, but no row is known to be under it",
                   "add a column 'outline level'");
}

// A summary lasts at least as long as its longest part, and at most as long as all of them.
std::optional<std::size_t> Outline::first_sum(const Parents& parents, std::size_t durations) const {
  const auto duration_of = [&](std::size_t row) {
    return number_in(boost::replace_all_copy(table_.rows()[row].cells[durations], ",", ".")).value_or(0);
  };
  struct Parts {
    double longest = 0;
    double total = 0;
  };
  std::map<std::size_t, Parts> parts;
  for (std::size_t row = 0; row < parents.size(); ++row) {
    if (!parents[row]) continue;
    Parts& under = parts[*parents[row]];
    under = {std::max(under.longest, duration_of(row)), under.total + duration_of(row)};
  }
  constexpr double rounding = 1e-9;
  for (const auto& [row, under] : parts) {
    if (under.total > 0 && under.longest <= duration_of(row) && duration_of(row) <= under.total * (1 + rounding))
      return row;
  }
  return std::nullopt;
}

std::optional<std::size_t> Outline::suspect(std::size_t names, std::optional<std::size_t> ids,
                                            std::size_t durations) const {
  if (project_row_ && !is_summary(*project_row_)) {
    Parents parents(table_.rows().size(), project_row_);
    parents[*project_row_].reset();
    return first_sum(parents, durations);
  }
  if (!columns_.empty()) return std::nullopt;
  std::vector<double> indents;
  for (const Spreadsheet::Row& row : table_.rows()) indents.push_back(static_cast<double>(table_.indent(row, names)));
  const std::optional<std::size_t> found = first_sum(nest(indents), durations);
  return found || !ids ? found : first_sum(by_numbers(*ids), durations);
}

}  // namespace peps
