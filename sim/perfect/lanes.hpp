// Boxes of many samples at once, one in each vector lane. Every move is applied at every step, in the lanes that drew
// it, so this pays while the moves are few.
#pragma once

#include <cstdint>

#include "sim/moves/random_map.hpp"
#include "sim/statistics/pulse.hpp"
#include "sim/statistics/sampling.hpp"

namespace peps {

constexpr std::size_t sample_lanes = 4 * WordBlock::lanes;

[[nodiscard]] bool suits_lanes(const RandomMaps& maps);

struct LaneRun {
  std::span<const std::uint64_t> samples;  ///< At most `sample_lanes`.
  std::span<const Range> start;
  std::uint64_t horizon;                  ///< A multiple of the period.
  std::uint64_t period;                   ///< A multiple of `RandomMaps::steps_per_counter`.
  std::vector<Range> boxes = {};          ///< Receives each sample's box at time 0.
  std::vector<std::uint64_t> steps = {};  ///< Receives how many it took, in whole periods, to become a single state.
};

void run_lanes(const RandomMaps& maps, LaneRun& run, const Pulse& pulse);

}  // namespace peps
