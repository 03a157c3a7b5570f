// Pegasus DAX 2 and 3. Only declared dependencies count: shared files would invent others.
#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <map>
#include <pugixml.hpp>

#include "input/parameters.hpp"
#include "sim/workflow/formats/file_flows.hpp"
#include "sim/workflow/formats/readers.hpp"

namespace peps {
namespace {

using Node = pugi::xml_node;
using Words = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Words words) { return std::ranges::count(words, word) > 0; }

// A fact about a job or a file. DAX 2 gives it as an attribute, and DAX 3 in a profile or as metadata.
struct Fact {
  const char* name;
  std::vector<std::pair<std::string_view, std::string_view>> profiles;  // By namespace and key.
};

const Fact runtime{"runtime", {{"pegasus", "runtime"}, {"pegasus", "job.runtime"}}};
const Fact cores_fact{"cores",
                      {{"pegasus", "cores"}, {"pegasus", "nodes"}, {"condor", "request_cpus"}, {"globus", "count"}}};
const Fact size_fact{"size", {{"pegasus", "size"}, {"stat", "size"}}};

class DaxReader {
 public:
  DaxReader(const Text& text, WorkflowBuilder& builder) : text_(text), builder_(builder) {}

  void read(Node graph) && {
    for (const Node part : graph.children()) {
      const std::string_view kind = part.name();
      if (kind == "executable") programs_.emplace(program_of(part), part);
      if (kind == "file" || kind == "filename") flows_.list(file_of(part), stated(part, size_fact));
      if (part.type() == pugi::node_element && !is_task(part) &&
          !is_among(kind, {"child", "executable", "file", "filename", "invoke", "metadata", "transformation"}))
        builder_.refuse(place_of(part), fmt::format("<{}> has no known meaning here", kind));
    }
    for (const Node part : graph.children()) {
      if (is_task(part)) add_task(part);
    }
    for (const Node child : graph.children("child")) {
      for (const Node parent : child.children("parent"))
        flows_.link(parent.attribute("ref").value(), child.attribute("ref").value(), place_of(parent));
    }
    flows_.finish();
  }

 private:
  // The last two run a whole workflow, which is one task here.
  static bool is_task(Node node) { return is_among(node.name(), {"job", "dax", "dag"}); }
  static std::string file_of(Node node) { return node.attribute("file").as_string(node.attribute("name").value()); }
  static std::string program_of(Node node) {
    return fmt::format("{}::{}:{}", node.attribute("namespace").value(), node.attribute("name").value(),
                       node.attribute("version").as_string("1.0"));
  }

  [[nodiscard]] Place place_of(Node node) const {
    return {text_, std::min<std::size_t>(node.offset_debug(), text_->text.size())};
  }

  static bool states(Node child, const Fact& fact) {
    const std::string_view key = child.attribute("key").value();
    if (child.name() == std::string_view("metadata")) return key == fact.name;
    return child.name() == std::string_view("profile") && std::ranges::any_of(fact.profiles, [&](const auto& profile) {
             return boost::iequals(child.attribute("namespace").as_string("pegasus"), profile.first) &&
                    boost::iequals(key, profile.second);
           });
  }

  // Cores are asked for in several ways at once, of which the largest counts. Other facts must agree.
  [[nodiscard]] std::optional<double> stated(Node node, const Fact& fact) const {
    std::optional<double> found;
    const auto take = [&](Node where, const std::string& text) {
      const std::optional<double> value = number_in(boost::trim_copy(text));
      if (!value) builder_.refuse(place_of(where), fmt::format("the {} '{}' is not a number", fact.name, text));
      if (found && found != value && &fact != &cores_fact)
        builder_.refuse(place_of(where), fmt::format("the {} is given as both {} and {}", fact.name, *found, *value));
      found = std::max(found, value);
    };
    if (const pugi::xml_attribute attribute = node.attribute(fact.name)) take(node, attribute.value());
    for (const Node child : node.children()) {
      if (states(child, fact)) take(child, child.text().get());
    }
    return found;
  }

  // A job takes what it does not state from its executable.
  [[nodiscard]] std::optional<double> of_job(Node job, const Fact& fact) const {
    const std::optional<double> own = stated(job, fact);
    const auto program = own || programs_.empty() ? programs_.end() : programs_.find(program_of(job));
    return program == programs_.end() ? own : stated(program->second, fact);
  }

  void add_task(Node job) {
    const std::string name = job.attribute("id").value();
    const std::optional<double> duration = of_job(job, runtime);
    if (!duration) builder_.refuse(place_of(job), fmt::format("<{}> '{}' has no runtime", job.name(), name));
    builder_.add_task({.name = name, .duration = *duration, .cores = of_job(job, cores_fact).value_or(1)},
                      place_of(job));
    for (const Node file : job.children()) {
      const std::string_view kind = file.name();
      if (!is_among(kind, {"uses", "stdin", "stdout", "stderr"})) continue;
      const std::string link =
          boost::to_lower_copy(std::string(file.attribute("link").as_string(kind == "uses"    ? "inout"
                                                                            : kind == "stdin" ? "input"
                                                                                              : "output")));
      if (!is_among(link, {"input", "output", "inout", "checkpoint", "none"}))
        builder_.refuse(place_of(file), fmt::format("the link '{}' has no known meaning", link));
      if (is_among(link, {"output", "inout", "checkpoint"})) flows_.write(name, file_of(file), stated(file, size_fact));
      if (is_among(link, {"input", "inout"})) flows_.read(name, file_of(file), stated(file, size_fact));
    }
  }

  const Text& text_;
  WorkflowBuilder& builder_;
  FileFlows flows_{builder_};
  std::map<std::string, Node> programs_;
};

}  // namespace

void read_dax(const Text& text, WorkflowBuilder& builder) {
  constexpr double bytes_per_byte = 4;  // Of the document, beside its text.
  builder.watchdog().require(bytes_per_byte * static_cast<double>(text->text.size()));
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text->text.data(), text->text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    builder.refuse({text, std::min<std::size_t>(parsed.offset, text->text.size())},
                   fmt::format("this is not XML: {}", parsed.description()));
  }
  const Node graph = document.child("adag");
  if (!graph) builder.refuse({}, "this is not a Pegasus DAX: it has no <adag>");
  if (graph.next_sibling("adag")) builder.refuse({}, "this holds more than one <adag>");
  DaxReader(text, builder).read(graph);
}

}  // namespace peps
