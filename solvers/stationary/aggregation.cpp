#include "solvers/stationary/aggregation.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "peps/base/intern.hpp"

namespace peps {
namespace {

// Keeps every state's weight positive, so that the coarse chain is irreducible and its rates stay in range.
constexpr double least_weight = 1e-120;

// Groups of states, with the flow out of each group's states, counting flow within it.
struct Partition {
  std::vector<int> group_of;
  std::vector<double> traffic;

  [[nodiscard]] int size() const { return static_cast<int>(traffic.size()); }
};

// Pairs each group with its strongest neighbour, or else joins it to that neighbour's pair. A group whose strongest
// link is a far smaller share of its traffic than is usual waits for a later pass. `for_each_flow` visits (from, to,
// flow).
template <class Flows>
Partition pair_up(const std::vector<double>& traffic, const Flows& for_each_flow) {
  const auto size = static_cast<int>(traffic.size());
  std::vector<int> partner(size, -1);
  std::vector<double> share(size);
  for_each_flow([&](int from, int to, double flow) {
    if (flow > share[from]) std::tie(share[from], partner[from]) = std::pair(flow, to);
    if (flow > share[to]) std::tie(share[to], partner[to]) = std::pair(flow, from);
  });
  std::vector<double> sample;
  for (int i = 0; i < size; ++i) share[i] /= traffic[i];
  for (int i = 0; i < size; i += size / 1000 + 1) sample.push_back(share[i]);
  std::ranges::sort(sample);
  const double weakest = 0.02 * sample[sample.size() * 3 / 4];
  Partition result{std::vector<int>(size, -1), {}};
  const auto join = [&](int i, int group) {
    if (group == result.size()) result.traffic.push_back(0);
    result.group_of[i] = group;
    result.traffic[group] += traffic[i];
  };
  const auto is_eager = [&](int i) { return partner[i] >= 0 && share[i] >= weakest; };
  for (int i = 0; i < size; ++i) {
    if (result.group_of[i] >= 0 || !is_eager(i) || result.group_of[partner[i]] >= 0) continue;
    join(i, result.size());
    join(partner[i], result.group_of[i]);
  }
  for (int i = 0; i < size; ++i) {
    if (result.group_of[i] < 0)
      join(i, is_eager(i) && result.group_of[partner[i]] >= 0 ? result.group_of[partner[i]] : result.size());
  }
  return result;
}

struct Flow {
  int from;
  int to;
  double amount;
};

// One flow for each pair of groups.
template <class Flows>
std::vector<Flow> add_up(const Flows& for_each_flow) {
  std::vector<Flow> flows;
  InternTable table;
  for_each_flow([&](int from, int to, double amount) {
    const auto equal = [&](std::uint32_t id) { return flows[id].to == to && flows[id].from == from; };
    const std::uint32_t id = table.intern(Hasher().add(from, to).value(), equal, [&] {
      flows.push_back({from, to, 0});
      return flows.size() - 1;
    });
    flows[id].amount += amount;
  });
  return flows;
}

// The chain whose rates are the total flows between groups.
template <class Flows>
SparseChain collect(int groups, const Flows& for_each_flow) {
  const std::vector<Flow> flows = add_up(for_each_flow);
  SparseChain chain;
  chain.first.assign(groups + 1, 0);
  for (const Flow& flow : flows) ++chain.first[flow.from];
  std::partial_sum(chain.first.begin(), chain.first.end(), chain.first.begin());
  chain.columns.resize(flows.size());
  chain.values.resize(flows.size());
  for (const Flow& flow : flows) {
    chain.columns[--chain.first[flow.from]] = flow.to;
    chain.values[chain.first[flow.from]] = flow.amount;
  }
  return chain;
}

auto flows_between(const SparseChain& chain, const std::vector<int>& group_of) {
  return [&](const auto& visit) {
    for (int i = 0; i < chain.size(); ++i) {
      for (std::size_t e = chain.first[i]; e < chain.first[i + 1]; ++e) {
        if (group_of[i] != group_of[chain.columns[e]]) visit(group_of[i], group_of[chain.columns[e]], chain.values[e]);
      }
    }
  };
}

auto flows_between(const Operator& q, const Vector& p, const std::vector<int>& group_of, Chunk blocks) {
  return [&, blocks](const auto& visit) {
    for (std::size_t block = blocks.first; block < blocks.last; ++block) {
      q.for_each_transition(block, [&](std::size_t from, std::size_t to, double rate) {
        if (group_of[from] != group_of[to]) visit(group_of[from], group_of[to], std::max(p[from] * rate, 1e-290));
      });
    }
  };
}

// Runs of blocks are summed apart, in parallel and in tables that stay in the cache, and then together.
SparseChain collect_fine(int groups, const Operator& q, const Vector& p, const std::vector<int>& group_of,
                         const Resources& resources) {
  constexpr std::size_t states_in_a_run = 1U << 15U;
  constexpr std::size_t runs_at_once = 32;
  const std::size_t runs = q.size() / states_in_a_run + 1;
  const auto boundary = [&](std::size_t run) -> std::size_t {
    return std::ranges::lower_bound(q.starts, std::min(run * states_in_a_run, q.size())) - q.starts.begin();
  };
  return collect(groups, [&](const auto& visit) {
    for (std::size_t first = 0; first < runs; first += runs_at_once) {
      resources.report("aggregating");
      std::vector<std::vector<Flow>> parts(std::min(runs_at_once, runs - first));
      tbb::parallel_for(std::size_t{0}, parts.size(), [&](std::size_t i) {
        parts[i] = add_up(flows_between(q, p, group_of, {boundary(first + i), boundary(first + i + 1)}));
      });
      for (const std::vector<Flow>& part : parts) {
        for (const Flow& flow : part) visit(flow.from, flow.to, flow.amount);
      }
    }
  });
}

std::vector<int> singletons(std::size_t size) {
  std::vector<int> group_of(size);
  std::iota(group_of.begin(), group_of.end(), 0);
  return group_of;
}

void make_positive(Vector& p) {
  const double total = norm(p);
  for (double& weight : p) weight = std::max(std::abs(weight) / total, least_weight);
}

}  // namespace

Aggregation::Aggregation(const Operator& q, Vector& p, const Resources& resources)
    : q_(q), resources_(resources), group_of_(singletons(q.size())), weights_(q.size()) {
  const auto size = static_cast<double>(q.size());
  make_positive(p);
  q.exit_rates(weights_);
  std::vector<double> traffic(q.size());
  for (std::size_t i = 0; i < q.size(); ++i) traffic[i] = p[i] * weights_[i];
  const auto merge = [&](Partition& merged) {
    for (int& group : group_of_) group = merged.group_of[group];
    traffic = std::move(merged.traffic);
  };

  // The first passes read the operator, until the chain between the groups is small enough to store.
  const auto fine_flows = flows_between(q, p, group_of_, {0, q.blocks()});
  constexpr double stored_anyway = 1e5;
  while (static_cast<double>(traffic.size()) / size * q.transitions > std::max(size / 2, stored_anyway)) {
    resources.report("aggregating");
    Partition merged = pair_up(traffic, fine_flows);
    merge(merged);
  }
  SparseChain coarse = collect_fine(static_cast<int>(traffic.size()), q, p, group_of_, resources);

  // Then groups merge until factoring their chain costs some dozens of sweeps, and solving it less than one.
  for (const double budget = q.transitions + 1e5;;) {
    if (static_cast<double>(coarse.values.size()) <= budget / 16) {
      plan_ = plan_elimination(coarse, resources);
      if (plan_.operations <= 8 * budget && plan_.fill <= budget / 8) break;
    }
    const std::vector<int> each = singletons(traffic.size());
    Partition merged = pair_up(traffic, flows_between(coarse, each));
    coarse = collect(merged.size(), flows_between(coarse, merged.group_of));
    merge(merged);
  }
  coarse_ = std::move(coarse);
  balance(p);
}

double Aggregation::reweigh(Vector& p) {
  make_positive(p);
  coarse_ = collect_fine(static_cast<int>(groups()), q_, p, group_of_, resources_);
  return balance(p);
}

// Weighting each group by the coarse solution balances the flows.
double Aggregation::balance(Vector& p) {
  SparseChain& coarse = coarse_;
  std::vector<double> factors(groups());
  solve_directly(coarse, plan_, factors, resources_);
  std::vector<double> mass(groups());
  for (std::size_t i = 0; i < p.size(); ++i) mass[group_of_[i]] += p[i];
  for (std::size_t i = 0; i < p.size(); ++i) {
    weights_[i] = p[i] / mass[group_of_[i]];
    p[i] *= factors[group_of_[i]];
  }
  const double total = sum(p);
  combine(p, {{1 / total, &p}});
  double moved = 0;
  for (std::size_t group = 0; group < groups(); ++group) {
    for (std::size_t e = coarse.first[group]; e < coarse.first[group + 1]; ++e) coarse.values[e] /= mass[group];
    moved += mass[group] * std::abs(factors[group] / total - 1) / 2;
    mass[group] *= factors[group];
  }
  heaviest_ = static_cast<int>(std::ranges::max_element(mass) - mass.begin());
  return moved;
}

// The heaviest group is the one held fixed.
void Aggregation::factor() {
  std::vector<int> order = plan_.order;
  const auto heaviest = std::ranges::find(order, heaviest_);
  std::rotate(heaviest, heaviest + 1, order.end());
  factors_.emplace(std::exchange(coarse_, {}), std::move(order), resources_);
}

void Aggregation::correct(Side side, const Vector& r, Vector& x) const {
  std::vector<double> coarse(groups());
  const bool forward = side == Side::forward;
  for (std::size_t i = 0; i < group_of_.size(); ++i) coarse[group_of_[i]] += forward ? r[i] : weights_[i] * r[i];
  factors_->solve(side, coarse);
  for_each_chunk(x.size(), [&](Chunk chunk) {
    for (std::size_t i = chunk.first; i < chunk.last; ++i) x[i] += (forward ? weights_[i] : 1) * coarse[group_of_[i]];
  });
}

}  // namespace peps
