#include "spreadsheet.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string.hpp>

namespace peps {

Spreadsheet::Spreadsheet(const std::shared_ptr<const Source>& source, const Names& key) {
  const std::vector<Line> lines = csv_lines(source);
  auto line = lines.begin();
  const auto is_header = [&](char separator) {
    separator_ = separator;
    header_ = csv_cells(line->text, separator);
    for (std::string& name : header_) {
      name = boost::trim_copy(boost::to_lower_copy(name.substr(0, name.find_first_of("(["))));
      std::ranges::replace(name, '_', ' ');
    }
    return std::ssize(header_) - std::ranges::count(header_, "") > 1 &&
           std::ranges::find_first_of(header_, key) != header_.end();
  };
  while (line != lines.end() && line - lines.begin() < most_title_lines &&
         std::ranges::none_of(csv_separators, is_header))
    ++line;
  if (line == lines.end() || line - lines.begin() == most_title_lines)
    throw InputError({source},
                     fmt::format("expected a header with a column called '{}'{}", key[0],
                                 line == lines.end() ? "" : fmt::format(" in the first {} rows", most_title_lines)));
  place_ = line->place;
  if (header_.size() > most_columns)
    throw InputError(place_, fmt::format("this has more than {} columns", most_columns));
  while (++line != lines.end()) {
    std::vector<std::string> cells = csv_cells(line->text, separator_);
    while (cells.size() > header_.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() > header_.size())
      throw InputError(line->place, "this row has more values than the header has names",
                       fmt::format("put quotes round a value that holds a '{}'", separator_));
    cells.resize(header_.size());
    rows_.push_back({line->place, std::move(cells)});
  }
}

Place Spreadsheet::place_of(std::string_view text, const Place& row) {
  std::string_view line = std::string_view(row.source->text).substr(row.offset);
  line = line.substr(0, line.find_first_of("\r\n"));
  const auto found = boost::ifind_first(line, text);
  return {row.source, row.offset + (found ? found.begin() - line.begin() : 0)};
}

std::optional<std::size_t> Spreadsheet::column(const Names& names) const {
  for (const std::string& name : names) {
    if (std::ranges::count(header_, name) > 1)
      throw InputError(place_, fmt::format("two columns are called '{}'", name));
    if (const auto found = std::ranges::find(header_, name); found != header_.end()) return found - header_.begin();
  }
  return std::nullopt;
}

}  // namespace peps
