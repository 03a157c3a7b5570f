// Ways to drive an iteration to its fixed point. Each improves x until the monitor stops it.
#pragma once

#include "solvers/stationary/iteration.hpp"

namespace peps {

struct Accelerator {
  void (*run)(Iteration& iteration, Vector& x, Monitor& monitor, int depth);
  int depth = 0;    ///< How many earlier steps it remembers.
  int vectors = 1;  ///< Beside x.
};

/// Repeats the step.
Accelerator plain_iteration();

/// Van der Vorst's stabilised biconjugate gradients.
Accelerator bicgstab();

/// Saad and Schultz's minimal residual method, restarted.
Accelerator gmres(int depth);

/// Arnoldi's method, restarted. The eigenvalue is known, so this is its full orthogonalisation form.
Accelerator arnoldi(int depth);

/// Anderson mixing of the last few steps.
Accelerator anderson(int depth);

}  // namespace peps
