#include "report.hpp"
#include "solution_writer.hpp"
#include "study/forecasts.hpp"

namespace peps::cli {

Status run_platform(const std::string& path, const Grid& grid, SampleOptions options, const Destinations& to,
                    Terminal& terminal) {
  const Source scenario = read_source(path);
  options.keep = !to.trace.empty();
  Status worst = Status::ok;
  Report report(to, terminal);
  report.write([&] {
    for (std::size_t point = 0; point < grid.size(); ++point) {
      terminal.set_point(point, grid.size());
      const ForecastRow row = forecast_row(scenario, grid[point], options);
      const Forecast& found = row.forecast;
      const bool is_ok = row.status == Status::ok;
      for (const std::string& message : is_ok ? found.solution.warnings : std::vector{row.message})
        terminal.say(message);
      terminal.clear();
      worst = worse(worst, row.status);
      if (!is_ok && grid.size() == 1) return;
      Entry entry{{},
                  found.solution.results,
                  to_json(row),
                  is_ok ? summary(found) + "\n\n" + result_table(found.solution.results, 9) : "",
                  is_ok};
      for (const Parameter& parameter : row.parameters) entry.labels.emplace_back(parameter.name, parameter.text());
      entry.labels.emplace_back("status", name_of(row.status));
      report.add(std::move(entry));
      report.finish_point();
      if (is_ok && options.keep) report.attach(to.trace, grid.size() == 1, paje_trace(found));
    }
  });
  return worst;
}

}  // namespace peps::cli
