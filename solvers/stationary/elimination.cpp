#include "solvers/stationary/elimination.hpp"

#include <amd.h>

#include <algorithm>
#include <cfenv>
#include <cfloat>
#include <new>
#include <numeric>
#include <queue>

#include "peps/base/double_double.hpp"
#include "solvers/stationary/extended_range.hpp"

namespace peps {
namespace {

// Within two roundings for doubles, and one for each doubling of the count otherwise.
template <class Number>
Number accurate_sum(std::span<const Number> terms) {
  if constexpr (std::same_as<Number, double>) {
    DoubleDouble total;
    for (const double term : terms) total += term;
    return total.value();
  } else {
    if (terms.size() <= 1) return terms.empty() ? Number() : terms[0];
    Number total = accurate_sum(terms.first(terms.size() / 2));
    return total += accurate_sum(terms.subspan(terms.size() / 2));
  }
}

}  // namespace

SparseChain to_sparse(const Operator& q, const Resources& resources) {
  SparseChain chain;
  chain.first.resize(q.size() + 1);
  chain.roundings = q.scales_rates() ? 1 : 0;
  for (std::size_t block = 0; block < q.blocks(); ++block) {
    resources.report("eliminating");
    q.for_each_transition(block, [&](std::size_t source, std::size_t, double) { ++chain.first[source]; });
  }
  std::partial_sum(chain.first.begin(), chain.first.end(), chain.first.begin());
  chain.columns.resize(chain.first.back());
  chain.values.resize(chain.first.back());
  for (std::size_t block = 0; block < q.blocks(); ++block) {
    resources.report("eliminating");
    q.for_each_transition(block, [&](std::size_t source, std::size_t target, double rate) {
      chain.columns[--chain.first[source]] = static_cast<int>(target);
      chain.values[chain.first[source]] = rate;
    });
  }
  return chain;
}

EliminationPlan plan_elimination(const SparseChain& chain, const Resources& resources) {
  constexpr std::size_t quickly_ordered = 100'000;  // Entries.
  const auto plan = std::make_shared<EliminationPlan>(EliminationPlan{std::vector<int>(chain.size())});
  if (chain.columns.empty()) return *plan;
  auto order = [plan, first = std::vector<int>(chain.first.begin(), chain.first.end()), columns = chain.columns] {
    std::array<double, AMD_INFO> info{};
    const auto size = static_cast<int>(plan->order.size());
    if (amd_order(size, first.data(), columns.data(), plan->order.data(), nullptr, info.data()) < AMD_OK)
      throw std::bad_alloc();
    plan->operations = info[AMD_NMULTSUBS_LU];
    plan->fill = info[AMD_LNZ];
  };
  chain.columns.size() < quickly_ordered ? order() : resources.wait_for("ordering", std::move(order));
  return std::move(*plan);
}

// Row by row. Eliminating k sends the rate from i into k on to k's successors; a pivot is the sum of what is left in
// its row, not a difference. What returns to i itself is dropped.
template <class Number>
Elimination<Number>::Elimination(const SparseChain& chain, std::vector<int> order, const Resources& resources)
    : order_(std::move(order)) {
  const int size = chain.size();
  std::vector<int> position(size);
  for (int i = 0; i < size; ++i) position[order_[i]] = i;
  std::vector<Number> row(size);
  std::vector<int> seen_in(size, -1);
  std::priority_queue<int, std::vector<int>, std::greater<>> earlier;
  std::vector<int> later;
  std::size_t unreported = 0;
  for (int i = 0; i < size; ++i) {
    const auto add = [&](int j, Number rate) {
      if (seen_in[j] != i) {
        seen_in[j] = i;
        row[j] = Number();
        if (j < i) earlier.push(j);
        if (j > i) later.push_back(j);
      }
      row[j] += rate;
    };
    for (std::size_t e = chain.first[order_[i]]; e < chain.first[order_[i] + 1]; ++e)
      add(position[chain.columns[e]], chain.values[e]);
    while (!earlier.empty()) {
      const int k = earlier.top();
      earlier.pop();
      const Number share = row[k] / pivots_[k];
      lower_.add(k, share);
      const std::size_t last = upper_.first[k + 1];
      for (std::size_t e = upper_.first[k]; e < last; ++e) add(upper_.columns[e], share * upper_.values[e]);
      unreported += last - upper_.first[k];
    }
    for (const int j : later) upper_.add(j, row[j]);
    later.clear();
    pivots_.push_back(accurate_sum<Number>(std::span(upper_.values).subspan(upper_.first.back())));
    lower_.end_row();
    upper_.end_row();
    if (++unreported > 1'000'000) {
      unreported = 0;
      resources.report("eliminating", static_cast<double>(i) / size);
    }
  }
}

template <class Number>
void Elimination<Number>::stationary(std::span<double> p) const {
  std::vector<ExtendedRangeDouble> weights(order_.size());
  weights.back() = 1;
  for (int i = lower_.size() - 1; i > 0; --i) {
    for (std::size_t e = lower_.first[i]; e < lower_.first[i + 1]; ++e)
      weights[lower_.columns[e]] += weights[i] * lower_.values[e];
  }
  const ExtendedRangeDouble largest = *std::max_element(weights.begin(), weights.end());
  for (std::size_t i = 0; i < order_.size(); ++i) p[order_[i]] = static_cast<double>(weights[i] / largest);
}

// By the Markov chain tree theorem, a relative change of d in the rates of one row changes the ratio of any two
// probabilities by at most 2d. Each entry of the lower factor is one such change, of a pivot's error and three
// roundings. Back-substitution then adds, for each state, a pivot's error, two roundings, and one for each entry.
template <class Number>
double Elimination<Number>::relative_error() const {
  const double in_pivot = std::same_as<Number, double> ? 2 : std::ceil(std::log2(order_.size()));
  const double roundings = 2 * (in_pivot + 4) * static_cast<double>(lower_.values.size()) +
                           2 * (in_pivot + 2) * static_cast<double>(order_.size() - 1) + 2;
  return std::expm1(1.01 * roundings * DBL_EPSILON / 2);
}

template <class Number>
void Elimination<Number>::solve(Side side, std::span<double> b) const requires std::same_as<Number, double> {
  const int last = lower_.size() - 1;
  std::vector<double> x(order_.size());
  for (int i = 0; i <= last; ++i) x[i] = b[order_[i]];
  const auto scatter = [&](const CompressedRows<double>& rows, int i) {
    for (std::size_t e = rows.first[i]; e < rows.first[i + 1]; ++e) x[rows.columns[e]] += x[i] * rows.values[e];
  };
  const auto gather = [&](const CompressedRows<double>& rows, int i) {
    double total = x[i];
    for (std::size_t e = rows.first[i]; e < rows.first[i + 1]; ++e) total += rows.values[e] * x[rows.columns[e]];
    return total;
  };
  for (int i = 0; i < last; ++i) {
    if (side == Side::forward) {
      x[i] /= pivots_[i];
      scatter(upper_, i);
    } else {
      x[i] = gather(lower_, i);
    }
  }
  x[last] = 0;
  for (int i = last - 1; i >= 0; --i) {
    if (side == Side::forward) {
      scatter(lower_, i);
    } else {
      x[i] = gather(upper_, i) / pivots_[i];
    }
  }
  for (int i = 0; i <= last; ++i) b[order_[i]] = x[i];
}

template class Elimination<double>;

double solve_directly(const SparseChain& chain, const EliminationPlan& plan, std::span<double> p,
                      const Resources& resources) {
  // The hook may use floating point too. If it underflows, the only cost is the slower solve.
  std::feclearexcept(FE_ALL_EXCEPT);
  if (const Elimination<double> factors(chain, plan.order, resources);
      std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW | FE_DIVBYZERO | FE_INVALID) == 0) {
    factors.stationary(p);
    return factors.relative_error();
  }
  const Elimination<ExtendedRangeDouble> factors(chain, plan.order, resources);
  factors.stationary(p);
  return factors.relative_error();
}

}  // namespace peps
