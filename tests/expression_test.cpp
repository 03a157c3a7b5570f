#include <functional>
#include <random>

#include "peps/model/evaluator.hpp"
#include "reference.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

constexpr int automata = 3;
constexpr int states_each = 4;

// An expression, and the same thing as a plain function that nothing has simplified.
struct Pair {
  Expr e;
  std::function<double(const State&)> plain;
};

Pair random_expression(Expressions& pool, std::mt19937& random, int depth) {
  if (depth == 0 || random() % 6 == 0) {
    constexpr std::array constants{0.0, 1.0, 2.0, -1.0, -3.0, 0.1, 0.7, 1e17, 5.0};
    const double value = constants[random() % constants.size()];
    const auto automaton = static_cast<int>(random() % automata);
    if (random() % 2 == 0) return {pool.constant(value), [value](const State&) { return value; }};
    return {pool.variable(automaton, states_each),
            [automaton](const State& state) -> double { return state[automaton]; }};
  }
  const int first = static_cast<int>(Op::select);
  const auto drawn =
      static_cast<Op>(first + random() % (static_cast<int>(random() % 3 == 0 ? Op::tanh : Op::negate) - first + 1));
  const Op op = drawn == Op::parameter ? Op::negate : drawn;
  const std::size_t count = op == Op::select ? 3 : is_unary(op) ? 1 : is_fold(op) ? 2 + random() % 3 : 2;
  std::vector<Pair> parts;
  std::vector<Expr> operands;
  while (parts.size() < count) operands.push_back(parts.emplace_back(random_expression(pool, random, depth - 1)).e);
  return {pool.make(op, operands), [op, parts](const State& state) {
            double value = parts[0].plain(state);
            if (op == Op::select) return parts[value != 0 ? 1 : 2].plain(state);
            for (std::size_t i = 1; i < parts.size(); ++i) value = apply(op, value, parts[i].plain(state));
            return is_unary(op) ? apply(op, value, 0) : value;
          }};
}

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

TEST(Expressions, KeepTheirValueThroughFoldingBindingLanesAndIntervals) {
  Network network;
  network.automata.assign(automata, {"A", states_each});
  const std::vector<State> all = all_states(network);
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    Expressions pool;
    const Pair pair = random_expression(pool, random, 4);
    const Lanes lanes = Evaluator<Lanes>(pool)(pair.e, [&](int automaton) {
      Lanes column{};
      for (std::size_t i = 0; i < all.size(); ++i) column.at(i) = all[i][automaton];
      return column;
    });
    const Interval range = pool[pair.e].range;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const double truth = pair.plain(all[i]);
      Expr bound = pair.e;
      for (int automaton = 0; automaton < automata; ++automaton) bound = pool.bind(bound, automaton, all[i][automaton]);
      ASSERT_TRUE(pool.is_constant(bound) && same(pool.value(bound), truth)) << seed;
      ASSERT_TRUE(same(lanes[i], truth)) << seed;
      ASSERT_TRUE(same(Evaluator<double>(pool)(pair.e, [&](int a) -> double { return all[i][a]; }), truth)) << seed;
      ASSERT_TRUE(std::isnan(range.low) || (range.low <= truth && truth <= range.high)) << seed;
    }
  }
}

TEST(Expressions, LeaveOneResidualForEachPartialCount) {
  Expressions pool;
  std::vector<Expr> terms;
  for (int i = 0; i < 20; ++i) terms.push_back(pool.within(pool.variable(i, 3), {1, 1}));
  const Expr below = pool.make(Op::less, {pool.make(Op::add, terms), pool.constant(2)});
  EXPECT_EQ(pool.bind(pool.bind(below, 0, 1), 1, 2), pool.bind(pool.bind(below, 0, 0), 1, 1));
  EXPECT_EQ(pool.bind(pool.bind(below, 0, 1), 1, 1), Expr::zero);
}

TEST(Expressions, EnclosuresHoldTheRealResult) {
  const Enclosure third = apply(Op::divide, Enclosure{{1, 1}}, Enclosure{{3, 3}});
  EXPECT_LT(third.low, 1.0L / 3);
  EXPECT_GT(third.high, 1.0L / 3);
  EXPECT_FALSE(apply(Op::divide, third, Enclosure{{-1, 1}}).is_finite());
}

}  // namespace
}  // namespace peps::test
