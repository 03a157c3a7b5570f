#include "commands.hpp"

#include "parser/export/export.hpp"

namespace peps::cli {

Status Job::for_each_point(const std::function<Status(const Parameters&)>& work) {
  Status worst = Status::ok;
  for (std::size_t point = 0; point < grid.size(); ++point) {
    if (!shard.has(point)) continue;
    terminal.set_point(point, grid.size());
    resources.report("reading");
    worst = worse(worst, work(grid[point]));
  }
  return worst;
}

Status run_export(Job& job, const Model& model, const std::string& format) {
  if (job.grid.size() > 1) throw InputError("export takes one value for each parameter, not a sweep");
  const Network network = model.network(job.grid[0], job.resources);
  for (const std::string& warning : network.warnings) job.terminal.say(warning);
  Output output(job.to.output, job.terminal.sayer());
  exporter(format)(network, output.stream(), job.resources);
  output.finish_part(true);
  output.commit();
  return Status::ok;
}

}  // namespace peps::cli
