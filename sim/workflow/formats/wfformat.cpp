// WfFormat 1.2 to 1.4 list tasks whole, and call them by `name`. From 1.5 the graph and the run are apart, and tasks
// are called by `id`. Files of each kind are found that use the other key.
#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "sim/workflow/formats/file_flows.hpp"
#include "sim/workflow/formats/readers.hpp"

namespace peps {
namespace {

using Json = nlohmann::json;

class WfFormatReader {
 public:
  explicit WfFormatReader(WorkflowBuilder& builder) : builder_(builder) {}

  void read(const Json& root) {
    const Json* const workflow = find(root, {"workflow"});
    if (workflow == nullptr) builder_.refuse({}, "this is not WfFormat: it has no 'workflow'");
    if (const Json* version = find(root, {"schemaVersion"}); version != nullptr && !text(*version).starts_with('1'))
      builder_.refuse({}, fmt::format("WfFormat {} is not read; versions 1.2 to 1.6 are", text(*version)));
    const Json* const graph = find(*workflow, {"specification"});
    const Json& tasks = list(graph != nullptr ? *graph : *workflow, {"tasks", "jobs"});
    if (graph != nullptr || !are_told_apart(tasks)) std::swap(key_, other_key_);
    if (graph != nullptr) {
      for (const Json& file : list(*graph, {"files"})) flows_.list(text(file, "id"), number(file, {"sizeInBytes"}));
      if (const Json* run = find(*workflow, {"execution"})) read_run(*run);
    }
    for (const Json& task : tasks) add_task(task);
    if (!runs_.empty())
      builder_.refuse({}, fmt::format("task '{}' was run, but is not in the specification", runs_.begin()->first));
    for (const Json& task : tasks) {
      const std::string name = text(task, key_);
      for (const Json& parent : list(task, {"parents"})) flows_.link(task_called(text(parent)), name);
      for (const Json& child : list(task, {"children"})) flows_.link(name, task_called(text(child)));
    }
    flows_.finish();
  }

 private:
  static const Json* find(const Json& object, std::initializer_list<const char*> keys) {
    for (const char* const key : keys) {
      if (const auto found = object.find(key); found != object.end() && !found->is_null()) return &*found;
    }
    return nullptr;
  }

  const Json& list(const Json& object, std::initializer_list<const char*> keys) const {
    static const Json none = Json::array();
    const Json* const found = find(object, keys);
    if (found != nullptr && !found->is_array()) builder_.refuse({}, fmt::format("'{}' must be a list", *keys.begin()));
    return found != nullptr ? *found : none;
  }

  std::optional<double> number(const Json& object, std::initializer_list<const char*> keys) const {
    const Json* const found = find(object, keys);
    if (found != nullptr && !found->is_number())
      builder_.refuse({}, fmt::format("'{}' must be a number", *keys.begin()));
    return found != nullptr ? std::optional(found->get<double>()) : std::nullopt;
  }

  [[nodiscard]] std::string text(const Json& name) const {
    if (!name.is_string() && !name.is_number()) builder_.refuse({}, "the name of a task or a file must be text");
    return name.is_string() ? name.get<std::string>() : name.dump();
  }

  std::string text(const Json& object, const char* key) const {
    const Json* const found = find(object, {key});
    if (found == nullptr) builder_.refuse({}, fmt::format("a task or a file has no '{}'", key));
    return text(*found);
  }

  // If tasks lack the other key too, the fault is reported under this one.
  [[nodiscard]] bool are_told_apart(const Json& tasks) const {
    std::unordered_set<std::string> seen;
    return std::ranges::any_of(tasks, [&](const Json& task) { return find(task, {other_key_}) == nullptr; }) ||
           std::ranges::all_of(tasks, [&](const Json& task) {
             return find(task, {key_}) != nullptr && seen.insert(text(task, key_)).second;
           });
  }

  void read_run(const Json& run) {
    for (const Json& task : list(run, {"tasks", "jobs"})) {
      if (!runs_.emplace(text(task, key_), &task).second)
        builder_.refuse({}, fmt::format("task '{}' was run more than once", text(task, key_)));
    }
  }

  void add_task(const Json& task) {
    const std::string name = text(task, key_);
    const auto run = runs_.extract(name);
    const Json& facts = run ? *run.mapped() : task;
    const std::optional<double> runtime = number(facts, {"runtimeInSeconds", "runtime"});
    if (!runtime && !builder_.has(name)) builder_.refuse({}, fmt::format("task '{}' has no runtime", name));
    builder_.add_task(
        {.name = name, .duration = runtime.value_or(0), .cores = number(facts, {"coreCount", "cores"}).value_or(1)});
    if (find(task, {other_key_}) != nullptr) {
      const auto [alias, is_new] = aliases_.emplace(text(task, other_key_), name);
      if (!is_new) alias->second.reset();
    }
    for (const Json& file : list(task, {"files"})) add_file(name, file);
    for (const Json& file : list(task, {"inputFiles"})) flows_.read(name, text(file), {});
    for (const Json& file : list(task, {"outputFiles"})) flows_.write(name, text(file), {});
  }

  void add_file(const std::string& task, const Json& file) {
    const std::string name = text(file, find(file, {"name"}) != nullptr ? "name" : "id");
    const std::string link = boost::to_lower_copy(text(file, "link"));
    const std::optional<double> bytes = number(file, {"sizeInBytes", "size"});
    if (link != "input" && link != "output")
      builder_.refuse({}, fmt::format("the link '{}' of file '{}' is neither input nor output", link, name));
    link == "input" ? flows_.read(task, name, bytes) : flows_.write(task, name, bytes);
  }

  [[nodiscard]] std::string task_called(const std::string& name) const {
    const auto alias = builder_.has(name) ? aliases_.end() : aliases_.find(name);
    if (alias == aliases_.end()) return name;
    if (!alias->second)
      builder_.refuse({}, fmt::format("a dependency names '{}', which is the {} of several tasks", name, other_key_));
    return *alias->second;
  }

  WorkflowBuilder& builder_;
  const char* key_ = "name";
  const char* other_key_ = "id";
  std::map<std::string, const Json*> runs_;                              // Those whose task is still to come.
  std::unordered_map<std::string, std::optional<std::string>> aliases_;  // By the other key, unless several share it.
  FileFlows flows_{builder_};
};

}  // namespace

void read_wfformat(const Text& text, WorkflowBuilder& builder) {
  try {
    const auto watched = [&builder](char byte) {
      if (byte == ',' || byte == '[') builder.watchdog().tick();
      return byte;
    };
    WfFormatReader(builder).read(Json::parse(boost::make_transform_iterator(text->text.begin(), watched),
                                             boost::make_transform_iterator(text->text.end(), watched)));
  } catch (const Json::parse_error& error) {
    const std::string_view cause = error.what();
    throw InputError({text, std::min(error.byte - 1, text->text.size())},
                     fmt::format("this is not JSON: {:.200}", cause.substr(cause.find(": ") + 2)));
  } catch (const Json::out_of_range&) {
    builder.refuse({}, "a number is too large");
  }
}

}  // namespace peps
