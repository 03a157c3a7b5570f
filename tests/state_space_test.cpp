#include "peps/states/state_space.hpp"

#include "peps/states/firing_rate.hpp"
#include "random_network.hpp"
#include "reference.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

std::size_t distance_to_deadlock(const ReferenceChain& chain) {
  std::set<std::size_t> layer(chain.start.begin(), chain.start.end());
  for (std::size_t steps = 0;; ++steps) {
    for (const std::size_t state : std::exchange(layer, {})) {
      if (chain.rates[state].empty()) return steps;
      for (const auto& [target, rate] : chain.rates[state]) layer.insert(target);
    }
  }
}

void expect_same_structure(const Network& network) {
  const ReferenceChain chain(network);
  std::vector<std::set<std::size_t>> ahead;
  for (std::size_t state = 0; state < chain.states.size(); ++state) ahead.push_back(chain.descendants(state));
  std::set<std::set<std::size_t>> classes;
  double transient = 0;
  double deadlocks = 0;
  std::set<std::string> dead;
  for (const Event& event : network.events) dead.insert(event.name);
  for (std::size_t state = 0; state < chain.states.size(); ++state) {
    const bool recurs =
        std::ranges::all_of(ahead[state], [&](std::size_t other) { return ahead[other].contains(state); });
    if (recurs) classes.insert(ahead[state]);
    transient += recurs ? 0 : 1;
    deadlocks += chain.rates[state].empty() ? 1 : 0;
    for (const Move& move : moves_from(network, chain.states[state])) {
      for (const int event : move.events) dead.erase(network.events[event].name);
    }
  }
  const Findings findings = check(network);
  EXPECT_EQ(findings.closed_classes, classes.size());
  EXPECT_EQ(findings.transient_states, transient);
  EXPECT_EQ(findings.deadlocks, deadlocks);
  EXPECT_EQ(std::set(findings.dead_events.begin(), findings.dead_events.end()), dead);
  if (deadlocks > 0) {
    EXPECT_EQ(findings.nearest_deadlock.value().moves.size(), distance_to_deadlock(chain));
  }
}

TEST(Check, FindsTheStructureOfRandomNetworks) {
  for (unsigned seed = 0; seed < 400 / seed_divisor && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    expect_same_structure(RandomNetwork(seed, {.discrete = seed % 4 == 0}).network);
  }
}

TEST(FiringRate, IsTheSumOverMovesInRandomNetworks) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    Network network = RandomNetwork(seed, {.most_automata = 3, .discrete = seed % 2 == 0}).network;
    const int event = static_cast<int>(seed / 2 % network.events.size());
    const Measure rate = firing_rate(network, {&event, 1}, network.expressions);
    for (const State& state : all_states(network)) {
      long double truth = 0;
      for (const Move& move : moves_from(network, state)) truth += move.events.contains(event) ? move.rate : 0;
      ASSERT_LE(std::abs(evaluate(network.expressions, rate.function, state) - truth),
                (rate.roundings + 0.01) * 0x1p-53 * truth)
          << seed;
    }
  }
}

TEST(Check, CountsKanbanWithoutEnumeratingIt) {
  for (const std::int64_t t : {1, 6, 20}) {  // Ciardo and Tilgner's count.
    const std::int64_t cell = (t + 1) * (t + 2) * (t + 3) / 6;
    std::int64_t middle = 0;
    for (std::int64_t w = 0; w <= t; ++w) middle += (w + 1) * (w + 2) / 2 * ((w + 1) * (w + 2) / 2);
    EXPECT_EQ(check(gallery("kanban.san", {{"t", static_cast<double>(t)}})).states, cell * cell * middle);
  }
}

