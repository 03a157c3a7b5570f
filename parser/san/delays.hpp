// Events that have a delay in place of a rate.
#pragma once

#include "parser/san/arcs.hpp"

namespace peps::text {

/// The routing factors of a delay only choose among its moves. Throws `InputError` for one that has no effect, and so
/// was meant as something else. Each of `parties` is the uses of the event in one automaton.
void refuse_idle_factors(std::span<const std::span<const Use>> parties, const Expressions& pool);

}  // namespace peps::text
