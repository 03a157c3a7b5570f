#include <hwy/targets.h>

#include "peps/compile/compiler.hpp"
#include "peps/states/state_space.hpp"
#include "random_network.hpp"
#include "reference.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

Vector random_vector(std::size_t size, unsigned seed) {
  std::mt19937 random(seed);
  Vector x(size);
  for (double& entry : x) entry = std::ldexp(static_cast<double>(random()) + 1, -32);
  return x;
}

// Calls `visit(row, column, rate)` for the off-diagonal entries as one side's product gathers them.
template <class Visit>
std::vector<long double> for_each_entry(const ReferenceChain& chain, Side side, const Visit& visit) {
  std::vector<long double> exits(chain.states.size());
  for (std::size_t i = 0; i < exits.size(); ++i) {
    for (const auto& [j, rate] : chain.rates[i]) {
      visit(side == Side::forward ? j : i, side == Side::forward ? i : j, rate);
      exits[i] += rate;
    }
  }
  return exits;
}

void expect_same_entries(const Descriptor& q, const ReferenceChain& chain) {
  std::vector<std::map<std::size_t, long double>> left = chain.rates;
  double count = 0;
  for (std::size_t block = 0; block < q.blocks(); ++block) {
    q.for_each_transition(block, [&](std::size_t source, std::size_t target, double rate) {
      ASSERT_TRUE(left.at(source).contains(target));
      ASSERT_LE(std::abs(rate - left[source][target]), (q.rate_roundings + 1.01) * 0x1p-53 * rate);
      left[source].erase(target);
      ++count;
    });
  }
  EXPECT_TRUE(std::ranges::all_of(left, [](const auto& row) { return row.empty(); }));
  EXPECT_EQ(q.transitions, count);
}

void expect_same_products(const Descriptor& q, const ReferenceChain& chain, Side side) {
  const PreciseVector x{random_vector(q.size(), 1)};
  std::vector<long double> inflow(q.size());
  std::vector<int> widths(q.size());
  const auto exits = for_each_entry(chain, side, [&](std::size_t row, std::size_t column, long double rate) {
    inflow[row] += rate * x.high[column];
    ++widths[row];
  });
  EXPECT_GE(q.widest, std::ranges::max(widths));
  Vector plain(q.size());
  Vector precise(q.size());
  Vector error(q.size());
  q.multiply({side, 3, 0.5}, x.high, plain);
  q.multiply_precisely(side, x, precise, error);
  for (std::size_t i = 0; i < q.size(); ++i) {
    const long double outflow = exits[i] * x.high[i];
    const long double scale = inflow[i] + outflow;
    ASSERT_LE(std::abs(plain[i] - (3 * x.high[i] + (inflow[i] - outflow) / 2)), 1e-14 * (3 + scale));
    ASSERT_LE(std::abs(precise[i] - (inflow[i] - outflow)), error[i] + (q.rate_roundings * 0x1p-53 + 1e-18) * scale);
    ASSERT_LE(error[i], 1e-15 * std::abs(precise[i]) + 1e-25 * scale + 1e-300);
  }
}

// On one thread a sweep reads new values for the states before its pack and old ones after it; within the pack either.
// Starting from a vector that the sweep can only raise, those two readings bracket the result.
void expect_sweep(const Descriptor& q, const ReferenceChain& chain, Side side, Order order) {
  if (std::ranges::any_of(chain.rates, [](const auto& row) { return row.empty(); })) return;
  const Vector x = random_vector(q.size(), 2);
  Vector b(q.size());
  q.exit_rates(b);
  Vector y(q.size());
  Resources{.threads = 1}.run([&] { q.sweep({side, order, &b}, x, y); });
  std::vector<long double> least(b.begin(), b.end());
  std::vector<long double> most = least;
  const auto exits = for_each_entry(chain, side, [&](std::size_t row, std::size_t column, long double rate) {
    const bool is_earlier = (order == Order::ascending) == (column < row);
    const bool is_far = std::max(row, column) - std::min(row, column) >= pack_size;
    least[row] += rate * (is_earlier && is_far ? y[column] : x[column]);
    most[row] += rate * (is_earlier ? y[column] : x[column]);
  });
  for (std::size_t i = 0; i < q.size(); ++i) {
    ASSERT_GE(y[i] * (1 + 1e-13), least[i] / exits[i]) << i;
    ASSERT_LE(y[i] * (1 - 1e-13), most[i] / exits[i]) << i;
  }
}

