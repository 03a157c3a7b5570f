#include "terminal.hpp"

#include <fmt/format.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <utility>

namespace peps::cli {
namespace {

using namespace std::chrono_literals;

volatile std::sig_atomic_t signal_seen = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*alarm*/) { _exit(128 + signal_seen); };
  sigaction(SIGALRM, &action, nullptr);
  action.sa_handler = [](int signal) {
    constexpr itimerval grace{{0, 0}, {0, 800'000}};
    signal_seen = signal;
    setitimer(ITIMER_REAL, &grace, nullptr);
  };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

int pending_signal() { return signal_seen; }

Terminal::Terminal() : is_terminal_(isatty(STDERR_FILENO) != 0), next_draw_(std::chrono::steady_clock::now() + 300ms) {}

ProgressHook Terminal::hook() {
  return [this](const Progress& progress) {
    if (is_terminal_ && std::chrono::steady_clock::now() >= next_draw_) draw(progress);
    return pending_signal() == 0;
  };
}

void Terminal::set_point(std::size_t point, std::size_t points) {
  point_ = points > 1 ? fmt::format("point {} of {}: ", point + 1, points) : "";
}

void Terminal::draw(const Progress& progress) {
  constexpr int width = 24;
  next_draw_ = std::chrono::steady_clock::now() + 100ms;
  std::string bar = "...";
  if (progress.fraction && *progress.fraction >= 0) {
    const double done = std::min(*progress.fraction, 1.0);
    bar = fmt::format("[{:<{}}] {:3.0f}%", std::string(static_cast<std::size_t>(done * width), '#'), width, 100 * done);
  }
  std::cerr << fmt::format("\r\033[K{}{} {}", point_, progress.stage, bar);
  is_drawn_ = true;
}

void Terminal::clear() {
  if (std::exchange(is_drawn_, false)) std::cerr << "\r\033[K";
}

void Terminal::say(std::string_view message) {
  if (!said_.emplace(message.substr(0, message.find('\n'))).second) return;
  clear();
  const bool has_place = !message.starts_with("error: ") && !message.starts_with("warning: ");
  std::cerr << fmt::format("{}{}\n", has_place ? "" : "peps: ", message);
}

}  // namespace peps::cli
