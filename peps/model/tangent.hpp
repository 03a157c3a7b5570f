// The derivative of a generator, as a sum of the generators of other networks.
#pragma once

#include "peps/model/network.hpp"

namespace peps {

struct TangentTerm {
  double coefficient;
  Network network;  ///< With the same automata. Where the derivative is undefined, it has a faulty move.
};

/// For the parameter of a network's pool, at its own value. A move may be in several terms, and cancel.
std::vector<TangentTerm> tangent_of(const Network& varied);

/// The network with a value in place of its parameter.
Network with_parameter(Network varied, double value);

}  // namespace peps
