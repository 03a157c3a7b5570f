// The values of a state expression over a set of states.
#pragma once

#include <cstdint>
#include <span>

#include "peps/base/intern.hpp"
#include "peps/base/resources.hpp"
#include "peps/model/evaluator.hpp"
#include "peps/states/decision_diagram.hpp"

namespace peps {

/// Evaluates once for each distinct pair of a node and what a prefix leaves of the expression, and copies the rest.
class Tabulator {
 public:
  Tabulator(const DecisionDiagram& diagram, Expressions& pool, const Resources& resources)
      : diagram_(diagram), pool_(pool), resources_(resources), columns_(diagram.levels()), state_(diagram.levels()) {}

  /// Writes the value in each member of `set`, in order.
  void operator()(StateSet set, Expr function, double* values);

 private:
  void fill(StateSet set, Expr function, double* values);
  void enumerate(StateSet set, Expr function, double* values);
  void flush(Expr function);

  const DecisionDiagram& diagram_;
  Expressions& pool_;
  const Resources& resources_;
  Evaluator<Lanes> evaluate_{pool_};
  Memo<2, const double*> written_;
  std::vector<Lanes> columns_;  // By automaton: its state in each lane.
  State state_;
  std::vector<std::span<double>> lanes_;  // Where the value of each lane goes.
  std::uint64_t batches_ = 0;
};

}  // namespace peps
