// Trajectories give the solver's answers, within their intervals.
#include <algorithm>
#include <atomic>

#include "peps/lumping/lumping.hpp"
#include "random_network.hpp"
#include "reference.hpp"
#include "sim/statistics/pulse.hpp"
#include "sim/trajectory/simulator.hpp"
#include "statistics.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

void expect_exact_incremental(const Network& network, const std::vector<Expr>& watched) {
  const Resources resources;
  const Pulse pulse(resources, "");
  const SimulationPlan plan(network, watched, resources);
  Evaluator<double> evaluate(network.expressions);
  TrajectorySimulator simulator(plan, 1, pulse);
  for (int sample = 0; sample < 3; ++sample) {
    for (simulator.begin(sample); simulator.steps() < 100 && simulator.step(infinity);) {
      for (std::size_t i = 0; i < watched.size(); ++i)
        ASSERT_NEAR(simulator[i],
                    evaluate(watched[i], [&](int automaton) { return 1.0 * simulator.state()[automaton]; }),
                    1e-14 * std::abs(simulator[i]));
    }
  }
}

TEST(Simulate, KeepsExpressionsAsAPlainEvaluationGivesThem) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomNetwork random(seed, {});
    const std::vector<Expr> watched{random.fraction(), random.fraction(), random.condition()};
    expect_exact_incremental(random.network, watched);
  }
  for (const std::string name : {"two_choices", "central_server", "striped_files", "diffusion", "cluster"}) {
    SCOPED_TRACE(name);
    const Network written = load(PEPS_MODELS "/" + name + ".san").network();
    const Network network = lump(written).network.value_or(written);
    std::vector<Expr> watched;
    for (const Measure& measure : network.measures) watched.push_back(measure.function);
    expect_exact_incremental(network, watched);
  }
}

TEST(Pulse, KeepsAskingTheHookWhileAnotherThreadFinishes) {
  std::atomic<bool> is_waiting = false;
  std::atomic<int> begun = 0;
  const Resources resources{.threads = 2, .progress = [&](const Progress&) { return !is_waiting; }};
  const auto owner = std::this_thread::get_id();
  Pulse pulse(resources, "");
  const auto work = [&](std::uint64_t, std::uint64_t) {
    for (++begun; begun < 2;) std::this_thread::yield();
    while (std::this_thread::get_id() != owner) pulse.beat();
    is_waiting = true;
  };
  EXPECT_THROW(resources.run([&] { pulse.for_each_run(0, 2, 1, 2, work); }), Interrupted);
}

TEST(Simulate, AgreesWithTheSolverOnLargeNumbersOfRandomNetworks) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  int compared = 0;
  int covered = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    RandomNetwork random(seed, {.spread = 1, .discrete = seed % 3 == 0});
    Network& network = random.network;
    const Expr goal = random.condition();
    for (const Measure& measure : std::vector<Measure>{
             {.function = random.fraction()},
             {.kind = Measure::Kind::reach, .goal = goal, .during = random.condition()},
             {.kind = Measure::Kind::reach, .goal = goal, .during = random.condition(), .from = 2},
             {.kind = Measure::Kind::accumulated, .function = random.fraction(), .goal = goal},
             {.kind = Measure::Kind::accumulated, .function = random.fraction(), .from = 1, .until = 4}}) {
      network.queries.push_back({std::to_string(network.queries.size()), network.add_measure(measure)});
    }
    const std::array times{5.0, 0.0, 3.0};
    const std::vector<Solution> truths = solve_at(network, times);
    const std::vector<Solution> found = simulate_at(network, times, {.samples = 2000, .seed = seed});
    for (std::size_t t = 0; t < times.size(); ++t) {
      for (const Result& result : found[t].results) {
        const double truth = truths[t][result.name].value;
        EXPECT_NEAR(result.value, truth, 2.2 * result.error + 2e-6 * truth + 1e-11)
            << result.name << " at " << times[t];
        if (result.error < 0.003) continue;
        ++compared;
        covered += std::abs(result.value - truth) <= result.error ? 1 : 0;
      }
    }
  }
  EXPECT_GT(compared, 300);
  EXPECT_GT(covered, 0.92 * compared);
}

