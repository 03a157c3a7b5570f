// Reads the command line, and turns what happens into an exit status.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "commands.hpp"

namespace peps::cli {
namespace {

struct Arguments {
  std::string command;
  std::string model;
  std::vector<std::string> definitions;
  std::string dialect;
  std::string memory;
  std::string output;
  bool json = false;
  bool csv = false;
  ReadOptions reading;
  Question question;
  std::string points;
  std::vector<std::string> properties;
  std::vector<std::string> property_files;
  std::string shard = "1/1";
  bool resumes = false;
  std::string method = method_names()[0];
  std::optional<std::string> times;
  std::string save;
  std::string format;
};

CLI::App* add_command(CLI::App& app, const std::string& name, const std::string& summary, Arguments& arguments) {
  CLI::App* const command = app.add_subcommand(name, summary);
  command->callback([&arguments, name] { arguments.command = name; });
  command
      ->add_option("MODEL", arguments.model, "A .san file, a PRISM CTMC (.sm, .prism), or - for SAN on standard input")
      ->required()
      ->type_name("");
  command
      ->add_option("-D", arguments.definitions,
                   "Overrides an identifier; a list (1,2,5) or a range (1:10, 0:0.1:1) sweeps it")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command->add_option("--dialect", arguments.dialect, "modern, peps2003 or peps2007, for a file that states none")
      ->type_name("NAME");
  command
      ->add_option("--threads", arguments.question.options.resources.threads, "Default: as many as the process may use")
      ->type_name("N");
  command->add_option("--memory", arguments.memory, "As 512M or 8G. Default: what the process may use")
      ->type_name("SIZE");
  command->add_option("-o,--output", arguments.output, "Writes to a file, not to standard output")->type_name("FILE");
  command->add_option("--result", arguments.reading.results, "Adds a result")
      ->type_name("NAME=EXPR")
      ->allow_extra_args(false);
  command->add_option("--property", arguments.properties, "Adds a result in PRISM's property language")
      ->type_name("TEXT")
      ->allow_extra_args(false);
  command->add_option("--properties", arguments.property_files, "Adds a file of them")
      ->type_name("FILE")
      ->allow_extra_args(false);
  if (name == "export") return command;
  command->add_flag_callback(
      "--no-lumping", [&arguments] { arguments.question.options.lumping = false; },
      "For experts: tells all replicas apart");
  command->add_option("--points", arguments.points, "Sweeps the rows of a table whose header names identifiers")
      ->type_name("FILE.csv");
  command->add_option("--shard", arguments.shard, "Takes one share of the points, for a job array")->type_name("I/N");
  CLI::Option* const json = command->add_flag("--json", arguments.json, "One JSON line for each point and time");
  command->add_flag("--csv", arguments.csv, "One CSV row for each point and time")->excludes(json);
  return command;
}

CLI::App* add_study(CLI::App& app, const std::string& name, const std::string& summary, const std::string& saved,
                    Arguments& arguments) {
  CLI::App* const command = add_command(app, name, summary, arguments);
  if (name != "sample") {
    command->add_option("--time", arguments.times, "At these times, or numbers of slots: a list or a range")
        ->type_name("T,...");
  }
  command->add_flag("--marginals", arguments.reading.marginals, "Adds the probability of each state of each automaton");
  CLI::Option* const save = command->add_option("--save", arguments.save, "Writes " + saved)->type_name("FILE.csv");
  command->add_flag("--resume", arguments.resumes, "Skips the points that the output file holds, and adds the rest")
      ->needs("--output")
      ->excludes(save);
  return command;
}

void add_sampling(CLI::App& command, SampleOptions& sampling) {
  command.add_option("--samples", sampling.samples, "How many")->type_name("N");
  command
      .add_option("--precision", sampling.precision, "Goes on until each interval is within this share of its value")
      ->type_name("X");
  command.add_option("--seed", sampling.seed, "One seed gives the same numbers for any number of threads")
      ->type_name("S")
      ->capture_default_str();
}

void declare(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", "peps " PEPS_VERSION);
  app.require_subcommand(0, 1);
  CLI::App* const solve =
      add_study(app, "solve", "Results in the long run or at given times, each with a proved error bound",
                "the probability of every state", arguments);
  solve->add_flag("--sensitivity", arguments.question.sensitivity,
                  "Adds the derivative of each result for each real parameter");
  solve->add_option("--tolerance", arguments.question.options.tolerance, "The relative error to prove")
      ->type_name("X")
      ->capture_default_str();
  solve->add_option("--method", arguments.method, fmt::format("For experts: {}", fmt::join(method_names(), ", ")))
      ->type_name("NAME");
  add_sampling(*add_study(app, "sample", "Long-run estimates from exact samples, for models too large to solve",
                          "the samples", arguments),
               arguments.question.sampling);
  add_sampling(*add_study(app, "simulate", "Estimates from trajectories", "the first trajectory", arguments),
               arguments.question.sampling);
  add_command(app, "check", "Sizes, the memory needed, deadlocks, and events and states that look wrong", arguments);
  add_command(app, "export", "The model in another tool's format", arguments)
      ->add_option("--to", arguments.format, "prism, mtx (Matrix Market) or dot (Graphviz)")
      ->required()

      ->type_name("FORMAT");
}

// The nearest command or option to the first word that was not understood.
std::string nearest_word(const CLI::App& app) {
  const std::vector<std::string> unknown = app.remaining(true);
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) {
    known.push_back(command->get_name());
    for (const CLI::Option* option : command->get_options()) {
      if (command->parsed()) known.push_back(option->get_name());
    }
  }
  return unknown.empty() ? "" : suggestion(unknown[0].substr(0, unknown[0].find('=')), known);
}

std::vector<double> parse_times(const std::optional<std::string>& text) {
  std::vector<double> times;
  for (const Parameter::Value& value : text ? parse_values(*text) : std::vector<Parameter::Value>()) {
    if (const auto* word = std::get_if<std::string>(&value))
      throw InputError(fmt::format("the time '{}' is not a number", *word));
    times.push_back(std::get<double>(value));
  }
  return times;
}

void refuse_same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  const auto resolved = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  };
  if (a.empty() || b.empty()) return;
  if ((resolved(a).empty() || resolved(a) != resolved(b)) && !std::filesystem::equivalent(a, b, ignored)) return;
  throw InputError(fmt::format("writing {} would overwrite another file of this command", b));
}

