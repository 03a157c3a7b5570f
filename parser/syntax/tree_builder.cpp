#include "parser/syntax/tree_builder.hpp"

namespace peps::text {
namespace {

// The length of the letter that `text` starts with, or 0. Beyond ASCII, letters are the UTF-8 ranges of alphabets and
// ideographs, which leaves out look-alikes of operators, quotes and spaces.
std::size_t letter_length(std::string_view text) {
  if (text.empty() || text.starts_with("×") || text.starts_with("÷")) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead == '_' || ((lead | 0x20U) >= 'a' && (lead | 0x20U) <= 'z')) return 1;
  const std::size_t length = (lead >= 0xC3 && lead <= 0xDF) || text.starts_with("µ") ? 2
                             : lead == 0xE1 || (lead >= 0xE3 && lead <= 0xEC)        ? 3
                                                                                     : 0;
  const auto continues = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  return length > 0 && length <= text.size() && std::ranges::all_of(text.substr(1, length - 1), continues) ? length : 0;
}

}  // namespace

std::string_view word_at(const char* first, const char* last) {
  const char* end = first;
  while (end != last) {
    const std::size_t length = end != first && is_digit(*end) ? 1 : letter_length({end, last});
    if (length == 0) break;
    end += length;
  }
  return {first, end};
}

void fail(const TreeBuilder& tree, const char* at, const char* last, std::string_view expected) {
  const std::string_view word = word_at(at, last);
  std::string found = fmt::format("'{}'", word);
  std::string fix;
  if (at == last) {
    found = "the end of the text";
  } else if (std::ranges::count(tree.keywords, word) > 0) {
    found = "the keyword " + found;
  } else if (!word.empty()) {
    if (expected.find('\'') != std::string_view::npos) fix = suggestion(word, tree.keywords);
  } else if (*at > ' ' && *at < 0x7F) {
    found = fmt::format("'{}'", *at);
    if (*at == ',' && is_digit(at[1])) fix = "write decimals with a point";
    if (*at == '=' && expected != "'='") fix = fmt::format("'{}' compares", tree.equality);
  } else {
    found = "a character that the language does not use";
    fix = "retype it in plain ASCII, and save the file as UTF-8";
  }
  if (tree.advise != nullptr) {
    const std::string_view known = tree.advise({tree.source->text.data(), at}, {at, last}, expected);
    if (!known.empty()) fix = known;
  }
  // What is missing at the end of a line is reported there, not at the start of the next.
  const std::string_view gap(std::min(tree.end_of_token, at), at);  // A token may have been read and given back.
  const std::size_t next_line = std::min(gap.find_first_of("\r\n/"), gap.size());
  if (expected == "';'" && next_line < gap.size() && gap.find_first_of(")]", next_line) == std::string_view::npos) {
    at = tree.end_of_token + (gap.substr(0, next_line).find_last_not_of(" \t") + 1);
  }
  throw InputError(tree.place(at), fmt::format("expected {}, but found {}", expected, found), fix);
}

}  // namespace peps::text
