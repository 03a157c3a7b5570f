#include "input/spreadsheet.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include "peps/base/watchdog.hpp"

namespace peps {

Spreadsheet::Spreadsheet(const std::shared_ptr<const Source>& source, const Names& key, Watchdog& watchdog) {
  CsvReader reader(source);
  const std::optional<Row> found = reader.find_header([&](const Row& row) {
    header_ = row.cells;
    for (std::string& name : header_) {
      name = boost::trim_copy(boost::to_lower_copy(name.substr(0, name.find_first_of("(["))));
      std::ranges::replace(name, '_', ' ');
    }
    return std::ssize(header_) - std::ranges::count(header_, "") > 1 &&
           std::ranges::find_first_of(header_, key) != header_.end();
  });
  if (!found)
    throw InputError({source}, fmt::format("expected a header with a column called '{}' in the first {} rows", key[0],
                                           CsvReader::most_title_lines));
  separator_ = reader.separator();
  place_ = found->place;
  if (header_.size() > most_columns)
    throw InputError(place_, fmt::format("this has more than {} columns", most_columns));
  while (std::optional<Row> row = reader.next()) {
    watchdog.tick();
    std::vector<std::string>& cells = row->cells;
    while (cells.size() > header_.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() > header_.size())
      throw InputError(row->place, "this row has more values than the header has names",
                       fmt::format("put quotes round a value that holds a '{}'", separator_));
    cells.resize(header_.size());
    rows_.push_back(std::move(*row));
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
