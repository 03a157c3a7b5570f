#include <utility>

#include "commands.hpp"
#include "input/csv.hpp"
#include "study/columns.hpp"
#include "study/json.hpp"
#include "study/text.hpp"

namespace peps::cli {
namespace {

// The status and the counts.
std::string csv_row(const Parameters& parameters, const Json& facts, bool with_header) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) names.push_back(csv_text(parameter.name));
  std::vector<std::string> cells = csv_texts(leading_cells(parameters, std::nullopt));
  const Json model = to_json({}, Findings());
  for (const auto& fact : model.items()) {
    if (!fact.value().is_number() && !fact.value().is_string()) continue;
    const Json value = facts.value(fact.key(), Json());
    names.push_back(fact.key());
    cells.push_back(value.is_number() ? value.dump() : value.is_string() ? value.get<std::string>() : "");
  }
  return (with_header ? csv_line(names) : "") + csv_line(cells);
}

}  // namespace

Status run_check(Job& job, const Model& model, bool lumping) {
  Output output(job.to.output, job.terminal.sayer());
  bool has_header = false;
  const auto write = [&](const Parameters& parameters, const Json& facts) {
    if (job.to.format == Format::json) output.stream() << json_line(facts);
    if (job.to.format == Format::csv) output.stream() << csv_row(parameters, facts, !std::exchange(has_header, true));
  };
  const Status worst = job.for_each_point([&](const Parameters& parameters) {
    Status status = Status::ok;
    try {
      const Findings findings = check(model.network(parameters, job.resources), {lumping, job.resources});
      for (const std::string& warning : findings.warnings) job.terminal.say(warning);
      job.terminal.clear();
      write(parameters, to_json(parameters, findings));
      if (job.to.format == Format::table)
        output.stream() << report(parameters, findings, job.resources.memory) << (job.grid.size() > 1 ? "\n" : "");
    } catch (...) {
      std::string message;
      std::tie(status, message) = current_failure();
      job.terminal.say(message);
      if (job.grid.size() > 1)
        write(parameters, {{"status", name_of(status)}, {"parameters", to_json(parameters)}, {"message", message}});
    }
    output.finish_part(status == Status::ok);
    return status;
  });
  output.commit();
  return worst;
}

}  // namespace peps::cli
