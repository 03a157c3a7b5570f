#include "peps/base/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace peps {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

// The line and a caret under byte `at` of it. A long line is cut around the caret.
std::string excerpt(std::string_view line, std::size_t at) {
  constexpr std::size_t reach = 100;
  std::size_t first = at > reach ? at - reach : 0;
  std::size_t last = std::min(line.size(), at + reach);
  while (first < at && continues_character(line[first])) ++first;
  while (last > at && last < line.size() && continues_character(line[last])) --last;
  std::string shown(line.substr(first, last - first));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return fmt::format("\n  {}\n  {}^", shown, std::string(characters(line.substr(first, at - first)), ' '));
}

// Edits that turn a into b, ignoring letter case. A swap of neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  const std::size_t width = b.size() + 1;
  std::vector<std::size_t> table((a.size() + 1) * width);
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& cell = table[i * width + j];
      if (i == 0 || j == 0) {
        cell = i + j;
        continue;
      }
      cell = std::min({table[(i - 1) * width + j] + 1, table[i * width + j - 1] + 1,
                       table[(i - 1) * width + j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        cell = std::min(cell, table[(i - 2) * width + j - 2] + 1);
      }
    }
  }
  return table.back();
}

}  // namespace

std::string diagnostic(const Place& place, std::string_view severity, std::string_view cause, std::string_view fix) {
  std::string message = fmt::format("{}: {}", severity, cause);
  if (place.source) {
    const std::string_view text = place.source->text;
    const std::size_t at = std::min(place.offset, text.size());
    std::size_t line = 1;
    std::size_t start = 0;
    for (std::size_t i = 0; i < at; ++i) {
      if (text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n")) {
        ++line;
        start = i + 1;
      }
    }
    const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    message =
        fmt::format("{}:{}:{}: {}", place.source->name, line, characters(text.substr(start, at - start)) + 1, message);
    if (end > start) message += excerpt(text.substr(start, end - start), at - start);
  }
  if (!fix.empty()) message += fmt::format("\n  {}", fix);
  return message;
}

std::string suggestion(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t longest = 100;  // The table of distances is its square.
  if (name.size() > longest) return {};
  std::size_t best = std::max<std::size_t>(1, name.size() / 3) + 1;
  std::string_view nearest;
  for (const std::string& candidate : candidates) {
    if (std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size()) >= best) continue;
    const std::size_t distance = edit_distance(name, candidate);
    if (distance < best && distance < std::max(name.size(), candidate.size())) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? std::string() : fmt::format("did you mean '{}'?", nearest);
}

std::size_t index_of_name(std::string_view name, std::span<const std::string> names, std::string_view kind,
                          const Place& place) {
  if (const auto found = std::ranges::find(names, name); found != names.end()) return found - names.begin();
  refuse_name(name, names, kind, place);
}

void refuse_name(std::string_view name, std::span<const std::string> names, std::string_view kind, const Place& place) {
  const std::string nearest = suggestion(name, names);
  throw InputError(place, fmt::format("there is no {} '{}'", kind, name),
                   nearest.empty() ? fmt::format("choose from {}", fmt::join(names, ", ")) : nearest);
}

}  // namespace peps
