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

/// Keeps work that cannot foresee its size, such as reading a file, within the memory and open to interruption. It
/// measures how much the process has grown, so the work need not account for its own tables.
class Watchdog {
 public:
  /// `stage` is as in "reading the model". `held` is what earlier stages still hold. The resources must outlive it.
  Watchdog(const Resources& resources, std::string_view stage, double held = 0)
      : resources_(resources), stage_(stage), held_(held) {}

  /// Call it about once a microsecond of work. Throws `LimitError` or `Interrupted`.
  void tick() {
    if (++ticks_ % period == 0) check();
  }
  /// Throws `LimitError` unless there is room for so many more bytes.
  void require(double bytes) const;
  /// As last measured.
  [[nodiscard]] double bytes() const { return held_ + grown_; }

 private:
  static constexpr unsigned period = 1U << 12U;

  void check();

  const Resources& resources_;
  std::string_view stage_;
  double held_;
  double grown_ = 0;
  std::optional<double> resident_at_first_;
  unsigned ticks_ = 0;
};

/// Reads a size such as `512M`, `1.5GB` or `8GiB`. Every prefix is a power of 1024.
double parse_bytes(std::string_view text);

std::string format_bytes(double bytes);

/// With thousands separated while the count is exact, then in scientific notation.
std::string format_count(double count);

}  // namespace peps
