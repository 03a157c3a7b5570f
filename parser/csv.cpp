#include "csv.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>

namespace peps {

std::vector<std::string> csv_cells(std::string_view line, char separator) {
  using Separator = boost::escaped_list_separator<char>;
  const boost::tokenizer<Separator, std::string_view::const_iterator> tokens(line, Separator("", {separator}, "\""));
  std::vector<std::string> cells;
  for (const std::string& token : tokens)
    cells.push_back(boost::trim_copy(boost::replace_all_copy(token, "\u00A0", " ")));
  return cells;
}

std::string csv_text(std::string_view text) {
  std::string cell = fmt::format("{}{}", text.find_first_of("=+-@\t\r") == 0 ? "'" : "", text);
  std::ranges::replace_if(cell, boost::is_any_of("\r\n"), ' ');
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return fmt::format("\"{}\"", boost::replace_all_copy(cell, "\"", "\"\""));
}

std::string csv_line(const std::vector<std::string>& cells) { return fmt::format("{}\n", fmt::join(cells, ",")); }

}  // namespace peps
