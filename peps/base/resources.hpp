// What a job may use, and the hook that watches it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace peps {

struct Progress {
  std::string_view stage;
  std::optional<double> fraction;  ///< Of this stage, where it is known.
};

/// Called often, on the thread that started the job. Returning false makes the job throw `Interrupted`.
using ProgressHook = std::function<bool(const Progress&)>;

/// The processors that this process may use: its affinity mask, capped by its cgroup's quota.
int available_threads();

/// The bytes that this process may use: the machine's memory, capped by its cgroup and its address-space limit.
double available_memory();

struct Resources {
  static constexpr int max_threads = 1024;

  int threads = available_threads();
  double memory = available_memory();  ///< In bytes.
  ProgressHook progress = {};

  /// Calls the hook, and throws `Interrupted` if it asks to stop.
  void report(std::string_view stage, std::optional<double> fraction = std::nullopt) const;

  /// Throws `LimitError` if `what` needs more than the memory.
  void require(double bytes, std::string_view what, std::string_view fix = {}) const;

  /// The same for tables that already take `bytes`, and may soon take half as much again.
  void require_growing(double bytes, std::string_view what, std::string_view fix = {}) const;

  /// What a job that holds `held` bytes may still take. All else that the process holds counts against its own limit.
  [[nodiscard]] double spare(double held) const;

  /// Runs `job` with at most `threads` threads. A process forked between jobs gets threads of its own.
  void run(const std::function<void()>& job) const;
  /// Runs a library call that takes no hook on a thread of its own, and reports until it ends. If this throws, the
  /// call is left to finish alone, so it must own all that it uses.
  void wait_for(std::string_view stage, std::function<void()> call) const;
};

/// Reads a size such as `512M`, `1.5GB` or `8GiB`. Every prefix is a power of 1024.
double parse_bytes(std::string_view text);

std::string format_bytes(double bytes);

/// With thousands separated while the count is exact, then in scientific notation.
std::string format_count(double count);

}  // namespace peps