Status run(Arguments& arguments, Terminal& terminal) {
  SolveOptions& options = arguments.question.options;
  options.method = method_named(arguments.method);
  if (!arguments.memory.empty()) options.resources.memory = parse_bytes(arguments.memory);
  options.resources.progress = terminal.hook();
  options.validate();
  if (!arguments.dialect.empty()) arguments.reading.dialect = dialect_named(arguments.dialect);
  Grid grid;
  for (const std::string& definition : arguments.definitions) grid.add(definition);
  arguments.question.times = parse_times(arguments.times);
  if (arguments.output == "-") arguments.output.clear();
  refuse_same_file(arguments.model, arguments.output);
  refuse_same_file(arguments.model, arguments.save);
  refuse_same_file(arguments.points, arguments.output);
  refuse_same_file(arguments.points, arguments.save);
  refuse_same_file(arguments.output, arguments.save);
  const bool is_csv = arguments.csv || (!arguments.json && arguments.output.ends_with(".csv"));
  const bool is_json = arguments.json || arguments.resumes || arguments.output.ends_with(".json") ||
                       arguments.output.ends_with(".jsonl");

  for (const std::string& file : arguments.property_files) {
    refuse_same_file(file, arguments.output);
    arguments.reading.properties.push_back(read_source(file));
  }
  for (const std::string& property : arguments.properties)
    arguments.reading.properties.push_back({"--property", property});
  Model model(arguments.model == "-" ? read_source(std::cin, "<stdin>") : read_source(arguments.model),
              arguments.reading);
  if (!arguments.points.empty()) add_points(grid, read_source(arguments.points), model.identifiers());
  static_cast<void>(model.constants(grid[0]));  // A misspelt name would fail every point.
  catch_signals();
  Job job{std::move(model),
          std::move(grid),
          Shard::parse(arguments.shard),
          arguments.question,
          is_csv    ? Format::csv
          : is_json ? Format::json
                    : Format::table,
          arguments.output,
          terminal};
  if (arguments.command == "check") return run_check(job);
  if (arguments.command == "export") return run_export(job, arguments.format);
  job.question.engine = engine_named(arguments.command);
  return run_study(job, arguments.resumes, arguments.save);
}

int exit_status(Status status) { return std::array{0, 2, 3}[static_cast<std::size_t>(status)]; }

int run(int argc, char** argv, Terminal& terminal) {
  CLI::App app("Performance models of parallel systems, solved with proved error bounds.", "peps");
  Arguments arguments;
  declare(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string nearest = nearest_word(app);
    throw InputError(error.what(), nearest.empty() ? "--help lists the commands and options" : nearest);
  }
  if (!arguments.command.empty()) return exit_status(run(arguments, terminal));
  std::cerr << app.help();
  return exit_status(Status::bad_input);
}

}  // namespace
}  // namespace peps::cli

int main(int argc, char** argv) {
  using namespace peps::cli;  // NOLINT(google-build-using-namespace)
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
