#include "solution_writer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "study/text.hpp"

namespace peps::cli {
namespace {

Result derivative_of(const Result& result, const std::string& parameter) {
  return {fmt::format("d({})/d({})", result.name, parameter), result.derivatives.at(parameter),
          result.derivative_errors.at(parameter)};
}

std::vector<std::string> titles(const Columns& columns) {
  std::vector<std::string> names = columns.leading();
  names.emplace_back("states");
  for (const std::string& result : columns.results()) {
    names.push_back(result);
    for (const std::string& parameter : columns.varied())
      names.push_back(fmt::format("d({})/d({})", result, parameter));
  }
  return names;
}

std::string aligned(const Columns& columns, const std::vector<std::string>& cells, int digits) {
  const std::vector<std::string> names = titles(columns);
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t usual = i > columns.leading().size()    ? digits + (columns.has_intervals() ? 12 : 6)
                              : i == columns.leading().size() ? 11
                                                              : 7;
    line += fmt::format("{}{:>{}}", i == 0 ? "" : "  ", cells[i], std::max(usual, names[i].size()));
  }
  return line + '\n';
}

}  // namespace

int table_digits(double tolerance) { return std::max(9, 2 - static_cast<int>(std::floor(std::log10(tolerance)))); }

std::string table_header(const Columns& columns, int digits) { return aligned(columns, titles(columns), digits); }

std::string table_row(const Columns& columns, const Row& row, int digits) {
  std::vector<std::string> cells;
  for (const Parameter& parameter : row.parameters) cells.push_back(parameter.brief());
  if (row.time) cells.push_back(fmt::to_string(*row.time));
  cells.push_back(row.status != Status::ok          ? std::string(name_of(row.status))
                  : std::isnan(row.solution.states) ? ""
                                                    : format_count(row.solution.states));
  for (const Result* result : row.status == Status::ok ? columns.results_of(row) : std::vector<const Result*>()) {
    cells.push_back(result != nullptr ? in_one_cell(*result, digits) : "");
    for (const std::string& name : columns.varied()) {
      cells.push_back(result != nullptr && result->derivatives.contains(name)
                          ? in_one_cell(derivative_of(*result, name), digits)
                          : "");
    }
  }
  return aligned(columns, cells, digits);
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

std::string single_table(const Row& row, int digits) {
  const std::string text = summary(row.parameters, row.solution) + "\n\n" + result_table(row.solution.results, digits);
  std::vector<Result> derivatives;
  for (const Result& result : row.solution.results) {
    for (const auto& [name, slope] : result.derivatives) derivatives.push_back(derivative_of(result, name));
  }
  return derivatives.empty() ? text : text + "\n" + result_table(derivatives, digits, "derivative");
}

}  // namespace peps::cli
