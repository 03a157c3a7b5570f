// Pegasus DAX. Only declared dependencies count: shared files would invent others.
#include <fmt/core.h>

#include <pugixml.hpp>

#include "../../input/parameters.hpp"
#include "readers.hpp"

namespace peps {

void read_dax(const Text& text, WorkflowBuilder& builder) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text->text.data(), text->text.size(), pugi::parse_default, pugi::encoding_utf8);
  const auto at = [&](std::ptrdiff_t offset) { return Place{text, std::min<std::size_t>(offset, text->text.size())}; };
  if (!parsed) builder.refuse(at(parsed.offset), fmt::format("this is not XML: {}", parsed.description()));
  const pugi::xml_node graph = document.child("adag");
  if (!graph) builder.refuse({}, "this is not a Pegasus DAX: it has no <adag>");
  const auto number = [&](pugi::xml_node node, std::string_view value, std::string_view what) {
    const std::optional<double> found = number_in(value);
    if (!found)
      builder.refuse(at(node.offset_debug()), value.empty() ? fmt::format("this has no {}", what)
                                                            : fmt::format("the {} '{}' is not a number", what, value));
    return *found;
  };
  FileFlows flows;
  for (const pugi::xml_node job : graph.children("job")) {
    const std::string name = job.attribute("id").value();
    // DAX 3 moved the runtime to a profile.
    const char* const runtime =
        job.attribute("runtime").as_string(job.find_child_by_attribute("profile", "key", "runtime").child_value());
    builder.add_task({name, number(job, runtime, "runtime")}, at(job.offset_debug()));
    for (const pugi::xml_node file : job.children("uses")) {
      const std::string link = file.attribute("link").value();
      const std::string called = file.attribute("file").as_string(file.attribute("name").value());
      const double bytes = number(file, file.attribute("size").as_string("0"), "size");
      if (link != "input") flows.add(name, called, true, bytes);
      if (link != "output") flows.add(name, called, false, bytes);
    }
  }
  for (const pugi::xml_node child : graph.children("child")) {
    for (const pugi::xml_node parent : child.children("parent")) {
      const std::string from = parent.attribute("ref").value();
      const std::string to = child.attribute("ref").value();
      builder.add_dependency(from, to, flows.between(from, to), 0, at(parent.offset_debug()));
    }
  }
}

}  // namespace peps
