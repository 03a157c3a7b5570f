#include "sim/traces/paje.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <set>

namespace peps {
namespace {

// The format has no escapes.
std::string quoted(std::string name) {
  std::ranges::replace(name, '"', '\'');
  std::ranges::replace_if(
      name, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return fmt::format("\"{:.200}\"", name.empty() ? "?" : name);
}

std::string definitions() {
  using Fields = std::vector<std::string_view>;
  const Fields type{"Alias string", "Type string", "Name string"};
  const std::vector<std::pair<std::string_view, Fields>> events{
      {"DefineContainerType", type},
      {"DefineStateType", type},
      {"CreateContainer", {"Time date", "Alias string", "Type string", "Container string", "Name string"}},
      {"DestroyContainer", {"Time date", "Type string", "Name string"}},
      {"PushState", {"Time date", "Type string", "Container string", "Value string"}},
      {"PopState", {"Time date", "Type string", "Container string"}}};
  std::string text;
  for (int number = 0; const auto& [name, fields] : events)
    text += fmt::format("%EventDef Paje{} {}\n% {}\n%EndEventDef\n", name, number++, fmt::join(fields, "\n% "));
  return text + "0 P 0 Processor\n1 T P Task\n";
}

}  // namespace

std::string paje_trace(std::vector<TaskExecution> executions, const std::function<std::string(int)>& task_name) {
  std::ranges::stable_sort(executions, {},
                           [](const TaskExecution& execution) { return std::pair(execution.start, execution.finish); });
  seat(executions);
  std::vector<std::pair<double, std::string>> events;
  std::set<int> processors;
  for (const auto& [task, processor, start, finish] : executions) {
    processors.insert(processor);
    events.emplace_back(start, fmt::format("4 {:.9f} T p{} {}\n", start, processor, quoted(task_name(task))));
    events.emplace_back(finish, fmt::format("5 {:.9f} T p{}\n", finish, processor));
  }
  std::ranges::stable_sort(events, {}, [](const auto& event) { return event.first; });
  std::string text = definitions();
  for (const int processor : processors)
    text += fmt::format("2 0 p{} P 0 \"processor {}\"\n", processor, processor + 1);
  for (const auto& [time, line] : events) text += line;
  for (const int processor : processors) text += fmt::format("3 {:.9f} P p{}\n", events.back().first, processor);
  return text;
}

}  // namespace peps