TEST(Check, ReportsWhatUsersGetWrong) {
  const Findings findings = check(parse(R"(
    identifiers open = (2 * 5) && (st B == ready);
    events syn ask (1); loc rest (open); loc never (1); loc unused (1);
    network n (continuous)
      aut A stt idle to (busy) ask  stt busy to (idle) rest  stt lost to (idle) never
      aut B stt ready to (done) ask  stt done)")
                                      .network());
  EXPECT_EQ(findings.dead_events, (std::vector<std::string>{"rest", "never", "unused"}));
  EXPECT_EQ(findings.truth_value_rates, std::vector<std::string>{"rest"});
  ASSERT_EQ(findings.never_entered.size(), 1);
  EXPECT_EQ(findings.never_entered[0].states, std::vector<std::string>{"lost"});
  ASSERT_EQ(findings.blockers.size(), 1);
  EXPECT_EQ(findings.blockers[0].automata.at(0).states, std::vector<std::string>{"busy"});
  EXPECT_EQ(findings.blockers[0].automata.at(1).states, std::vector<std::string>{"done"});
  EXPECT_EQ(findings.nearest_deadlock.value().moves.at(0).event, "ask");
  EXPECT_EQ(findings.nearest_deadlock->state, "A=busy, B=done");
}

std::string small_queue(const std::string& events, const std::string& serve = "serve") {
  return "dialect modern; events " + events + " network n (continuous) aut Q stt n[0..3] to (++) arrive to (--) " +
         serve;
}

TEST(StateSpace, NamesTheEventAndStateOfABadRate) {
  EXPECT_TRUE(
      refused(small_queue("loc arrive (1.5 - sts); loc serve (1);"), {"'arrive'", "negative", "Q=n[2]", ":1:"}));
  EXPECT_TRUE(refused(small_queue("loc arrive (1 / st Q); loc serve (1);"), {"'arrive'", "infinite", "Q=n[0]"}));
  EXPECT_TRUE(refused(small_queue("loc arrive (1); loc serve (1);", "serve(sqrt(2 - sts))"),
                      {"routing", "undefined", "Q=n[3]"}));
}

TEST(StateSpace, IgnoresABadRateWhereTheEventCannotFire) {
  EXPECT_EQ(solved(small_queue("loc arrive (1); loc serve (st Q / st Q);")).states, 4);
  EXPECT_EQ(solved(small_queue("loc arrive (1 - sts); loc serve (1);")).states, 2);
  EXPECT_EQ(solved(small_queue("loc arrive (1); loc serve (1 / (sts - 1));", "serve(sts > 1)")).states, 4);
}

TEST(StateSpace, RefusesATargetThatIsNoState) {
  Network network;
  network.automata = {{"A", 3}, {"B", 4}};
  const Expr next = network.expressions.plus(network.variable(1), 1);
  network.events = {{"copy", Expr::one, {{0, {{{0, 2}, {{0, network.variable(1)}}}}}}},
                    {"count", Expr::one, {{1, {{{0, 2}, {{1, next}}}}}}}};
  EXPECT_TRUE(throws<InputError>([&] { check(network); }, {"'copy'", "does not exist", "B=3"}));
}

TEST(StateSpace, WarnsOfAFalseClaimWithAWitness) {
  const Solution solution = solved(small_queue("loc arrive (1); loc serve (1); reachability = st Q < 3;"));
  ASSERT_EQ(solution.warnings.size(), 1);
  EXPECT_NE(solution.warnings[0].find("leaves out Q=n[3]"), std::string::npos);
  EXPECT_TRUE(solved(small_queue("loc arrive (1); loc serve (1); reachability = 1;")).warnings.empty());
}

TEST(StateSpace, RefusesWhatCannotFitWithItsSize) {
  EXPECT_TRUE(throws<LimitError>([] { solve(gallery("kanban.san", {{"t", 20}})); }, {"805,422,366,595 states", "TiB"}));
  EXPECT_TRUE(
      throws<LimitError>([] { solve(gallery("kanban.san"), {.resources = {.memory = 1e6}}); }, {"58,400 states"}));
}

}  // namespace
}  // namespace peps::test
