// The states that a network may start in, found without exploring further.
#pragma once

#include <memory>

#include "peps/base/resources.hpp"
#include "peps/states/decision_diagram.hpp"

namespace peps {

class Start {
 public:
  /// Throws `InputError` if there is none.
  Start(const Network& network, const Resources& resources);

  [[nodiscard]] bool is_single() const { return !diagram_; }

  /// Each is as likely as any other, if `uniform` gives independent uniform numbers.
  [[nodiscard]] State draw(const std::function<double()>& uniform) const;
  [[nodiscard]] const State& first() const { return first_; }

 private:
  State first_;
  std::unique_ptr<DecisionDiagram> diagram_;
  StateSet states_ = StateSet::empty;
};

}  // namespace peps
