#include "sim/workflow/formats/graphviz.hpp"

#include <cgraph.h>
#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cstring>
#include <mutex>

#include "input/parameters.hpp"
#include "peps/base/watchdog.hpp"

namespace peps {
namespace {

using Graph = std::unique_ptr<Agraph_t, int (*)(Agraph_t*)>;

// DOT has no exponents outside quotes, but people write `size=1e9`. Such a value is written out.
std::string without_exponents(std::string_view line) {
  std::string plain;
  for (std::size_t equals = 0; (equals = line.find('=')) != std::string_view::npos;) {
    const std::size_t first = std::min(line.find_first_not_of(' ', equals + 1), line.size());
    plain += line.substr(0, first);
    line.remove_prefix(first);
    const std::string_view word = line.substr(0, line.find_first_of(" \t,;]=\""));
    const std::optional<double> number =
        word.find_first_of("eE") != std::string_view::npos ? number_in(word) : std::nullopt;
    if (!number) continue;
    std::array<char, 400> digits{};  // More than any double has.
    plain.append(digits.data(), std::to_chars(digits.begin(), digits.end(), *number, std::chars_format::fixed).ptr);
    line.remove_prefix(word.size());
  }
  return plain.append(line);
}

// One use of Graphviz's parser, which keeps its state in globals. It is fed a line at a time, so that a fault has a
// place. Nothing may be thrown through it, so a failure of ours only ends its input and lets it make nothing more.
class Parser {
 public:
  Parser(const Text& text, Watchdog& watchdog)
      : text_(text), watchdog_(watchdog), next_(text->text.starts_with("\uFEFF") ? 3 : 0) {
    current = this;
    input_.afread = [](void*, char* buffer, int size) { return current->feed(buffer, size); };
    ids_.map = [](void* state, int kind, char* name, IDTYPE* id, int creates) {
      return current->may_go_on() || kind != AGEDGE ? AgIdDisc.map(state, kind, name, id, creates) : 0;
    };
    discipline_.io = &input_;
    discipline_.id = &ids_;
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { agseterrf(usual_handler_); }

  // The whole text is read, which leaves nothing of it in the parser.
  Graph only_graph() {
    Graph graph(agread(this, &discipline_), agclose);
    while (const Graph other{agread(this, &discipline_), agclose}) complain("there is a second graph");
    if (failure_) std::rethrow_exception(failure_);
    if (!graph) throw InputError({text_}, "there is no graph");
    return graph;
  }

 private:
  static inline std::mutex mutex;
  static inline Parser* current = nullptr;

  void complain(std::string_view cause, std::string_view fix = {}) {
    if (!failure_) failure_ = std::make_exception_ptr(InputError({text_, line_}, cause, fix));
  }

  // Graphviz sends a message in parts, and goes on after a warning with a guess. Its line numbers are not ours.
  static int hear(char* part) {
    std::string message = boost::trim_copy(std::string(part));
    if (message == "Error" || message == "Warning" || message == ":") return 0;
    message = message.substr(0, message.find('\n'));
    if (const std::size_t at = message.find(" in line "); at != std::string::npos)
      message.erase(at, message.find_first_not_of("0123456789", at + std::strlen(" in line ")) - at);
    const bool has_ended = current->next_ >= current->text_->text.size() && message.find(" near ") == std::string::npos;
    current->complain(has_ended && message.starts_with("syntax error")
                          ? "the graph, or a quotation in it, does not end"
                          : fmt::format("this is not DOT: {:.200}", message),
                      has_ended ? "" : "put quotes round a name or a value that is not a plain word or number");
    return 0;
  }

  bool may_go_on() {
    try {
      if (!failure_) watchdog_.tick();
    } catch (...) {
      failure_ = std::current_exception();
    }
    return !failure_;
  }

  int feed(char* buffer, int size) {
    const std::string_view text = text_->text;
    if (fed_ == pending_.size() && next_ < text.size()) {
      line_ = next_;
      const std::size_t end = std::min(text.find_first_of("\r\n", line_), text.size());
      next_ = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
      pending_ = without_exponents(text.substr(line_, end - line_)) + '\n';
      fed_ = 0;
    }
    const std::size_t count = may_go_on() ? pending_.copy(buffer, size, fed_) : 0;
    fed_ += count;
    return static_cast<int>(count);
  }

  std::lock_guard<std::mutex> lock_{mutex};
  agusererrf usual_handler_ = agseterrf(hear);
  const Text& text_;
  Watchdog& watchdog_;
  Agiodisc_t input_ = AgIoDisc;
  Agiddisc_t ids_ = AgIdDisc;
  Agdisc_t discipline_ = AgDefaultDisc;
  std::size_t line_ = 0;  // Where the line in hand begins.
  std::size_t next_;
  std::string pending_;
  std::size_t fed_ = 0;
  std::exception_ptr failure_;
};

// Reads the wanted attributes of nodes, or of edges.
class Attributes {
 public:
  Attributes(Agraph_t* graph, int kind, std::span<const std::string_view> wanted) : count_(wanted.size()) {
    for (Agsym_t* symbol = nullptr; (symbol = agnxtattr(graph, kind, symbol)) != nullptr;) {
      const auto found = std::ranges::find(wanted, boost::to_lower_copy(std::string(symbol->name)));
      if (found != wanted.end()) symbols_.emplace_back(found - wanted.begin(), symbol);
    }
  }

  // With no object, the defaults.
  [[nodiscard]] DotGraph::Values of(void* object) const {
    DotGraph::Values values(count_);
    for (const auto& [index, symbol] : symbols_) {
      if (values[index].empty()) values[index] = object != nullptr ? agxget(object, symbol) : symbol->defval;
    }
    return values;
  }

 private:
  std::size_t count_;
  std::vector<std::pair<std::size_t, Agsym_t*>> symbols_;
};

}  // namespace

DotGraph parse_dot(const Text& text, std::span<const std::string_view> of_nodes,
                   std::span<const std::string_view> of_edges, Watchdog& watchdog) {
  Parser parser(text, watchdog);
  const Graph owned = parser.only_graph();
  Agraph_t* const graph = owned.get();
  if (agisdirected(graph) == 0) throw InputError({text}, "this graph has no directions", "write 'digraph', and a -> b");
  const Attributes node_attributes(graph, AGNODE, of_nodes);
  const Attributes edge_attributes(graph, AGEDGE, of_edges);
  DotGraph found{.node_defaults = node_attributes.of(nullptr)};
  std::unordered_map<Agnode_t*, std::size_t> numbers;
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    watchdog.tick();
    if (std::string_view(agnameof(node)).starts_with("cluster") && agsubg(graph, agnameof(node), 0) != nullptr)
      throw InputError({text}, fmt::format("'{}' names both a cluster and a task", agnameof(node)),
                       "an edge links tasks, as in a -> {b c}");
    numbers.emplace(node, found.nodes.size());
    found.nodes.push_back({agnameof(node), node_attributes.of(node)});
  }
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    for (Agedge_t* edge = agfstout(graph, node); edge != nullptr; edge = agnxtout(graph, edge)) {
      watchdog.tick();
      found.edges.push_back({numbers.at(node), numbers.at(aghead(edge)), edge_attributes.of(edge)});
    }
  }
  return found;
}

}  // namespace peps
