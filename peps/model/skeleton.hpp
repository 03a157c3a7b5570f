// What decides a network's reachable states.
#pragma once

#include <cstdint>
#include <vector>

#include "peps/model/network.hpp"

namespace peps {

/// Networks with equal skeletons have the same start and the same moves, though perhaps at other rates.
using Skeleton = std::vector<std::uint64_t>;

Skeleton skeleton_of(const Network& network);

}  // namespace peps
