// The baseline for `peps sample`: a plain monotone sampler for long_line.san and nothing else. It follows the empty and
// the full line, doubling how far back they start, and keeps the events that it has drawn.
#include <array>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <tuple>
#include <vector>

namespace {

constexpr int queues = 20;
constexpr int capacity = 60;

// The first and the last entry stand for the outside, which can always give and take.
using Line = std::array<int, queues + 2>;

void move(Line& line, int event) {
  const int moves = static_cast<int>(line[event] > 0) & static_cast<int>(line[event + 1] < capacity);
  line[event] -= moves;
  line[event + 1] += moves;
  line.front() = 1;
  line.back() = 0;
}

Line draw(std::mt19937_64& random, std::vector<std::uint8_t>& events) {
  constexpr std::uint64_t tenths = 7 + 10 * queues;
  events.clear();
  for (std::size_t horizon = 1024;; horizon *= 2) {
    while (events.size() < horizon) {
      const std::uint64_t bits = random();
      for (const std::uint64_t half : {bits >> 32U, bits & UINT32_MAX})
        events.push_back(((half * tenths >> 32U) + 3) / 10);
    }
    Line empty{};
    Line full{};
    full.fill(capacity);
    for (Line* line : {&empty, &full}) std::tie(line->front(), line->back()) = std::pair(1, 0);
    for (std::size_t step = horizon; step-- > 0;) {
      move(empty, events[step]);
      move(full, events[step]);
    }
    if (empty == full) return empty;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int samples = argc > 1 ? std::stoi(argv[1]) : 1000;
  std::mt19937_64 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same on every run.
  std::vector<std::uint8_t> events;
  double total = 0;
  for (int sample = 0; sample < samples; ++sample) total += draw(random, events)[queues];
  std::printf("{\"last\": %f}\n", total / samples);
}
