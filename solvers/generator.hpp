// A network's generator as a linear operator, and a network from a generator.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "peps/base/compressed_rows.hpp"
#include "solvers/solve.hpp"

namespace peps {

/// Over the reachable states, in the order of a `Distribution` solved with the same lumping. For a discrete network it
/// is the transition matrix less the identity. Copies share their data.
class Generator {
 public:
  explicit Generator(const Network& written, const SolveOptions& options = {});

  [[nodiscard]] std::size_t size() const;
  /// Q x, or x Q if transposed.
  [[nodiscard]] std::vector<double> multiply(std::span<const double> x, bool transposed) const;
  /// With its diagonal, and with sorted columns.
  [[nodiscard]] CompressedRows<> matrix(const ProgressHook& progress = {}) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// One automaton that moves at the matrix's off-diagonal rates. Its diagonal may be absent; if not, rows must add up to
/// zero. It starts in `start`, or else uniformly. Each reward, a value for every state, becomes a result.
Network network_from_generator(const CompressedRows<>& matrix, std::optional<std::int64_t> start,
                               const std::vector<std::pair<std::string, std::vector<double>>>& rewards);

}  // namespace peps
