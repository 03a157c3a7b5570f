// Boost.Spirit X3 parsers that build a plain tree and report errors in words.
#pragma once

#include <fmt/core.h>

#include <boost/spirit/home/x3.hpp>
#include <iterator>
#include <memory>

#include "san_syntax.hpp"

namespace peps::san {

namespace x3 = boost::spirit::x3;

/// The nodes parsed so far whose parent is still open.
struct TreeBuilder {
  std::shared_ptr<const Source> source;
  std::vector<Syntax> stack = {};
  int depth = 0;
  const char* end_of_token = source->text.data();

  [[nodiscard]] Place place(const char* at) const {
    return {source, static_cast<std::size_t>(at - source->text.data())};
  }

  /// Makes the nodes from `mark` on the children of a new one.
  void close(Kind kind, std::size_t mark, const char* first, const char* last) {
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

}  // namespace peps::san
