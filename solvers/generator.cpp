#include "solvers/generator.hpp"

#include <fmt/format.h>

#include "peps/compile/compiler.hpp"
#include "peps/lumping/lumping.hpp"
#include "peps/rewrite/phases.hpp"
#include "peps/states/state_space.hpp"

namespace peps {

struct Generator::Compiled {
  Descriptor q;
  Resources resources;
};

Generator::Generator(const Network& written, const SolveOptions& options) {
  const Network network = expand_delays(written, {options.phases, options.lumping});
  const Lumping lumping = options.lumping ? lump(network, options.resources) : Lumping();
  const Network& solved = lumping.network ? *lumping.network : network;
  const StateSpace space(solved, options.resources, least_bytes_per_state);
  space.require_room(space.reachable(), least_bytes_per_state);
  compiled_ = std::make_shared<const Compiled>(
      Compiled{Compiler(solved, space.diagram(), options.resources).compile({space.reachable()}),
               {options.resources.threads, options.resources.memory}});
}

std::size_t Generator::size() const { return compiled_->q.size(); }

std::vector<double> Generator::multiply(std::span<const double> x, bool transposed) const {
  if (x.size() != size())
    throw InputError(fmt::format("the vector has {} entries, and the generator {} states", x.size(), size()));
  if (!std::ranges::all_of(x, [](double entry) { return std::isfinite(entry); }))
    throw InputError("the vector is not finite");
  std::vector<double> product;
  compiled_->resources.run([&] {
    Vector in(size());
    Vector out(size());
    std::ranges::copy(x, in.begin());
    compiled_->q.multiply({transposed ? Side::forward : Side::backward}, in, out);
    product.assign(out.begin(), out.end());
  });
  return product;
}

CompressedRows<> Generator::matrix(const ProgressHook& progress) const {
  const Operator& q = compiled_->q;
  const auto entries = static_cast<std::size_t>(q.transitions) + q.size();
  compiled_->resources.require((sizeof(double) + sizeof(std::int64_t)) * static_cast<double>(entries),
                               "the generator as a matrix");

  CompressedRows<> rows;
  rows.columns.reserve(entries);
  rows.values.reserve(entries);
  for (std::size_t block = 0; block < q.blocks(); ++block) {
    if (progress && !progress({"listing the generator", std::nullopt})) throw Interrupted();
    q.append_rows(block, rows);
  }
  return rows;
}

Network network_from_generator(const CompressedRows<>& matrix, std::optional<std::int64_t> start,
                               const std::vector<std::pair<std::string, std::vector<double>>>& rewards) {
  constexpr std::size_t most_entries = 20'000'000;
  if (matrix.first.size() < 2 || std::max(matrix.first.size(), matrix.values.size()) > most_entries) {
    throw InputError(fmt::format("a generator has from 1 to {} rows and entries", format_count(most_entries)));
  }
  const int size = static_cast<int>(matrix.first.size()) - 1;
  Network network;
  Expressions& pool = network.expressions;
  network.automata = {{"state", size}};
  Participant moves{0};
  for (int row = 0; row < size; ++row) {
    double exit = 0;
    double diagonal = 0;
    for (std::size_t e = matrix.first[row]; e < matrix.first[row + 1]; ++e) {
      const int column = matrix.columns.at(e);
      const double rate = matrix.values.at(e);
      if (column < 0 || column >= size) throw InputError("a generator must be square");
      if (column != row && !(rate >= 0 && rate < infinity))
        throw InputError(fmt::format("entry ({}, {}) is {}, which is no rate", row, column, rate));
      (column == row ? diagonal : exit) += rate;
      if (column != row)
        moves.arcs.push_back({{row, row}, {{0, pool.constant(static_cast<double>(column))}}, pool.constant(rate)});
    }
    if (diagonal != 0 && !(std::abs(exit + diagonal) <= 1e-6 * exit)) {
      throw InputError(
          fmt::format("row {} adds up to {:.6g}, and a generator's rows add up to 0", row, exit + diagonal),
          "transpose it if its columns do, or subtract the identity from a transition matrix");
    }
  }
  network.events.push_back({"move", Expr::one, {std::move(moves)}});
  if (start && (*start < 0 || *start >= size)) throw InputError(fmt::format("there is no state {}", *start));
  network.start = {start ? pool.within(network.variable(0), {static_cast<int>(*start), static_cast<int>(*start)})
                         : Expr::one};
  for (const auto& [name, values] : rewards) {
    if (std::ssize(values) != size)
      throw InputError(fmt::format("'{}' has {} values, and the generator {} states", name, values.size(), size));
    std::vector<Expressions::Piece> pieces;
    for (int state = 0; state < size; ++state) pieces.push_back({state, pool.constant(values[state])});
    network.queries.push_back({name, network.add_measure({.function = pool.piecewise(network.variable(0), pieces)})});
  }
  return network;
}

}  // namespace peps
