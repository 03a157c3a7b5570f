#include "csv.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>
#include <regex>

#include "parameters.hpp"

namespace peps {

std::vector<Line> lines_of(const std::shared_ptr<const Source>& source, char comment) {
  const std::string_view text = source->text;
  std::vector<Line> lines;
  for (std::size_t at = text.starts_with("\uFEFF") ? 3 : 0, end = 0; at < text.size(); at = end + 1) {
    end = std::find_if(text.begin() + at, text.end(), [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    const std::string_view line = text.substr(at, text.substr(at, end - at).find(comment)).substr(0, end - at);
    if (line.find_first_not_of(" \t") != std::string_view::npos) lines.push_back({{source, at}, line});
  }
  return lines;
}

std::vector<double> numbers_on(const Line& line) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  std::vector<double> numbers;
  for (const auto* at = line.text.begin(); (at = std::find_if_not(at, line.text.end(), is_space)) != line.text.end();) {
    const std::string_view word(at, std::find_if(at, line.text.end(), is_space));
    const std::optional<double> number = number_in(word);
    if (!number)
      throw InputError({line.place.source, line.place.offset + (at - line.text.begin())},
                       fmt::format("'{:.40}' is not a number", word));
    numbers.push_back(*number);
    at = word.end();
  }
  return numbers;
}

std::vector<Line> csv_lines(const std::shared_ptr<const Source>& source) {
  const std::string_view text = source->text;
  std::vector<Line> lines;
  for (std::size_t at = text.starts_with("\uFEFF") ? 3 : 0, end = 0; at < text.size(); at = end + 1) {
    bool is_quoted = false;
    for (end = at; end < text.size() && (is_quoted || (text[end] != '\n' && text[end] != '\r')); ++end)
      is_quoted ^= text[end] == '"' && text[at] != '#';
    if (is_quoted) throw InputError({source, at}, "a quotation in this row does not end");
    const std::string_view line = text.substr(at, end - at);
    if (line.find_first_not_of(" \t,;\"") != std::string_view::npos && !line.starts_with('#'))
      lines.push_back({{source, at}, line});
  }
  return lines;
}

std::optional<double> csv_number(std::string cell, char separator, const Place& place) {
  constexpr std::size_t longest_number = 40;
  static const std::regex grouped(R"([-+]?[1-9]\d{0,2}(([.,' ])\d{3})+([.,]\d+)?)");
  static const std::regex with_comma(R"([-+]?\d*,\d+([eE][-+]?\d+)?)");
  if (cell.size() > longest_number) return std::nullopt;
  // Beside commas, a point is a decimal point. Otherwise 1.500 and 1,500 each have two readings.
  if (const std::optional<double> number = number_in(cell); number && separator != ';') return number;
  if (std::regex_match(cell, grouped)) {
    throw InputError(place, fmt::format("'{}' could have a decimal mark or a thousands separator", cell),
                     "write numbers with no thousands separator, and with other than three decimals");
  }
  if (std::regex_match(cell, with_comma)) std::ranges::replace(cell, ',', '.');
  return number_in(cell.starts_with('+') ? cell.substr(1) : cell);
}

bool is_remark(std::string_view heading) {
  constexpr std::array names{"note",    "notes",       "comment", "comments", "remark",
                             "remarks", "description", "owner",   "assignee"};
  return std::ranges::any_of(names, [&](const char* name) { return boost::iequals(heading, name); });
}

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
  if (cell.find_first_of(",;\"#") == std::string::npos) return cell;
  return fmt::format("\"{}\"", boost::replace_all_copy(cell, "\"", "\"\""));
}

std::string csv_line(const std::vector<std::string>& cells) { return fmt::format("{}\n", fmt::join(cells, ",")); }

}  // namespace peps
