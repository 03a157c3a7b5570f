// The random numbers of a block of samples: a row of variates of mean 1 for each task and each random transfer. They
// depend on the seed, the block and the problem, and not on the schedule, so schedules can be compared on the same
// draws.
#pragma once

#include <cstdint>

#include "sim/random/variates.hpp"
#include "sim/workflow/scheduling_problem.hpp"

namespace peps {

constexpr std::size_t block_samples = 32;

struct alignas(64) SampleRow : std::array<double, block_samples> {};

/// Where each row is. Those of one shape are together, so that they are drawn at once.
class DrawPlan {
 public:
  explicit DrawPlan(const SchedulingProblem& problem);

  [[nodiscard]] std::size_t rows() const { return ends_.back(); }
  /// Of an activity's variate.
  [[nodiscard]] std::uint32_t row_of(std::size_t variate) const { return row_of_[variate]; }

  void draw(std::uint64_t block, std::span<SampleRow> rows) const;

 private:
  std::uint64_t seed_;
  std::vector<Shape> shapes_;
  std::vector<std::size_t> ends_;  // By shape.
  std::vector<std::uint32_t> row_of_;
};

}  // namespace peps
