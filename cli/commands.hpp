// The commands, and what the command line tells them.
#pragma once

#include <functional>

#include "study/output.hpp"
#include "terminal.hpp"

namespace peps::cli {

enum class Format : std::uint8_t { table, json, csv };

/// Where a command's answers go. A name is empty if that file is not wanted.
struct Destinations {
  Format format;
  std::string output;
  std::string save;
  std::string trace;
};

struct Job {
  Model model;
  Grid grid;
  Shard shard;
  Question question;
  Format format;
  std::string output;  ///< Empty for standard output.
  Terminal& terminal;

  /// Does the work for each of the shard's points, and returns the worst status.
  Status for_each_point(const std::function<Status(const Parameters&)>& work);
};

/// Solves, samples or simulates. `save` is empty if no states are wanted.
Status run_study(Job& job, bool resumes, const std::string& save);
Status run_platform(const std::string& path, const Grid& grid, SampleOptions options, const Destinations& to,
                    Terminal& terminal);
Status run_check(Job& job);
Status run_export(Job& job, const std::string& format);

}  // namespace peps::cli
