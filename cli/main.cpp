// Runs the command that was asked for, and turns what happens into an exit status.
#include <fmt/format.h>

#include <csignal>
#include <iostream>

#include "arguments.hpp"

namespace peps::cli {
namespace {

void refuse_same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  const auto resolved = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  };
  if (a.empty() || b.empty()) return;
  if ((resolved(a).empty() || resolved(a) != resolved(b)) && !std::filesystem::equivalent(a, b, ignored)) return;
  throw InputError(fmt::format("writing {} would overwrite another file of this command", b));
}

void check_files(const Arguments& arguments) {
  std::vector<std::string> files{arguments.input, arguments.points, arguments.workflow.platform};
  files.insert(files.end(), arguments.property_files.begin(), arguments.property_files.end());
  files.insert(files.end(), arguments.workflow.schedules.begin(), arguments.workflow.schedules.end());
  for (const std::string& written : {arguments.to.output, arguments.to.save, arguments.to.trace}) {
    for (const std::string& other : files) refuse_same_file(other, written);
    files.push_back(written);
  }
}

Format format_of(const Arguments& arguments) {
  const std::string& output = arguments.to.output;
  for (const char* const ending : {".png", ".pdf", ".svg", ".jpg", ".xlsx", ".gz"}) {
    if (output.ends_with(ending))
      throw InputError(fmt::format("this writes text, and {} is not the name of a text file", output),
                       "end it in .csv or .json; plots come from the Python package");
  }
  if (arguments.to.format != Format::table) return arguments.to.format;
  if (output.ends_with(".csv")) return Format::csv;
  return arguments.resumes || output.ends_with(".json") || output.ends_with(".jsonl") ? Format::json : Format::table;
}

Status run_on_model(Arguments& arguments, Grid grid, Terminal& terminal) {
  if (!arguments.dialect.empty()) arguments.reading.dialect = dialect_named(arguments.dialect);
  if (arguments.times) arguments.question.times = parse_numbers(*arguments.times, "time");
  for (const std::string& file : arguments.property_files) arguments.reading.properties.push_back(read_source(file));
  for (const std::string& property : arguments.properties)
    arguments.reading.properties.push_back({"--property", property});
  arguments.reading.resources = arguments.question.options.resources;
  Model model(arguments.input == "-" ? read_standard_input() : read_source(arguments.input), arguments.reading);
  if (!arguments.points.empty())
    add_points(grid, read_source(arguments.points), model.identifiers(), arguments.reading.resources);
  static_cast<void>(model.constants(grid[0]));  // A misspelt name would fail every point.
  catch_signals();
  Job job{std::move(model),    std::move(grid), Shard::parse(arguments.shard), arguments.question, arguments.to.format,
          arguments.to.output, terminal};
  if (arguments.command == "check") return run_check(job);
  if (arguments.command == "export") return run_export(job, arguments.format);
  job.question.engine = engine_named(arguments.command);
  return run_study(job, arguments.resumes, arguments.to.save);
}

Status run(Arguments& arguments, Terminal& terminal) {
  SolveOptions& options = arguments.question.options;
  options.method = method_named(arguments.method);
  if (!arguments.memory.empty()) options.resources.memory = parse_bytes(arguments.memory);
  options.resources.progress = terminal.hook();
  options.validate();
  arguments.question.sampling.resources = options.resources;
  Grid grid;
  for (const std::string& definition : arguments.definitions) grid.add(definition);
  if (arguments.to.output == "-") arguments.to.output.clear();
  arguments.to.format = format_of(arguments);
  check_files(arguments);
  const bool is_workflow = arguments.command == "makespan" || arguments.command == "schedule";
  if (!is_workflow && arguments.command != "platform") return run_on_model(arguments, std::move(grid), terminal);
  catch_signals();
  if (!is_workflow) return run_platform(arguments.input, grid, arguments.question.sampling, arguments.to, terminal);
  arguments.workflow.options.sampling = arguments.question.sampling;
  run_makespan(arguments.input, arguments.workflow, arguments.command == "schedule", arguments.to, terminal);
  return Status::ok;
}

int exit_status(Status status) { return std::array{0, 2, 3, 3}[static_cast<std::size_t>(status)]; }

int run(int argc, char** argv, Terminal& terminal) {
  std::variant<Arguments, int> read = read_arguments(argc, argv);
  return read.index() == 0 ? exit_status(run(get<0>(read), terminal)) : get<1>(read);
}

}  // namespace
}  // namespace peps::cli

int main(int argc, char** argv) {
  using namespace peps::cli;      // NOLINT(google-build-using-namespace)
  std::signal(SIGXFSZ, SIG_IGN);  // A file that may grow no more is then an error, like a full disk.
  Terminal terminal;
  try {
    return run(argc, argv, terminal);
  } catch (const peps::Interrupted&) {
    return 128 + pending_signal();
  } catch (const peps::InputError& error) {
    terminal.say(error.what());
    return exit_status(peps::Status::bad_input);
  } catch (const peps::Error& error) {
    terminal.say(error.what());
  } catch (const std::exception& error) {
    terminal.say(std::string("error: ") + error.what());
  }
  return pending_signal() != 0 ? 128 + pending_signal() : exit_status(peps::Status::no_answer);
}
