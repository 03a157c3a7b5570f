// Processors, and the network between them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "peps/model/operators.hpp"

namespace peps {

class Settings;

struct Platform {
  static constexpr int most_processors = 1'000'000;

  struct Processor {
    double speed = 1;         ///< A task takes its duration over this.
    double failure_rate = 0;  ///< While it is busy.
  };

  std::vector<Processor> processors = {};  ///< With none, there are as many as needed and transfers are free.
  double bandwidth = infinity;             ///< In bytes for each unit of time, between any two processors.
  double latency = 0;
  bool states_bandwidth = false;  ///< If not, an infinite one may be an oversight, and draws a warning.

  [[nodiscard]] bool can_fail() const;

  /// Throws `InputError` if the count is out of range.
  static Platform alike(double count);
};

/// From the keys `processors`, `bandwidth` and `latency`.
Platform read_platform(const Settings& settings);

/// From settings of those keys alone.
Platform read_platform_alone(const Settings& settings);

/// From a TOML file of those keys alone.
Platform load_platform(const std::filesystem::path& path);

}  // namespace peps
