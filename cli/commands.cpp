#include "commands.hpp"

#include "solution_writer.hpp"
#include "state_writer.hpp"
#include "study/json.hpp"
#include "study/store.hpp"

namespace peps::cli {
namespace {

std::vector<Row> solve_point(Study& study, const Parameters& parameters, Terminal& terminal) {
  std::vector<Row> rows = study.rows(parameters);
  for (const std::string& warning : rows[0].solution.warnings) terminal.say(warning);
  if (rows[0].status != Status::ok) terminal.say(rows[0].message);
  terminal.clear();
  return rows;
}

Status resume(Job& job, Study& study) {
  Store store(job.output, study, job.format == Format::csv ? std::optional(Columns(study, job.grid)) : std::nullopt);
  return job.for_each_point([&](const Parameters& parameters) {
    if (const std::optional<Status> held = store.status_of(parameters)) {
      if (held != Status::ok)
        job.terminal.say("warning: " + job.output + " holds points that failed; remove their rows to try them again");
      return *held;
    }
    const std::vector<Row> rows = solve_point(study, parameters, job.terminal);
    std::vector<std::string> lines;
    for (const Row& row : rows) lines.push_back(store.line_of(row));
    store.add(lines);
    return rows[0].status;
  });
}

}  // namespace

Status Job::for_each_point(const std::function<Status(const Parameters&)>& work) {
  Status worst = Status::ok;
  for (std::size_t point = 0; point < grid.size(); ++point) {
    if (!shard.has(point)) continue;
    terminal.set_point(point, grid.size());
    question.options.resources.report("reading");
    worst = worse(worst, work(grid[point]));
  }
  return worst;
}

Status run_study(Job& job, bool resumes, const std::string& save) {
  job.question.options.distribution = job.question.sampling.keep = !save.empty();
  Study study(job.model, job.question, job.grid.size() > 1);
  if (resumes) return resume(job, study);

  const bool is_single = job.grid.size() == 1 && job.question.times.size() <= 1;
  std::optional<Columns> columns;
  if (job.format == Format::csv || (job.format == Format::table && !is_single)) columns.emplace(study, job.grid);
  Output output(job.output, job.terminal.sayer());
  std::optional<Output> saved;
  std::optional<StateWriter> states;
  if (!save.empty()) states.emplace(saved.emplace(save, job.terminal.sayer()).stream(), job.question.options.resources);
  const int digits = table_digits(job.question.options.tolerance);
  bool has_header = false;
  const auto write = [&](const Row& row) {
    if (job.format == Format::json) return json_line(to_json(row, study));
    if (!columns) return single_table(row, digits);
    const bool is_first = !std::exchange(has_header, true);
    if (job.format == Format::csv) return (is_first ? columns->csv_header() : "") + columns->csv_row(row);
    return (is_first ? table_header(*columns, digits) : "") + table_row(*columns, row, digits);
  };
  const Status status = job.for_each_point([&](const Parameters& parameters) {
    const std::vector<Row> rows = solve_point(study, parameters, job.terminal);
    const bool is_ok = rows[0].status == Status::ok;
    for (const Row& row : rows) {
      if (is_ok || job.grid.size() > 1) output.stream() << write(row);
    }
    output.finish_part(is_ok);
    for (const Row& row : rows) {
      if (is_ok && states) states->write(row);
    }
    if (saved) saved->finish_part(is_ok);
    return rows[0].status;
  });
  output.commit();
  if (saved) saved->commit();
  return status;
}

Status run_export(Job& job, const std::string& format) {
  if (job.grid.size() > 1) throw InputError("export takes one value for each parameter, not a sweep");
  const Network network = job.model.network(job.grid[0], job.question.options.resources);
  for (const std::string& warning : network.warnings) job.terminal.say(warning);
  Output output(job.output, job.terminal.sayer());
  exporter(format)(network, output.stream(), job.question.options.resources);
  output.finish_part(true);
  output.commit();
  return Status::ok;
}

}  // namespace peps::cli
