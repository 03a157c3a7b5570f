// The program's dealings with a terminal: signals, messages and the progress bar.
#pragma once

#include <chrono>
#include <set>
#include <string>
#include <string_view>

#include <peps/peps.hpp>

namespace peps::cli {

/// From now on SIGINT and SIGTERM ask the work to stop. The program ends within a second even if it does not, and at
/// once on a second signal. Files are written so that this loses no finished row.
void catch_signals();

/// The signal that has arrived, or 0.
int pending_signal();

class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { clear(); }

  /// Draws a bar on standard error if that is a terminal, and stops the work on a signal.
  ProgressHook hook();
  void set_point(std::size_t point, std::size_t points);

  /// Erases the bar, before anything else is written.
  void clear();

  /// Writes a diagnostic, unless one with the same first line has been written.
  void say(std::string_view message);
  auto sayer() {
    return [this](std::string_view message) { say(message); };
  }

 private:
  void draw(const Progress& progress);

  bool is_terminal_;
  bool is_drawn_ = false;
  std::chrono::steady_clock::time_point next_draw_;
  std::string point_;
  std::set<std::string, std::less<>> said_;
};

}  // namespace peps::cli
