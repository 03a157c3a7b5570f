// The formats of workflows.
#pragma once

#include "../../peps/resources.hpp"
#include "workflow.hpp"

namespace peps {

using Text = std::shared_ptr<const Source>;

void read_wfformat(const Text& text, WorkflowBuilder& builder);
void read_dax(const Text& text, WorkflowBuilder& builder);
void read_stg(const Text& text, WorkflowBuilder& builder);
void read_dot(const Text& text, WorkflowBuilder& builder);
void read_task_table(const Text& text, WorkflowBuilder& builder);

/// A dependency carries the files that its parent writes and its child reads, at the sizes that the parent gives.
class FileFlows {
 public:
  void add(const std::string& task, const std::string& file, bool is_output, double bytes) {
    Files& files = files_[task];
    (is_output ? files.outputs : files.inputs)[file] = std::max(bytes, 0.0);
  }

  double between(const std::string& parent, const std::string& child) {
    const Sizes& outputs = files_[parent].outputs;
    const Sizes& inputs = files_[child].inputs;
    double bytes = 0;
    for (const auto& [file, size] : outputs.size() < inputs.size() ? outputs : inputs) {
      if (inputs.contains(file) && outputs.contains(file)) bytes += outputs.at(file);
    }
    return bytes;
  }

 private:
  using Sizes = std::unordered_map<std::string, double>;
  struct Files {
    Sizes inputs;
    Sizes outputs;
  };

  std::unordered_map<std::string, Files> files_;
};

}  // namespace peps
