// Trial runs, on random numbers of their own, that choose the bounding set and how far back samples start.
#pragma once

#include <cstdint>

#include "sim/perfect/bounding_set.hpp"
#include "sim/statistics/pulse.hpp"
#include "sim/statistics/sampling.hpp"

namespace peps {

struct Course {
  const Bounding* bounding;
  std::uint64_t horizon;  ///< Steps after which most samples are settled; a multiple of the period.
  std::uint64_t limit;    ///< Steps after which to give up on one.
};

/// A sample is settled once `functions` are, or with `needs_state` once it is a single state. Throws `LimitError` if no
/// bounding set gets there.
Course find_course(const RandomMaps& maps, const StateInvariants& invariants, std::span<const Expr> functions,
                   bool needs_state, const Pulse& pulse);

}  // namespace peps
