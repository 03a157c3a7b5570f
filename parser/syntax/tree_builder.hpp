// Boost.Spirit X3 parsers that build a plain tree and report errors in words.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/spirit/home/x3.hpp>
#include <iterator>
#include <memory>

#include "parser/syntax/syntax.hpp"
#include "peps/base/watchdog.hpp"

namespace peps::text {

namespace x3 = boost::spirit::x3;

using Advise = std::string_view (*)(std::string_view before, std::string_view found, std::string_view expected);

/// The nodes parsed so far whose parent is still open.
struct TreeBuilder {
  std::shared_ptr<const Source> source;
  std::span<const std::string> keywords;
  std::string_view equality;
  Advise advise;  ///< May be null.
  Watchdog& watchdog;
  std::vector<Syntax> stack = {};
  int depth = 0;
  const char* end_of_token = source->text.data();

  [[nodiscard]] Place place(const char* at) const {
    return {source, static_cast<std::size_t>(at - source->text.data())};
  }

  /// Makes the nodes from `mark` on the children of a new one.
  void close(Kind kind, std::size_t mark, const char* first, const char* last) {
    watchdog.tick();
    const auto children = stack.begin() + static_cast<std::ptrdiff_t>(mark);
    Syntax node{kind, place(first), {first, last}, {std::move_iterator(children), std::move_iterator(stack.end())}};
    if (node.children.empty()) end_of_token = last;
    stack.erase(children, stack.end());
    stack.push_back(std::move(node));
  }
};

/// A parser with no attribute, made from a function `(first, last, context) -> bool`.
template <class Function>
struct Custom : x3::parser<Custom<Function>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  explicit constexpr Custom(Function function) : function(function) {}

  template <class Context, class RuleContext, class Attribute>
  bool parse(const char*& first, const char* const& last, const Context& context, RuleContext& /*rule*/,
             Attribute& /*attribute*/) const {
    return function(first, last, context);
  }

  Function function;
};

template <class Context>
TreeBuilder& builder(const Context& context) {
  return x3::get<TreeBuilder>(context).get();
}

/// Parses `subject`, and makes the nodes that it leaves the children of one of this kind.
template <class Subject>
auto node(Kind kind, const Subject& subject) {
  return Custom([kind, parser = x3::as_parser(subject)](const char*& first, const char* last, const auto& context) {
    TreeBuilder& tree = builder(context);
    x3::skip_over(first, last, context);
    const char* const start = first;
    const std::size_t mark = tree.stack.size();
    if (++tree.depth > max_nesting) {
      throw InputError(tree.place(first), fmt::format("this is nested more than {} deep", max_nesting));
    }
    const bool matched = parser.parse(first, last, context, x3::unused, x3::unused);
    --tree.depth;
    if (matched) {
      tree.close(kind, mark, start, first);
    } else {
      tree.stack.erase(tree.stack.begin() + static_cast<std::ptrdiff_t>(mark), tree.stack.end());
    }
    return matched;
  });
}

/// One byte that passes the test.
template <class Test>
auto byte_that(Test test) {
  return Custom([test](const char*& first, const char* last, const auto& /*context*/) {
    if (first == last || !test(static_cast<unsigned char>(*first))) return false;
    ++first;
    return true;
  });
}

inline bool is_digit(unsigned char byte) { return byte >= '0' && byte <= '9'; }

/// The word that starts here, which may be empty.
std::string_view word_at(const char* first, const char* last);

[[noreturn]] void fail(const TreeBuilder& tree, const char* at, const char* last, std::string_view expected);

template <class Subject>
auto need(const Subject& subject, std::string_view expected) {
  return Custom([expected, parser = x3::as_parser(subject)](const char*& first, const char* last, const auto& context) {
    x3::skip_over(first, last, context);
    const char* const start = first;
    if (!parser.parse(first, last, context, x3::unused, x3::unused)) fail(builder(context), start, last, expected);
    return true;
  });
}

template <class Test>
auto word_that(Test test) {
  return Custom([test](const char*& first, const char* last, const auto& context) {
    x3::skip_over(first, last, context);
    const std::string_view word = word_at(first, last);
    if (word.empty() || !test(word)) return false;
    first += word.size();
    return true;
  });
}

inline auto keyword(std::string_view wanted) {
  return word_that([wanted](std::string_view word) { return word == wanted; });
}

// The first of these that matches.
template <std::size_t Count>
auto one_of(std::array<std::string_view, Count> symbols) {
  return Custom([symbols](const char*& first, const char* last, const auto& context) {
    x3::skip_over(first, last, context);
    const auto match =
        std::ranges::find_if(symbols, [&](auto s) { return std::string_view(first, last).starts_with(s); });
    if (match != symbols.end()) first += match->size();
    return match != symbols.end();
  });
}
template <class... Symbols>
auto one_of(Symbols... symbols) {
  return one_of(std::array<std::string_view, sizeof...(symbols)>{symbols...});
}

inline const auto any_byte = byte_that([](unsigned char) { return true; });
inline const auto blank = byte_that([](unsigned char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); });
inline const auto in_line = byte_that([](unsigned char byte) { return byte != '\n' && byte != '\r'; });
inline const auto skipper = blank | "\u00A0" | ("//" >> *in_line) | ("/*" >> *(any_byte - "*/") >> "*/");

inline const auto digits = +byte_that(is_digit);
inline const auto exponent = (x3::lit('e') | 'E') >> -(x3::lit('+') | '-') >> digits;
inline const auto number =
    node(Kind::number, x3::lexeme[((digits >> -('.' >> digits)) | ('.' >> digits)) >> -exponent]);
inline const auto end_of_statement = need(';', "';'");

template <class Grammar>
Syntax parse(Source source, Watchdog& watchdog, const Grammar& grammar, std::span<const std::string> keywords,
             std::string_view equality, Advise advise = nullptr) {
  if (source.text.starts_with("\uFEFF")) source.text.erase(0, 3);
  TreeBuilder tree{std::make_shared<const Source>(std::move(source)), keywords, equality, advise, watchdog};
  const char* first = tree.source->text.data();
  x3::phrase_parse(first, first + tree.source->text.size(), x3::with<TreeBuilder>(std::ref(tree))[grammar], skipper);
  return std::move(tree.stack.at(0));
}

}  // namespace peps::text
