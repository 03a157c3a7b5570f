// The truth lies within every reported bound, on stiff random models. PEPS_RANDOM_MODELS sets how many.
#include <cstdlib>

#include "exact.hpp"
#include "peps/lumping/lumping.hpp"
#include "peps/rewrite/ordering.hpp"
#include "random_network.hpp"
#include "solvers/chain/solve_context.hpp"
#include "solvers/stationary/iterative.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

unsigned model_count(unsigned usual) {
  const char* const wanted = std::getenv("PEPS_RANDOM_MODELS");
  return wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : usual / seed_divisor;
}

void ask(Network& network, const Measure& measure) {
  network.queries.push_back({"r" + std::to_string(network.queries.size()), network.add_measure(measure)});
}

void ask_every_kind(RandomNetwork& random) {
  Network& network = random.network;
  Expressions& pool = network.expressions;
  const int last = static_cast<int>(network.automata.size()) - 1;
  const Expr far = pool.make(Op::all, {pool.within(network.variable(0), {1, 1}), pool.truth(network.variable(last))});
  const Expr during = pool.make(Op::any, {random.condition(), random.condition()});
  ask(network, {.function = random.fraction()});
  ask(network, {.function = far});
  ask(network, {.function = pool.plus(network.variable(last), -1)});
  ask(network, {.kind = Measure::Kind::reach, .goal = far, .during = during});
  ask(network, {.kind = Measure::Kind::accumulated, .goal = far, .until = infinity});
  ask(network, {.kind = Measure::Kind::accumulated, .function = random.fraction(), .goal = far});
}

std::vector<long double> truths(const Network& network, double time) {
  const ReferenceChain chain(network);
  std::vector<long double> values;
  for (const Measure& measure : network.measures) values.push_back(exact_measure(network, chain, measure, time));
  return values;
}

// The slack is for the reference's own rates, which are long doubles, and for its vanishing discount.
void expect_within_bounds(const Solution& solution, const std::vector<long double>& truth) {
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const Result& result = solution.results[i];
    EXPECT_TRUE(result.value == truth[i] ||
                std::abs(result.value - truth[i]) <= result.error + 1e-17L * std::abs(truth[i]) + 1e-40L)
        << result.name << " = " << testing::PrintToString(result.value) << " +- " << result.error << ", off by "
        << result.value - truth[i];
  }
}

TEST(Bounds, HoldForEveryMethodOnLargeNumbersOfStiffModels) {
  std::vector<unsigned> answered(method_names().size());
  unsigned reducible = 0;
  const unsigned count = model_count(60);
  for (unsigned seed = 0; seed < count; ++seed) {
    RandomNetwork random(seed, {.most_automata = 3, .spread = 12});
    ask_every_kind(random);
    const std::vector<long double> truth = truths(random.network, infinity);
    const Findings findings = check(random.network);
    reducible += findings.transient_states > 0 || findings.closed_classes > 1 ? 1 : 0;
    for (std::size_t method = 0; method < answered.size(); ++method) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << method_names()[method]);
      try {
        expect_within_bounds(solve(random.network, {.method = static_cast<Method>(method)}), truth);
        ++answered[method];
      } catch (const LimitError& error) {
        EXPECT_NE(static_cast<Method>(method), Method::automatic) << error.what();
      }
    }
  }
  EXPECT_GT(reducible, count / 5);
  std::cout << count << " models, " << reducible << " reducible. Answered:\n";
  for (std::size_t method = 0; method < answered.size(); ++method) {
    std::cout << "  " << method_names()[method] << ": " << answered[method] << '\n';
    EXPECT_GT(answered[method], count / 5) << method_names()[method];
  }
}

// The default solves such small chains directly, so this goes to the bracket itself.
TEST(Bounds, HoldForABracketOnLargeNumbersOfStiffModels) {
  const unsigned count = model_count(200);
  unsigned answered = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    RandomNetwork random(seed, {.most_automata = 3, .spread = seed % 2 == 0 ? 2.0 : 12.0});
    ask(random.network, {.function = random.fraction()});
    const SolveOptions options{.tolerance = seed % 3 == 0 ? 1e-12 : 1e-6};
    SolveStatistics statistics;
    SolveContext context(random.network, options, statistics, nullptr);
    const ClosedClasses classes = context.space().closed_classes();
    if (classes.count > 1 || classes.cycles.empty()) continue;
    const StateSet states = classes.cycles[0];
    const std::unique_ptr<const Operator> compiled = context.compile({states});
    const Operator& q = *compiled;
    const Request request{
        {[&](Vector& values) { context.tabulate({random.network.measures[0].function}, states, states, values); }},
        [&](std::span<const Estimate> means, const ErrorBound&) { return means[0].meets(options.tolerance, 0); }};
    IterativeSolver solver(q, request, options, statistics, 100, {}, nullptr);
    if (!solver.bracket(for_bracket(schemes_for(Method::automatic, q, 100)[0]))) continue;
    const Estimate mean = solver.proof().value().means[0];
    expect_within_bounds({.results = {{"mean", mean.value, mean.error()}}}, truths(random.network, infinity));
    ++answered;
  }
  EXPECT_GT(answered, count / 4);
}