void expect_same_chain(const Network& network) {
  const ReferenceChain chain(network);
  const Resources resources;
  const StateSpace space(network, resources);
  ASSERT_EQ(space.size(), chain.states.size());
  for (std::size_t i = 0; i < chain.states.size(); ++i) {
    ASSERT_EQ(space.diagram().unrank(space.reachable(), static_cast<double>(i)), chain.states[i]);
  }
  Compiler compiler(network, space.diagram(), resources);
  for (int cut = 0; cut < std::ssize(network.automata); ++cut) {
    SCOPED_TRACE(testing::Message() << "cut " << cut);
    const Descriptor q = compiler.compile({space.reachable()}, cut);
    expect_same_entries(q, chain);
    for (const Side side : {Side::forward, Side::backward}) {
      expect_same_products(q, chain, side);
      for (const Order order : {Order::ascending, Order::descending}) expect_sweep(q, chain, side, order);
    }
  }
}

void expect_same_chains(unsigned count, Size shape) {
  for (unsigned seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    expect_same_chain(RandomNetwork(seed, shape).network);
  }
}

TEST(Descriptor, MatchesTheReferenceOnRandomNetworks) { expect_same_chains(300, {.most_automata = 5}); }

TEST(Descriptor, MatchesTheReferenceOnRandomDiscreteNetworks) {
  expect_same_chains(200 / seed_divisor, {.discrete = true});
}

TEST(Descriptor, MatchesTheReferenceWhereRunsSplitIntoBlocks) {
  expect_same_chain(gallery("line.san", {{"K", 11}}));
  expect_same_chain(gallery("queue.san", {{"K", 6000}}));
}

TEST(Descriptor, MatchesTheReferenceOnLargeRandomNetworks) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  expect_same_chains(25, {.most_automata = 3, .most_states = 40});
}

TEST(Descriptor, MatchesTheReferenceOnEveryInstructionSet) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_same_chains(20, {});
    expect_same_chain(gallery("mutex.san", {{"N", 9}, {"R", 5}}));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Descriptor, GivesTheSameBitsForTheSameThreadsOnALargeModel) {
  const Network network = gallery("kanban.san", {{"t", 3}});
  for (const int threads : {1, 2, 5}) {
    const SolveOptions options{.distribution = true, .resources = {.threads = threads}};
    const Solution first = solve(network, options);
    const Solution second = solve(network, options);
    EXPECT_TRUE(proves(first["flow"], 0.23307116600979114));
    EXPECT_TRUE(std::ranges::equal(first.distribution->probabilities(), second.distribution->probabilities()));
  }
}

TEST(Descriptor, IsUnderAByteAStateOnALargeModel) {
  const Network network = gallery("kanban.san", {{"t", 6}});
  const Resources resources;
  const StateSpace space(network, resources);
  EXPECT_LT(Compiler(network, space.diagram(), resources).compile({space.reachable()}).bytes(), space.size());
}

TEST(Descriptor, IsNoLargerThanSparseRowsOnALargeModelWithNoStructure) {
  constexpr int size = 12000;
  RandomNetwork random(1, {});
  Network network;
  network.automata = {{"A", size}};
  network.events = {{"e", Expr::one, {{0}}}};
  for (int state = 0; state < size; ++state) {
    for (int arc = 0; arc < 6; ++arc) {
      const Expr target = network.expressions.constant(arc == 0 ? (state + 1) % size : random.between(0, size - 1));
      network.events[0].participants[0].arcs.push_back(
          {{state, state}, {{0, target}}, network.expressions.constant(random.uniform())});
    }
  }
  expect_same_chain(network);
  const Resources resources;
  const StateSpace space(network, resources);
  const Descriptor q = Compiler(network, space.diagram(), resources).compile({space.reachable()});
  const double both_ways_and_diagonal = 2 * (12 * q.transitions + 4 * size) + 8 * size;
  EXPECT_LT(q.bytes(), 1.1 * both_ways_and_diagonal);
}

}  // namespace
}  // namespace peps::test
