#include "input/lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/parameters.hpp"

namespace peps {

LineReader::LineReader(std::shared_ptr<const Source> source, char comment)
    : source_(std::move(source)), comment_(comment), at_(source_->text.starts_with("\uFEFF") ? 3 : 0) {}

std::optional<Line> LineReader::next() {
  const std::string_view text = source_->text;
  while (at_ < text.size()) {
    const std::size_t first = at_;
    const std::string_view whole(text.begin() + first, std::find_if(text.begin() + first, text.end(),
                                                                    [](char c) { return c == '\n' || c == '\r'; }));
    at_ += whole.size() + 1;
    const std::string_view line = whole.substr(0, whole.find(comment_));
    if (line.find_first_not_of(" \t") != std::string_view::npos) return Line{{source_, first}, line};
  }
  return std::nullopt;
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

}  // namespace peps
