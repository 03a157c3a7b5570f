// The command line, as it was given.
#pragma once

#include "makespan_command.hpp"

namespace peps::cli {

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
  bool resumes = false;
  std::string method = method_names()[0];
  std::optional<std::string> times;
  std::string format;
  WorkflowArguments workflow;
};

/// Throws `InputError`. If there is nothing to run, it prints the help or the version, and returns the exit status.
std::variant<Arguments, int> read_arguments(int argc, char** argv);

}  // namespace peps::cli
