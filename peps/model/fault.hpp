// The errors for a state that can be reached, and in which the model makes no sense.
#pragma once

#include "peps/model/network.hpp"

namespace peps {

/// One of these events has a bad rate, routing factor or target there.
[[noreturn]] void refuse_move(const Network& network, std::span<const Event> suspects, const State& state);

/// The function written at `place` is not finite there.
[[noreturn]] void refuse_value(const Network& network, const Place& place, double value, const State& state);

}  // namespace peps
