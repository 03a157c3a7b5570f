// Runs the command that was asked for, and turns what happens into an exit status.
#include <fmt/format.h>

#include <csignal>
#include <iostream>

#include "arguments.hpp"
#include "input/law_text.hpp"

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
  return arguments.to.resumes || output.ends_with(".json") || output.ends_with(".jsonl") ? Format::json : Format::table;
}

Model model_of(Arguments& arguments) {
  if (!arguments.dialect.empty()) arguments.reading.dialect = dialect_named(arguments.dialect);
  for (const std::string& file : arguments.property_files) arguments.reading.properties.push_back(read_source(file));
  for (const std::string& property : arguments.properties)
    arguments.reading.properties.push_back({"--property", property});
  arguments.reading.resources = arguments.question.options.resources;
  return Model(arguments.input == "-" ? read_standard_input() : read_source(arguments.input), arguments.reading);
}

Study model_study(Model model, const Arguments& arguments, bool is_sweep) {
  Question question = arguments.question;
  if (arguments.times) question.times = parse_numbers(*arguments.times, "time");
  if (arguments.command == "sample" || arguments.command == "simulate")
    question.engine = engine_named(arguments.command);
  question.options.distribution = question.sampling.keep = !arguments.to.save.empty();
  return {std::move(model), std::move(question), is_sweep};
}

Study workflow_study(const Arguments& arguments, Terminal& terminal) {
  const WorkflowArguments& given = arguments.workflow;
  WorkflowQuestion question{given.options};
  question.options.sampling = arguments.question.sampling;
  question.options.durations = parse_law(given.durations).shape;
  question.options.transfers = parse_law(given.transfers).shape;
  const auto workflow =
      std::make_shared<const Workflow>(load_workflow(arguments.input, question.options.sampling.resources));
  for (const std::string& warning : workflow->warnings) terminal.say(warning);
  for (const std::string& name : given.schedulers) question.contenders.push_back({name});
  for (const std::string& path : given.schedules)
    question.contenders.push_back({path, parse_schedule(read_source(path), *workflow)});
  if (!given.platform.empty()) question.platform = read_source(given.platform);
  if (arguments.command == "schedule") question.front = tradeoff_named(given.against);
  return {workflow, std::move(question)};
}

Study scenario_study(const Arguments& arguments) {
  SampleOptions options = arguments.question.sampling;
  options.keep = !arguments.to.trace.empty();
  return {read_source(arguments.input), options};
}

Status run_command(Arguments& arguments, Job& job) {
  const std::string& command = arguments.command;
  const bool is_workflow = command == "makespan" || command == "schedule";
  const std::optional<Model> model =
      is_workflow || command == "platform" ? std::nullopt : std::optional(model_of(arguments));
  catch_signals();
  Study study = model         ? model_study(*model, arguments, job.grid.size() > 1 || !arguments.points.empty())
                : is_workflow ? workflow_study(arguments, job.terminal)
                              : scenario_study(arguments);
  if (!arguments.points.empty()) study.add_points(job.grid, read_source(arguments.points));
  study.check(job.grid[0]);
  if (command == "check") return run_check(job, *model, arguments.question.options.lumping);
  if (command == "export") return run_export(job, *model, arguments.format);
  return run_study(job, study);
}

Status run(Arguments& arguments, Terminal& terminal) {
  SolveOptions& options = arguments.question.options;
  options.method = method_named(arguments.method);
  if (!arguments.memory.empty()) options.resources.memory = parse_bytes(arguments.memory);
  options.resources.progress = terminal.hook();
  options.validate();
  arguments.question.sampling.resources = options.resources;
  Grid grid;
  if (!arguments.workflow.processors.empty()) grid.add("processors=" + arguments.workflow.processors);
  for (const std::string& definition : arguments.definitions) grid.add(definition);
  if (arguments.to.output == "-") arguments.to.output.clear();
  arguments.to.format = format_of(arguments);
  check_files(arguments);
  arguments.to.numbers_files = arguments.command == "schedule";
  Job job{std::move(grid), Shard::parse(arguments.shard), arguments.to, options.resources, terminal};
  return run_command(arguments, job);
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
