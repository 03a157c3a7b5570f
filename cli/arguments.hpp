// The command line, as it was given.
#pragma once

#include "commands.hpp"

namespace peps::cli {

struct WorkflowArguments {
  std::string processors;
  std::string platform;
  std::vector<std::string> schedulers;
  std::vector<std::string> schedules;
  std::string durations = "fixed";
  std::string transfers = "fixed";
  std::string against = "robustness";
  MakespanOptions options;
};

struct Arguments {
  std::string command;
  std::string input;
  std::vector<std::string> definitions;
  std::string dialect;
  std::string memory;
  Destinations to{Format::table};
  ReadOptions reading;
  Question question;
  std::string points;
  std::vector<std::string> properties;
  std::vector<std::string> property_files;
  std::string shard = "1/1";

  std::string method = method_names()[0];
  std::optional<std::string> times;
  std::string format;
  WorkflowArguments workflow;
};

/// Throws `InputError`. If there is nothing to run, it prints the help or the version, and returns the exit status.
std::variant<Arguments, int> read_arguments(int argc, char** argv);

}  // namespace peps::cli
