#include "arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <iostream>

namespace peps::cli {
namespace {

// One command, to which groups of options are added.
class Command {
 public:
  Command(CLI::App& app, Arguments& arguments, const std::string& name, const std::string& summary)
      : app_(*app.add_subcommand(name, summary)), given_(arguments) {
    app_.callback([&arguments, name] { arguments.command = name; });
  }

  template <class Value>
  CLI::Option* option(const std::string& name, const std::string& type, Value& value, const std::string& help) {
    return app_.add_option(name, value, help)->type_name(type)->allow_extra_args(false);
  }

  Command& input(const std::string& name, const std::string& help) {
    option(name, "", given_.input, help)->required();
    option("--threads", "N", given_.question.options.resources.threads, "Default: as many as the process may use");
    option("--memory", "SIZE", given_.memory, "As 512M or 8G. Default: what the process may use");
    option("-o,--output", "FILE", given_.to.output, "Writes to a file, not to standard output");
    return *this;
  }

  Command& definitions(const std::string& what) {
    option("-D", "NAME=VALUE", given_.definitions,
           "Overrides " + what + "; a list (1,2,5) or a range (1:10, 0:0.1:1) sweeps it");
    return *this;
  }

  Command& model() {
    input("MODEL", "A .san file, a PRISM CTMC (.sm, .prism), or - for SAN on standard input")
        .definitions("an identifier");
    option("--dialect", "NAME", given_.dialect, "modern, peps2003 or peps2007, for a file that states none");
    option("--result", "NAME=EXPR", given_.reading.results, "Adds a result");
    option("--property", "TEXT", given_.properties, "Adds a result in PRISM's property language");
    option("--properties", "FILE", given_.property_files, "Adds a file of them");
    return *this;
  }

  Command& rows() {
    const auto flag = [&](const std::string& name, Format format, const std::string& help) {
      return app_.add_flag_callback(
          name, [&to = given_.to, format] { to.format = format; }, help);
    };
    flag("--json", Format::json, "One JSON line for each answer")
        ->excludes(flag("--csv", Format::csv, "One CSV row for each answer"));
    return *this;
  }

  Command& sweep() {
    option("--points", "FILE.csv", given_.points, "Sweeps the rows of a table whose header has names as for -D");
    option("--shard", "I/N", given_.shard, "Takes one share of the points, for a job array");
    return rows();
  }

  // After any files that go with the rows, which it cannot add to.
  Command& resume() {
    CLI::Option* const flag =
        app_.add_flag("--resume", given_.to.resumes, "Skips the points that the output file holds, and adds the rest")
            ->needs("--output");
    for (const char* const name : {"--save", "--trace"}) {
      if (CLI::Option* const other = app_.get_option_no_throw(name)) flag->excludes(other);
    }
    return *this;
  }

  Command& lumping() {
    app_.add_flag_callback(
        "--no-lumping", [&options = given_.question.options] { options.lumping = false; },
        "For experts: tells all replicas apart");
    return *this;
  }

  Command& study(const std::string& saved) {
    model().lumping().sweep();
    app_.add_flag("--marginals", given_.reading.marginals, "Adds the probability of each state of each automaton");
    option("--save", "FILE.csv", given_.to.save, "Writes " + saved);
    return resume();
  }

  Command& times() {
    option("--time", "T,...", given_.times, "At these times, or numbers of slots: a list or a range");
    return *this;
  }

  Command& phases() {
    option("--phases", "N", given_.question.options.phases,
           "Fits this many to each delay that is not made of them. There is then no bound");
    return *this;
  }

  Command& solving() {
    app_.add_flag("--sensitivity", given_.question.sensitivity,
                  "Adds the derivative of each result for each real parameter");
    option("--tolerance", "X", given_.question.options.tolerance, "The relative error to prove")->capture_default_str();
    option("--method", "NAME", given_.method, fmt::format("For experts: {}", fmt::join(method_names(), ", ")));
    return *this;
  }

  Command& sampling() {
    SampleOptions& options = given_.question.sampling;
    option("--samples", "N", options.samples, "How many");
    option("--precision", "X", options.precision, "Goes on until each interval is within this share of its value");
    option("--seed", "S", options.seed, "One seed gives the same numbers for any number of threads")
        ->capture_default_str();
    return *this;
  }

  Command& workflow() {
    WorkflowArguments& given = given_.workflow;
    input("WORKFLOW", "WfFormat (.json), Pegasus DAX (.xml, .dax), .stg, DOT (.dot, .gv) or a task table (.csv, .tsv)")
        .definitions("processors, durations, transfers, deadline, scheduler, method or a key of the platform")
        .sweep()
        .sampling();
    option("--processors", "N,...", given.processors, "By default as many as needed, with free transfers")
        ->excludes(option("--platform", "FILE.toml", given.platform, "Speeds, failure rates, bandwidth and latency"));
    option("--durations", "LAW", given.durations, "Keeps each task's mean: fixed, exponential, gamma(cv=0.3), ...");
    option("--transfers", "LAW", given.transfers, "The same for transfers");
    option("--deadline", "T", given.options.deadline, "Adds the probability of meeting it");
    option("--method", "NAME", given.options.method, fmt::format("{}", fmt::join(makespan_methods(), ", ")));
    app_.add_flag("--cycle", given.options.cycle, "Adds the time for each round, if the graph is repeated for ever");
    option("--save", "FILE.csv", given_.to.save, "Writes the schedule, with each task's criticality");
    return trace().resume();
  }

  Command& trace() {
    option("--trace", "FILE", given_.to.trace, "Writes the first sample as a Paje trace");
    return *this;
  }

 private:
  CLI::App& app_;
  Arguments& given_;
};

void declare(CLI::App& app, Arguments& given) {
  app.set_version_flag("--version", "peps " PEPS_VERSION);
  app.require_subcommand(0, 1);
  const auto add = [&](const std::string& name, const std::string& summary) {
    return Command(app, given, name, summary);
  };
  add("solve", "Results in the long run or at given times, each with a proved error bound")
      .study("the probability of every state")
      .times()
      .phases()
      .solving();
  add("sample", "Long-run estimates from exact samples, for models too large to solve")
      .study("the samples")
      .phases()
      .sampling();
  add("simulate", "Estimates from trajectories").study("the first trajectory").times().sampling();
  add("check", "Sizes, the memory needed, deadlocks, and events and states that look wrong").model().lumping().sweep();
  add("export", "The model in another tool's format")
      .model()
      .option("--to", "FORMAT", given.format, "prism, mtx (Matrix Market) or dot (Graphviz)")
      ->required();
  Command makespan = add("makespan", "When a scheduled task graph will finish").workflow();
  makespan
      .option("--scheduler", "NAME,...", given.workflow.schedulers,
              fmt::format("{}", fmt::join(scheduler_names(), ", ")))
      ->delimiter(',');
  makespan.option("--schedule", "FILE.csv", given.workflow.schedules, "Your own, with the columns task and processor");
  add("schedule", "Schedules that trade the makespan against its deviation or against reliability")
      .workflow()
      .option("--against", "NAME", given.workflow.against, "robustness or reliability")
      ->capture_default_str();
  add("platform", "A scheduler that decides as it runs, on a cluster or a grid")
      .input("SCENARIO", "A .toml file")
      .definitions("a key")
      .sweep()
      .sampling()
      .trace()
      .resume();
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

}  // namespace

std::variant<Arguments, int> read_arguments(int argc, char** argv) {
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
  if (!arguments.command.empty()) return arguments;
  std::cerr << app.help();
  return 2;
}

}  // namespace peps::cli
