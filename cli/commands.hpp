// The commands, and what the command line tells them.
#pragma once

#include <cstdint>

#include "study/output.hpp"
#include "study/study.hpp"
#include "terminal.hpp"

namespace peps::cli {

enum class Format : std::uint8_t { table, json, csv };

/// Where a command's answers go. A name is empty if that file is not wanted, or for standard output.
struct Destinations {
  Format format;
  std::string output;
  std::string save;
  std::string trace;
  bool resumes = false;
  bool numbers_files = false;  ///< Even if there is only one row to save or trace.
};

struct Job {
  Grid grid;
  Shard shard;
  Destinations to;
  Resources resources;
  Terminal& terminal;

  /// Does the work for each of the shard's points, and returns the worst status.
  Status for_each_point(const std::function<Status(const Parameters&)>& work);
};

Status run_study(Job& job, Study& study);
Status run_check(Job& job, const Model& model, bool lumping);
Status run_export(Job& job, const Model& model, const std::string& format);

}  // namespace peps::cli
