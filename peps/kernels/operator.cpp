#include "peps/kernels/operator.hpp"

#include <algorithm>
#include <climits>

#include "peps/base/error.hpp"

namespace peps {

void Operator::append_rows(std::size_t block, CompressedRows<>& rows) const {
  if (size() > INT_MAX) throw LimitError("the generator has too many states to be listed as a matrix");
  std::vector<Transition> entries;
  for (std::size_t state = starts[block]; state < starts[block + 1]; ++state) entries.push_back({state, state, 1, 0});
  for_each_transition(block, [&](std::size_t source, std::size_t target, double rate) {
    entries[source - starts[block]].value -= rate;
    entries.push_back({source, target, 1, rate});
  });
  std::ranges::sort(entries, {}, [](const Transition& entry) { return std::pair(entry.source, entry.target); });
  for (std::size_t i = 0; i < entries.size(); ++i) {
    rows.add(static_cast<int>(entries[i].target), entries[i].value);
    if (i + 1 == entries.size() || entries[i + 1].source != entries[i].source) rows.end_row();
  }
}

}  // namespace peps