TEST(Bounds, HoldInEveryRotationOfTheAutomata) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    RandomNetwork random(seed, {.most_automata = 3});
    ask_every_kind(random);
    const std::vector<long double> truth = truths(random.network, infinity);
    for (int first = 1; first < std::ssize(random.network.automata); ++first)
      expect_within_bounds(solve(rotate(random.network, first)), truth);
  }
}

TEST(Bounds, HoldWhereALargeModelIsRotated) {
  const Network network = parse(R"(
    events loc fill (1); loc pour (2); loc flip (2); loc flop (1);
    network N (continuous)
      aut A stt n[0..199] to (++) fill
      aut B stt n[0..199] to (++) pour
      aut C[0..2] stt off to (on) flip stt on to (off) flop
    results jobs = st A + st B; lit = nb on;)",
                                {.dialect = Dialect::modern})
                              .network();
  const Resources resources;
  const Network lumped = lump(network).network.value();
  EXPECT_GT(best_rotation(StateSpace(network, resources), Use::products, resources), 0);
  EXPECT_EQ(best_rotation(StateSpace(network, resources), Use::sweeps, resources), 0);
  EXPECT_GT(best_rotation(StateSpace(lumped, resources), Use::products, resources), 0);
  for (const bool lumping : {false, true}) {
    const Solution solution = solve_at(network, std::array{3.0}, {.lumping = lumping})[0];
    EXPECT_TRUE(proves(solution["jobs"], 9));
    EXPECT_TRUE(proves(solution["lit"], 2 * (1 - std::exp(-9))));
    EXPECT_EQ(solution.states, 320000);
  }
}

TEST(Bounds, HoldAtLargeAndSmallTimes) {
  const unsigned count = model_count(40);
  unsigned refused = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    const bool discrete = seed % 4 == 0;
    RandomNetwork random(seed, {.most_automata = 2, .spread = seed % 2 == 0 ? 2.0 : 12.0, .discrete = discrete});
    ask_every_kind(random);
    const double time = discrete ? std::floor(std::pow(10, 7 * std::pow(random.uniform(), 3)))
                                 : std::pow(10, 12 * random.uniform() - 4);
    const double from = discrete ? std::ceil(time / 3) : time / 3;
    Measure late = random.network.measures[3];
    late.from = from;
    ask(random.network, late);
    ask(random.network,
        {.kind = Measure::Kind::accumulated, .function = random.fraction(), .from = from, .until = 2 * time});
    try {
      const std::vector<Solution> solutions = solve_at(random.network, std::array{time, 0.0});
      expect_within_bounds(solutions[0], truths(random.network, time));
      expect_within_bounds(solutions[1], truths(random.network, 0));
      expect_within_bounds(solve(random.network), truths(random.network, infinity));
    } catch (const LimitError&) {
      ++refused;  // A tiny result after some 1e12 jumps, where products of rates are rounded.
    }
  }
  EXPECT_LE(refused, count / 50);
}

TEST(Bounds, HoldForTheDistributionOfReducibleModels) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    RandomNetwork random(seed, {.most_automata = 2, .most_states = 3, .spread = 6});
    Network& network = random.network;
    const ReferenceChain chain(network);
    const Distribution found =
        solve(network, {.method = seed % 2 == 0 ? Method::automatic : Method::aggregation, .distribution = true})
            .distribution.value();
    long double distance = 0;
    for (std::size_t i = 0; i < chain.states.size(); ++i) {
      ASSERT_EQ(found.state(i), chain.states[i]);
      Expressions& pool = network.expressions;
      const auto is = [&](int a) { return pool.within(network.variable(a), {chain.states[i][a], chain.states[i][a]}); };
      distance += std::abs(found.probabilities()[i] -
                           exact_measure(network, chain, {.function = pool.make(Op::all, {is(0), is(1)})}, infinity));
      EXPECT_GE(found.probabilities()[i], 0);
    }
    EXPECT_LE(distance / 2, found.error()) << seed;
    EXPECT_LE(found.error(), 2e-6) << seed;
  }
}

}  // namespace
}  // namespace peps::test
