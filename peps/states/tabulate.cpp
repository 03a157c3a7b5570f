#include "peps/states/tabulate.hpp"

namespace peps {

void Tabulator::operator()(StateSet set, Expr function, double* values) {
  written_ = {};
  fill(set, function, values);
}

void Tabulator::fill(StateSet set, Expr function, double* values) {
  constexpr std::size_t small = 1024;
  const auto size = static_cast<std::size_t>(diagram_.count(set));
  if (pool_.is_constant(function)) {
    std::fill_n(values, size, pool_.value(function));
    return;
  }
  const double* const written = written_.get({word(set), word(function)}, [&] {
    const int level = diagram_.level(set);
    if (size <= small || pool_[function].last_variable == level) {
      enumerate(set, function, values);
      flush(function);
    } else {
      diagram_.for_each_child(set, [&](int state, const DecisionDiagram::Edge& edge) {
        fill(edge.child, pool_.bind(function, level, state), values + diagram_.offset(edge, state));
      });
    }
    return values;
  });
  if (written != values) std::copy_n(written, size, values);
}

// Gives a lane to each prefix that settles the function.
void Tabulator::enumerate(StateSet set, Expr function, double* values) {
  const int level = diagram_.level(set);
  if (level > pool_[function].last_variable) {
    for (int i = pool_[function].first_variable; i < level; ++i) columns_[i][lanes_.size()] = state_[i];
    lanes_.emplace_back(values, static_cast<std::size_t>(diagram_.count(set)));
    if (lanes_.size() == Lanes().size()) flush(function);
    return;
  }
  diagram_.for_each_child(set, [&](int state, const DecisionDiagram::Edge& edge) {
    state_[level] = state;
    enumerate(edge.child, function, values + diagram_.offset(edge, state));
  });
}

void Tabulator::flush(Expr function) {
  if (lanes_.empty()) return;
  if (++batches_ % 1024 == 0) resources_.report("evaluating");
  const Lanes values = evaluate_(function, [&](int automaton) { return columns_[automaton]; });
  for (std::size_t i = 0; i < lanes_.size(); ++i) std::ranges::fill(lanes_[i], values[i]);
  lanes_.clear();
}

}  // namespace peps
