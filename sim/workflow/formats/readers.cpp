#include "sim/workflow/formats/readers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "input/source.hpp"

namespace peps {
namespace {

struct WorkflowFormat {
  std::string_view ending;
  void (*read)(const Text&, WorkflowBuilder&);
};

constexpr std::array<WorkflowFormat, 9> formats{{
    {".json", read_wfformat},
    {".xml", read_dax},
    {".dax", read_dax},
    {".stg", read_stg},
    {".dot", read_dot},
    {".gv", read_dot},
    {".csv", read_task_table},
    {".tsv", read_task_table},
    {".txt", read_task_table},
}};

}  // namespace

Workflow parse_workflow(Source source, const Resources& resources) {
  require_text(source);
  WorkflowBuilder builder(source.name, resources);
  const auto format = std::ranges::find(formats, format_ending(source.name), &WorkflowFormat::ending);
  if (format == formats.end()) {
    std::vector<std::string_view> endings;
    for (const WorkflowFormat& known : formats) endings.push_back(known.ending);
    builder.refuse({}, "the name does not say what format this is",
                   fmt::format("it should end in one of {}", fmt::join(endings, ", ")));
  }
  format->read(std::make_shared<const Source>(std::move(source)), builder);
  return std::move(builder).finish();
}

Workflow load_workflow(const std::filesystem::path& path, const Resources& resources) {
  return parse_workflow(read_source(path), resources);
}

}  // namespace peps
