// Stretches of work, of which plans and runs are made.
#pragma once

#include <span>

namespace peps {

struct Stint {
  int task;
  int processor;
  double start;
  double finish;
};

/// Gives each stint with no processor the first that is free. They must be in order of their starts.
void seat(std::span<Stint> stints);

}  // namespace peps
