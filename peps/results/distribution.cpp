#include "peps/results/distribution.hpp"

#include "peps/base/double_double.hpp"
#include "peps/kernels/vector.hpp"
#include "peps/states/decision_diagram.hpp"

namespace peps {

Distribution::Distribution(std::vector<Automaton> automata, std::shared_ptr<const DecisionDiagram> diagram,
                           StateSet states, Vector probabilities, double error)
    : automata_(std::move(automata)),
      diagram_(std::move(diagram)),
      states_(states),
      probabilities_(std::make_shared<const Vector>(std::move(probabilities))),
      error_(error) {}

std::span<const double> Distribution::probabilities() const { return *probabilities_; }

State Distribution::state(std::size_t index) const { return diagram_->unrank(states_, static_cast<double>(index)); }

std::vector<int> Distribution::states() const { return diagram_->members(states_); }

std::vector<double> Distribution::marginal(std::span<const int> automata) const {
  constexpr double most_cells = 1e8;
  double cells = 1;
  for (const int automaton : automata) cells *= automata_.at(automaton).size;
  if (cells > most_cells) throw LimitError("a joint marginal has at most 100,000,000 cells");
  std::vector<DoubleDouble> sums(static_cast<std::size_t>(cells));
  const double* next = probabilities_->data();
  diagram_->for_each_member(states_, [&](const State& state) {
    std::size_t cell = 0;
    for (const int automaton : automata) cell = cell * automata_[automaton].size + state[automaton];
    sums[cell] += *next++;
  });
  std::vector<double> table;
  table.reserve(sums.size());
  for (const DoubleDouble& sum : sums) table.push_back(sum.value());
  return table;
}

}  // namespace peps