TEST(Simulate, CoversTheLongRunOverALargeNumberOfSeeds) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  const Network network = parse(R"(events loc come (0.8); loc go (1); initial = st Q == 30;
      network n (continuous) aut Q stt n[0..30] to (++) come to (--) go results length = st Q;)")
                              .network();
  const double truth = solve(network)["length"].value;
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Result length = simulate(network, {.precision = 0.05, .seed = seed})["length"];
    covered += std::abs(length.value - truth) <= length.error ? 1 : 0;
  }
  EXPECT_GE(covered, 182);
  EXPECT_LT(covered, 200);
}

TEST(Simulate, FindsFirstPassagesAndLongRunsOfLumpedModels) {
  const Network network = gallery("resource_sharing.san", {}, {"fill = time_to(nb using == R)"});
  const Solution found = simulate(network);
  for (const Result& truth : solve(network).results) EXPECT_TRUE(estimates(found[truth.name], truth.value, 0.08));
}

TEST(Simulate, EndsAPathAtADeadlock) {
  for (const std::string kind : {"continuous", "discrete"}) {
    const auto rank = [&](const std::string& priority) { return kind == "discrete" ? " priority " + priority : ""; };
    const Network network = parse("dialect modern; events loc win (0.2)" + rank("1") + "; loc lose (0.3)" + rank("2") +
                                  "; loc rest (1); network n (" + kind + R"()
        aut A stt playing to (won) win to (lost) lose   stt won   stt lost to (lost) rest
        results wins = reach(st A == won); ends = time_to(st A != playing); never = time_to(st A == won); rich = st A == won;)")
                                .network();
    const Solution found = simulate(network, {.samples = 4000});
    for (const Result& truth : solve(network).results) EXPECT_TRUE(estimates(found[truth.name], truth.value));
  }
}

TEST(Simulate, IsTheSameOnAnyNumberOfThreads) {
  const auto jobs = [](int threads) {
    return simulate_at(gallery("line.san"), std::array{5.0},
                       {.samples = 3000, .resources = {.threads = threads}})[0]["jobs"];
  };
  EXPECT_EQ(jobs(1).value, jobs(2).value);
  EXPECT_EQ(jobs(1).error, jobs(3).error);
}

TEST(Simulate, RecordsATrajectoryOfRealMoves) {
  const Network network = gallery("kanban.san", {{"t", 2}});
  const Draws path = trajectory(network, 100, {.lumping = false});
  const auto state = [&](std::size_t i) {
    const std::span<const int> positions =
        std::span(path.states).subspan(i * path.automata.size(), path.automata.size());
    return State(positions.begin(), positions.end());
  };
  ASSERT_GT(path.times.size(), 50);
  EXPECT_TRUE(std::ranges::is_sorted(path.times) && path.times.back() <= 100);
  for (std::size_t i = 1; i < path.times.size(); ++i) {
    EXPECT_TRUE(std::ranges::any_of(moves_from(network, state(i - 1)), [&](const Move& move) {
      return move.target == state(i) && move.events.contains(path.events[i]);
    }));
  }
}

TEST(Simulate, ReportsAFaultWhereItIsReached) {
  const auto run = [](const Network& network) { simulate_at(network, std::array{50.0}); };
  EXPECT_TRUE(throws<InputError>([&] { run(gallery("queue.san", {{"mu", "2.5 - st Q"}})); }, {"negative", "Q=n[3]"}));
  EXPECT_TRUE(throws<InputError>([&] { run(gallery("queue.san", {}, {"r = log(2 - st Q)"})); }, {"Q=n[2]"}));
  EXPECT_TRUE(
      throws<InputError>([] { simulate(gallery("queue.san", {}, {"a = accumulated(st Q)"})); }, {"needs a time"}));
}

}  // namespace
}  // namespace peps::test
