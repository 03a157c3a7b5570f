// Workflows for tests.
#pragma once

#include <peps/peps.hpp>
#include <random>

namespace peps::test {

inline Workflow table(const std::string& text) { return parse_workflow({"tasks.csv", text}); }

inline Shape shape(const std::string& law) { return parse_law(law).shape; }

/// Some tasks take no time, and some dependencies carry data.
inline Workflow random_workflow(unsigned seed, int tasks, double parents = 1.5) {
  std::mt19937 random(seed);
  WorkflowBuilder builder("random");
  for (int task = tasks - 1; task >= 0; --task) {
    builder.add_task({std::to_string(task), random() % 8 == 0 ? 0 : 1 + static_cast<double>(random() % 90) / 10});
    for (int parent = 0; parent < task; ++parent) {
      if (std::bernoulli_distribution(std::min(0.6, parents / task))(random))
        builder.add_dependency(std::to_string(parent), std::to_string(task), static_cast<double>(random() % 4));
    }
  }
  return std::move(builder).finish();
}

inline Platform unlike_processors(int count) {
  Platform platform{.bandwidth = 1};
  for (int i = 0; i < count; ++i) platform.processors.push_back({1 + 0.5 * i, 0.001 * (1 + 2 * i * i)});
  return platform;
}

}  // namespace peps::test
