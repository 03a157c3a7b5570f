// Answers for delays that can only be approximated by phases.
#pragma once

#include "peps/results/solution.hpp"
#include "peps/rewrite/phases.hpp"

namespace peps {

/// What `answer` gives for the network with its delays expanded. If phases had to be fitted, the results lose their
/// errors, and gain how much they change with twice as many.
std::vector<Solution> with_phases(const Network& network, const Expansion& expansion,
                                  const std::function<std::vector<Solution>(const Network&)>& answer);

}  // namespace peps
