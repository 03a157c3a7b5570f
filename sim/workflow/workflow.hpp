// A graph of tasks, and how one is put together and read.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "peps/base/resources.hpp"
#include "peps/model/law.hpp"

namespace peps {

class Watchdog;

struct Task {
  std::string name;
  double duration = 0;              ///< Its mean, on a processor of speed 1.
  std::optional<Shape> shape = {};  ///< By default, that of the whole graph.
  std::vector<double> times = {};   ///< If given, its mean on each processor, whatever their speeds.
  double cores = 1;  ///< That it holds at once. More than 1 is refused unless there are as many processors as needed.
};

/// Between processors, it takes `time`, and the platform's time for `bytes`.
struct Dependency {
  int parent;
  int child;
  double bytes = 0;
  double time = 0;
};

struct Workflow {
  static constexpr std::size_t most_tasks = 10'000'000;

  std::vector<Task> tasks;
  std::vector<Dependency> dependencies;  ///< By child and then by parent, with no repeat and no cycle.
  std::vector<Dependency> carried;       ///< If the graph is repeated: where the parent is of the round before.
  std::vector<int> order;                ///< Each task after its parents.
  std::vector<std::string> warnings;
};

/// Takes tasks and dependencies in any order. Its methods throw `InputError`.
class WorkflowBuilder {
 public:
  /// Messages with no place of their own name this source.
  explicit WorkflowBuilder(std::string source, Resources resources = {});
  WorkflowBuilder(const WorkflowBuilder&) = delete;
  WorkflowBuilder& operator=(const WorkflowBuilder&) = delete;
  ~WorkflowBuilder();

  /// A negative duration becomes zero, with a warning.
  void add_task(Task task, const Place& place = {});
  /// With a duration, a law that has a mean, or times.
  void add_task(std::string name, std::optional<double> duration, const std::optional<Law>& law,
                std::vector<double> times, const Place& place = {}, double cores = 1);
  void add_dependency(std::string parent, std::string child, double bytes, double time = 0, const Place& place = {});
  void add_carried(std::string parent, std::string child, double time = 0, const Place& place = {});
  void warn(const Place& place, std::string_view cause);

  /// For a reader's own work.
  Watchdog& watchdog() { return *watchdog_; }
  [[nodiscard]] bool has(const std::string& name) const { return numbers_.contains(name); }
  [[noreturn]] void refuse(const Place& place, std::string_view cause, std::string_view fix = {}) const;

  Workflow finish() &&;

 private:
  struct Named {
    std::string parent;
    std::string child;
    double bytes;
    double time;
    Place place;
  };

  std::vector<Dependency> resolve(const std::vector<Named>& named);
  void sort();

  std::string source_;
  Resources resources_;
  std::unique_ptr<Watchdog> watchdog_;
  Workflow workflow_;
  std::unordered_map<std::string, int> numbers_;
  std::vector<Place> places_;
  std::vector<Named> dependencies_;
  std::vector<Named> carried_;
  std::vector<int> negative_;
};

/// The end of the name gives the format: `.json` (WfFormat), `.xml` or `.dax` (Pegasus), `.stg`, `.dot` or `.csv`,
/// before any `.gz`.
Workflow parse_workflow(Source source, const Resources& resources = {});
Workflow load_workflow(const std::filesystem::path& path, const Resources& resources = {});

}  // namespace peps
