// The commands, and what the command line tells them.
#pragma once

#include <functional>

#include "output.hpp"
#include "terminal.hpp"
#include "text.hpp"

namespace peps::cli {

struct Job {
  Model model;
  Grid grid;
  Format format;
  SolveOptions options;
  Terminal& terminal;
  Output& output;

  using OnFailure = std::function<void(const Parameters&, std::string_view status, std::string_view message)>;

  /// Does the work for each point of the sweep, and writes each one out as it finishes. A point that fails is reported
  /// and loses no other. Returns the exit status.
  Status for_each_point(const std::function<void(const Parameters&, const Network&)>& work, const OnFailure& fail);
};

/// `times` is empty for the long run, and `save` is empty if the distribution is not wanted.
Status run_solve(Job& job, const std::vector<double>& times, const std::string& save);
Status run_check(Job& job);
Status run_export(Job& job, const std::string& format);

}  // namespace peps::cli
