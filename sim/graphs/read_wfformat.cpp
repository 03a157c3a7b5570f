// WfFormat 1.2 to 1.4 list tasks whole, and name parents by `name`. From 1.5 the graph and the run are apart, joined by
// `id`.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "readers.hpp"

namespace peps {
namespace {

using Json = nlohmann::json;

class Reader {
 public:
  explicit Reader(WorkflowBuilder& builder) : builder_(builder) {}

  void read(const Json& root) {
    const Json* const workflow = find(root, {"workflow"});
    if (workflow == nullptr) builder_.refuse({}, "this is not WfFormat: it has no 'workflow'");
    const Json* const graph = find(*workflow, {"specification"});
    const char* const key = graph != nullptr ? "id" : "name";
    if (graph != nullptr) {
      for (const Json& file : list(*graph, {"files"}))
        sizes_[text(file, "id")] = number(file, {"sizeInBytes"}).value_or(0);
    }
    const Json* const run = graph != nullptr ? find(*workflow, {"execution"}) : workflow;
    std::unordered_map<std::string, std::optional<double>> runtimes;
    for (const Json& task : list(run != nullptr ? *run : root, {"tasks", "jobs"}))
      runtimes[text(task, key)] = number(task, {"runtimeInSeconds", "runtime"});
    const Json& tasks = list(graph != nullptr ? *graph : *workflow, {"tasks", "jobs"});
    for (const Json& task : tasks) {
      const std::string name = text(task, key);
      const std::optional<double> runtime = runtimes[name];
      if (!runtime) builder_.refuse({}, fmt::format("task '{}' has no runtime", name));
      builder_.add_task({name, *runtime});
      add_files(name, task);
    }
    for (const Json& task : tasks) {
      const std::string name = text(task, key);
      for (const Json& parent : list(task, {"parents"})) link(text(parent), name);
      if (graph == nullptr) continue;
      for (const Json& child : list(task, {"children"})) link(name, text(child));
    }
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

  void add_files(const std::string& name, const Json& task) {
    for (const Json& file : list(task, {"files"}))
      flows_.add(name, text(file, "name"), text(file, "link") == "output",
                 number(file, {"sizeInBytes", "size"}).value_or(0));
    for (const Json& file : list(task, {"inputFiles"})) flows_.add(name, text(file), false, 0);
    for (const Json& file : list(task, {"outputFiles"})) flows_.add(name, text(file), true, sizes_[text(file)]);
  }

  void link(const std::string& parent, const std::string& child) {
    builder_.add_dependency(parent, child, flows_.between(parent, child));
  }

  WorkflowBuilder& builder_;
  std::unordered_map<std::string, double> sizes_;
  FileFlows flows_;
};

}  // namespace

void read_wfformat(const Text& text, WorkflowBuilder& builder) {
  try {
    Reader(builder).read(Json::parse(text->text));
  } catch (const Json::parse_error& error) {
    const std::string_view cause = error.what();
    throw InputError({text, std::min(error.byte - 1, text->text.size())},
                     fmt::format("this is not JSON: {:.200}", cause.substr(cause.find(": ") + 2)));
  } catch (const Json::out_of_range&) {
    builder.refuse({}, "a number is too large");
  }
}

}  // namespace peps
