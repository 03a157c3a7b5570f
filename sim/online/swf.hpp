// Rigid jobs, and the Standard Workload Format.
#pragma once

#include <optional>
#include <vector>

#include "peps/base/error.hpp"
#include "peps/base/resources.hpp"

namespace peps {

struct RigidJob {
  double submitted;
  double runtime;  ///< At most what was requested.
  double requested;
  int size;
  int queue = -1;
};

struct Log {
  std::vector<RigidJob> jobs;  ///< In order of submission.
  int processors = 0;
  std::vector<std::string> warnings = {};
};

/// By default the processors are those that the header states. Jobs that never ran, or that do not fit, are left out
/// with a warning. Throws `InputError`.
Log read_swf(Source source, std::optional<int> processors, const Resources& resources = {});

}  // namespace peps
