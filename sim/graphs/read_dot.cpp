// Graphviz text as daggen writes it. A node's `size` is in operations, of which a processor of speed 1 does 1e9 a
// second, and an edge's is in bytes.
#include <fmt/core.h>

#include <boost/algorithm/string.hpp>
#include <map>

#include "../../input/parameters.hpp"
#include "readers.hpp"

namespace peps {
namespace {

class Reader {
 public:
  Reader(const Text& text, WorkflowBuilder& builder)
      : source_(text), text_(text->text), builder_(builder), at_(text_.starts_with("\uFEFF") ? 3 : 0) {}

  void read() {
    take("strict");
    if (!take("digraph")) builder_.refuse(place(), "expected 'digraph'");
    if (!take("{") && (word(), !take("{"))) builder_.refuse(place(), "expected '{'");
    while (!take("}")) {
      if (!take(";")) read_statement();
    }
  }

 private:
  using Attributes = std::map<std::string, std::string>;

  Place place() {
    for (;;) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
      const std::string_view rest = text_.substr(at_);
      if (rest.starts_with("/*")) {
        at_ = std::min(text_.find("*/", at_ + 2), text_.size() - 2) + 2;
      } else if (rest.starts_with("//") || rest.starts_with('#')) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else {
        return {source_, at_};
      }
    }
  }

  bool take(std::string_view symbol) {
    place();
    const bool is_there = boost::istarts_with(text_.substr(at_), symbol);
    at_ += is_there ? symbol.size() : 0;
    return is_there;
  }

  std::string word() {
    const Place start = place();
    if (take("\"")) {
      std::size_t end = at_;
      while (end < text_.size() && text_[end] != '"') end += text_[end] == '\\' ? 2 : 1;
      if (end >= text_.size()) builder_.refuse(start, "this quotation does not end");
      const std::size_t first = std::exchange(at_, end + 1);
      return boost::replace_all_copy(std::string(text_.substr(first, end - first)), "\\\"", "\"");
    }
    while (at_ < text_.size() && std::string_view(" \t\r\n{}[];,=\"").find(text_[at_]) == std::string_view::npos &&
           !text_.substr(at_).starts_with("->"))
      ++at_;
    if (at_ == start.offset)
      builder_.refuse(start, at_ == text_.size() ? "the graph does not end" : "expected a name",
                      "subgraphs are not read");
    return std::string(text_.substr(start.offset, at_ - start.offset));
  }

  void read_statement() {
    const Place start = place();
    std::vector<std::string> names{word()};
    if (take("=")) {
      word();
      return;
    }
    while (take("->")) names.push_back(word());
    Attributes attributes;
    while (take("[")) {
      while (!take("]")) {
        const std::string key = boost::to_lower_copy(word());
        if (take("=")) attributes[key] = word();
        static_cast<void>(take(",") || take(";"));
      }
    }
    const bool is_edge = names.size() > 1;
    if (!is_edge && boost::iequals(names[0], "graph")) return;
    const bool sets_edges = !is_edge && boost::iequals(names[0], "edge");
    Attributes& defaults = is_edge || sets_edges ? of_edges_ : of_nodes_;
    if (!attributes.contains("size") && !attributes.contains("duration")) attributes.merge(Attributes(defaults));
    if (sets_edges || (!is_edge && boost::iequals(names[0], "node"))) {
      std::erase_if(attributes, [](const auto& each) { return each.first != "size" && each.first != "duration"; });
      defaults = std::move(attributes);
      return;
    }
    const auto number = [&](const std::string& key) {
      const std::optional<double> value = attributes.contains(key) ? number_in(attributes[key]) : 0;
      if (!value) builder_.refuse(start, fmt::format("the {} '{}' is not a number", key, attributes[key]));
      return *value;
    };
    for (std::size_t i = 1; i < names.size(); ++i)
      builder_.add_dependency(names[i - 1], names[i], number("size"), number("duration"), start);
    if (is_edge) return;
    if (!attributes.contains("size") && !attributes.contains("duration"))
      builder_.refuse(start, fmt::format("task '{}' has no size or duration", names[0]));
    builder_.add_task({names[0], attributes.contains("duration") ? number("duration") : number("size") / 1e9}, start);
  }

  const Text& source_;
  std::string_view text_;
  WorkflowBuilder& builder_;
  std::size_t at_;
  Attributes of_nodes_;  // For those that give no size or duration.
  Attributes of_edges_;
};

}  // namespace

void read_dot(const Text& text, WorkflowBuilder& builder) { Reader(text, builder).read(); }

}  // namespace peps
