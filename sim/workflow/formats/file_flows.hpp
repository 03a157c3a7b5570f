// The files that tasks write and read, from which each dependency gets its bytes.
#pragma once

#include <set>
#include <unordered_set>

#include "sim/workflow/workflow.hpp"

namespace peps {

/// A dependency carries the files that its parent writes and its child reads. A file has the size that the parent gives
/// it; failing that, the one in the workflow's list of files, or else the child's.
class FileFlows {
 public:
  using Size = std::optional<double>;

  explicit FileFlows(WorkflowBuilder& builder) : builder_(builder) {}

  void list(const std::string& file, Size bytes) { listed_[file] = bytes; }
  void write(const std::string& task, const std::string& file, Size bytes) { use(files_[task].outputs, file, bytes); }
  void read(const std::string& task, const std::string& file, Size bytes) { use(files_[task].inputs, file, bytes); }
  /// Adds the dependency, once all files are known.
  void link(const std::string& parent, const std::string& child, const Place& place = {});
  /// Warns of the files that were carried and have no size, and of one that is read with no dependency.
  void finish();

 private:
  using Sizes = std::unordered_map<std::string, Size>;
  struct Files {
    Sizes inputs;
    Sizes outputs;
  };

  void use(Sizes& sizes, const std::string& file, Size bytes);
  void warn_of_undeclared();

  WorkflowBuilder& builder_;
  std::unordered_map<std::string, Files> files_;  // By task.
  Sizes listed_;
  std::set<std::string> unsized_;
  std::unordered_set<std::string> linked_;  // The tasks that have a parent.
};

}  // namespace peps
