#include <fmt/format.h>

#include <ostream>

#include "parser/export/export.hpp"
#include "peps/compile/compiler.hpp"
#include "peps/rewrite/phases.hpp"
#include "peps/states/state_space.hpp"

namespace peps {

void export_matrix_market(const Network& written, std::ostream& out, const Resources& resources) {
  const Network network = expand_delays(written, {.for_lumping = false});
  const StateSpace space(network, resources, sizeof(double));
  space.require_room(space.reachable(), sizeof(double));
  const Descriptor q = Compiler(network, space.diagram(), resources).compile({space.reachable()});
  out << fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1:.0f}\n", q.size(),
                     q.transitions + static_cast<double>(q.size()));

  fmt::memory_buffer text;
  for (std::size_t block = 0; block < q.blocks() && out; ++block) {
    resources.report("exporting", static_cast<double>(q.starts[block]) / static_cast<double>(q.size()));
    text.clear();
    CompressedRows<> rows;
    q.append_rows(block, rows);
    for (std::size_t i = 0; i < q.size_of(block); ++i) {
      for (std::size_t e = rows.first[i]; e < rows.first[i + 1]; ++e) {
        const std::size_t row = q.starts[block] + i;
        const std::size_t column = rows.columns[e];
        fmt::format_to(std::back_inserter(text), "{} {} {}\n", row + 1, column + 1,
                       network.discrete && row == column ? 1 + rows.values[e] : rows.values[e]);
      }
    }
    out.write(text.data(), static_cast<std::streamsize>(text.size()));
  }
}

}  // namespace peps
