#include "commands.hpp"

#include <fmt/core.h>

#include "solution_writer.hpp"

namespace peps::cli {
namespace {

Columns columns_of(const Job& job, bool has_time) {
  Columns columns{{}, has_time, {}};
  for (const Parameter& parameter : job.grid[0]) columns.parameters.push_back(parameter.name);
  if (job.format == Format::json || (job.format == Format::table && job.grid.size() == 1 && !has_time)) return columns;
  std::set<std::string> seen;
  for (std::size_t point = 0; point < job.grid.size() && (seen.empty() || job.model.reports_marginals()); ++point) {
    job.options.resources.report("reading");
    try {
      for (const Query& query : job.model.network(job.grid[point]).queries) {
        if (seen.insert(query.name).second) columns.results.push_back(query.name);
      }
    } catch (const InputError&) {
      continue;  // It is reported when its point is solved.
    }
  }
  return columns;
}

}  // namespace

Status Job::for_each_point(const std::function<void(const Parameters&, const Network&)>& work, const OnFailure& fail) {
  Status status = answered;
  bool any_answered = false;
  for (std::size_t point = 0; point < grid.size(); ++point) {
    const Parameters parameters = grid[point];
    terminal.set_point(point, grid.size());
    options.resources.report("reading");
    const auto failed = [&](Status why, std::string_view message) {
      terminal.say(message);
      if (status != bad_input) status = why;
      if (grid.size() > 1) fail(parameters, why == bad_input ? "bad_input" : "no_answer", message);
    };
    try {
      work(parameters, model.network(parameters));
      any_answered = true;
    } catch (const InputError& error) {
      failed(bad_input, error.what());
    } catch (const LimitError& error) {
      failed(no_answer, error.what());
    } catch (const std::bad_alloc&) {
      failed(no_answer, "error: the memory ran out");
    }
    output.flush();
    if (any_answered) output.keep();
  }
  if (any_answered) output.commit();
  return status;
}

Status run_solve(Job& job, const std::vector<double>& times, const std::string& save) {
  SolutionWriter writer(job.output.stream(), job.format, columns_of(job, !times.empty()),
                        job.grid.size() == 1 && times.size() <= 1, job.options.tolerance);
  std::optional<Output> saved;
  std::optional<DistributionWriter> distributions;
  if (!save.empty()) distributions.emplace(saved.emplace(save).stream());
  job.options.distribution = saved.has_value();
  const auto work = [&](const Parameters& parameters, const Network& network) {
    const std::vector<Solution> solutions =
        times.empty() ? std::vector{solve(network, job.options)} : solve_at(network, times, job.options);
    for (const std::string& warning : solutions[0].warnings) job.terminal.say(warning);
    for (const Solution& solution : solutions) {
      if (distributions) distributions->write(parameters, solution, job.options.resources);
    }
    job.terminal.clear();
    for (const Solution& solution : solutions) writer.write(parameters, solution);
    if (saved) saved->keep();
  };
  const Status status = job.for_each_point(work, [&](const Parameters& parameters, auto why, auto message) {
    if (times.empty()) writer.write_failure(parameters, std::nullopt, why, message);
    for (const double time : times) writer.write_failure(parameters, time, why, message);
  });
  if (saved && status == answered) saved->commit();
  return status;
}

Status run_export(Job& job, const std::string& format) {
  if (job.grid.size() > 1) throw InputError("export takes one value for each parameter, not a sweep");
  const auto work = [&](const Parameters&, const Network& network) {
    for (const std::string& warning : network.warnings) job.terminal.say(warning);
    (format == "mtx" ? export_matrix_market : export_dot)(network, job.output.stream(), job.options.resources);
  };
  return job.for_each_point(work, {});
}

}  // namespace peps::cli
