#include "distribution.hpp"

#include "../peps/diagram.hpp"
#include "../peps/vector.hpp"

namespace peps {

Distribution::Distribution(std::vector<Automaton> automata, std::shared_ptr<const Diagram> diagram, Set states,
                           Vector probabilities, double error)
    : automata_(std::move(automata)),
      diagram_(std::move(diagram)),
      states_(states),
      probabilities_(std::make_shared<const Vector>(std::move(probabilities))),
      error_(error) {}

std::span<const double> Distribution::probabilities() const { return *probabilities_; }

State Distribution::state(std::size_t index) const { return diagram_->unrank(states_, static_cast<double>(index)); }

}  // namespace peps
