#include "sim/workflow/formats/file_flows.hpp"

#include <fmt/format.h>

namespace peps {

void FileFlows::use(Sizes& sizes, const std::string& file, Size bytes) {
  builder_.watchdog().tick();
  sizes[file] = std::max(sizes[file], bytes);
}

void FileFlows::link(const std::string& parent, const std::string& child, const Place& place) {
  const Sizes& outputs = files_[parent].outputs;
  const Sizes& inputs = files_[child].inputs;
  double total = 0;
  for (const auto& [file, ignored] : outputs.size() < inputs.size() ? outputs : inputs) {
    builder_.watchdog().tick();
    if (!inputs.contains(file) || !outputs.contains(file)) continue;
    const Size bytes = outputs.at(file) ? outputs.at(file) : listed_[file] ? listed_[file] : inputs.at(file);
    if (bytes >= 0) {
      total += *bytes;
    } else {
      unsized_.insert(file);
    }
  }
  linked_.insert(child);
  builder_.add_dependency(parent, child, total, 0, place);
}

// A task with no parent cannot have the file in time. One that has parents is taken to wait through them.
void FileFlows::warn_of_undeclared() {
  std::unordered_map<std::string_view, std::string_view> writers;
  for (const auto& [task, files] : files_) {
    for (const auto& [file, size] : files.outputs) writers.emplace(file, task);
  }
  for (const auto& [task, files] : files_) {
    for (const auto& [file, size] : files.inputs) {
      builder_.watchdog().tick();
      if (linked_.contains(task) || !writers.contains(file) || files.outputs.contains(file)) continue;
      return builder_.warn({}, fmt::format("'{}' reads '{}', which '{}' writes, but is not declared to wait for it",
                                           task, file, writers.at(file)));
    }
  }
}

void FileFlows::finish() {
  warn_of_undeclared();
  if (unsized_.empty()) return;
  builder_.warn({},
                fmt::format("a size is missing or negative, and is taken as zero, in {} of the files that tasks pass "
                            "on, such as '{}'",
                            unsized_.size(), *unsized_.begin()));
}

}  // namespace peps
