// Ordinary questions at the edge of the solvers: dead ends, overflow, complements, crowds and limits.
#include <fmt/format.h>

#include "support.hpp"
#include "workflows.hpp"

namespace peps::test {
namespace {

TEST(Percentile, IsFiniteWhenTheFirstStateIsADeadEnd) {
  const Solution solution = solved(R"(dialect modern; events loc crash (1); loc finish (9); initial = st Job == running;
    network job (continuous) aut Job stt crashed stt running to (crashed) crash to (done) finish stt done
    results median = quantile(time_to(st Job == done), 0.5); never = quantile(time_to(st Job == done), 0.95);)");
  EXPECT_TRUE(proves(solution["median"], std::log(9.0 / 4) / 10));
  EXPECT_TRUE(proves(solution["never"], infinity));
}

TEST(Overflow, IsNeverAnExactInfinity) {
  const auto ask = [](const std::string& formula) {
    return solve(
        gallery("queue.san", {{"K", 600}, {"lambda", 1}, {"mu", 2}}, {"t=time_to(st Q == K)", "x=" + formula}))["x"];
  };
  for (const char* formula : {"sqrt(t * t)", "exp(t)", "pow(t, 2)", "t / 1e-200", "exp(1000)", "1e200 * 1e200 + t"})
    EXPECT_TRUE(throws<LimitError>([&] { ask(formula); }, {"too large for a double"})) << formula;
  EXPECT_TRUE(proves(ask("2 * time_to(st Q > K)"), infinity));
  EXPECT_TRUE(proves(ask("1 / 0"), infinity));
}

TEST(Complement, KeepsItsDigitsWhenSmall) {
  const Model model = parse(R"(dialect modern; events loc fail (1); loc mend (1e-20); network n (continuous)
    aut A stt up to (down) fail stt down to (up) mend aut B stt up to (down) fail stt down
    results never = 1 - reach(st B == down); long = 1 - reach(st B == down, 1, 0, 25); late = 1 - reach(st B == down, 1, 20, 25);
    lost = 1 - reach(st B == down, st A == up, 1, 1e3); rare = log10(1 - mean(st A == down)); back = 1 - long;)");
  const Solution solution = solve(model.network());
  EXPECT_TRUE(proves(solution["never"], 0));
  EXPECT_TRUE(proves(solution["long"], std::exp(-25), 1e-6, 1e-15));
  EXPECT_TRUE(proves(solution["late"], std::exp(-25), 1e-6, 1e-14));
  EXPECT_TRUE(proves(solution["lost"], 1 - std::exp(-1) + std::exp(-2) / 2));
  EXPECT_TRUE(proves(solution["rare"], -20));
  EXPECT_TRUE(proves(solution["back"], 1 - std::exp(-25)));
}

std::string with_delay(const std::string& arcs) {
  return "dialect modern; events loc in (1); loc serve after exponential(1); network n (continuous) aut Q stt n[0..9] "
         "to (++) in " +
         arcs + " results length = st Q;";
}

TEST(Delay, RefusesAFactorThatHasNoEffect) {
  for (const char* arcs :
       {"to (--) serve(min(sts, 4))", "to (--) serve(0.5)", "to (--) serve(0.3 * sts) to (==) serve(0.7 * sts)"})
    EXPECT_TRUE(refused(with_delay(arcs), {"'serve'", "no effect"})) << arcs;
  for (const char* arcs :
       {"to (--) serve(sts > 2)", "to (--) serve(0.5) to (-2) serve(0.5)", "to (--) serve(sts) to (==) serve"})
    EXPECT_GT(solved(with_delay(arcs))["length"].value, 0) << arcs;
}

TEST(Result, CannotBeMistakenForAnIdentifier) {
  const std::string model =
      "dialect modern; identifiers load = 0.5; busy = st Q > 0; events loc in (load); loc out (1);"
      "network n (continuous) aut Q stt n[0..1] to (++) in to (--) out results ";
  EXPECT_TRUE(refused(model + "load = st Q; twice = 2 * load;", {"both an identifier and an earlier result"}));
  EXPECT_TRUE(proves(solved(model + "busy = busy; idle = 1 - busy;")["idle"], 2.0 / 3));
}

// With few reports of progress, since each stands for some thousands of steps.
Solution solved_briskly(const std::string& text) {
  return solved(text, {.resources = {.progress = [calls = 0](const Progress&) mutable { return ++calls < 2000; }}});
}

TEST(Crowd, IsLumpedOnlyWhereThatIsCheap) {
  const std::string start = "dialect modern; events syn tick (1); network n (continuous) aut P[1..3] stt s[0..9] ";
  const Solution alike = solved_briskly(start + "to (s[0..9]) tick(0.1) results first = nb s[0];");
  EXPECT_TRUE(proves(alike["first"], 0.3));
  EXPECT_EQ(alike.solved_states, 220);
  const Solution apart = solved_briskly(start + "to (s[0..9]) tick(sts == std ? 0.55 : 0.05) results first = nb s[0];");
  EXPECT_TRUE(proves(apart["first"], 0.3));
  EXPECT_EQ(apart.solved_states, 1000);
}

TEST(ManyTimes, AgreeWithTheClosedFormInAnyOrderAndInLittleMemory) {
  const Model model = parse(R"(dialect modern; events loc a (0.001); loc fast (50); network n (continuous)
    aut A stt off to (on) a stt on aut B stt x to (y) fast stt y to (x) fast results on = st A; total = accumulated(st A);)");
  std::vector<double> times;
  for (int i = 0; i < 400; ++i) times.push_back(i * 37 % 400);
  for (const Solution& at : solve_at(model.network(), times, {.resources = {.memory = 2e6}})) {
    const double on = -std::expm1(-0.001 * at.time.value());
    EXPECT_TRUE(proves(at["on"], on));
    EXPECT_NEAR(at["total"].value, *at.time - 1000 * on, at["total"].error + 1e-12);
  }
  times.resize(20'000);
  EXPECT_TRUE(throws<LimitError>([&] { solve_at(model.network(), times, {.resources = {.memory = 2e6}}); }, {"times"}));
  EXPECT_TRUE(
      throws<LimitError>([&] { simulate_at(model.network(), times, {.resources = {.memory = 2e6}}); }, {"times"}));
}

TEST(Percentile, OfSojournsIsThinnedToFitTheMemory) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  const Network network = gallery("queue.san", {{"K", 100}}, {"p=quantile(sojourn(arrive, serve), 0.9)"});
  const Result thinned = simulate(network, {.resources = {.memory = 1e6}})["p"];
  EXPECT_NEAR(thinned.value, std::log(10), 2 * thinned.error);
  EXPECT_GT(thinned.error, 0.01);  // As 31,250 values allow.
}

TEST(Reading, CanBeInterrupted) {
  const Resources stopping{.progress = [](const Progress&) { return false; }};
  std::string tasks = "task,duration\n";
  std::string dot = "digraph { node [size=1]; {";
  for (int i = 0; i < 5000; ++i) {
    tasks += fmt::format("t{},1\n", i);
    dot += fmt::format(" t{}{}", i, i == 100 ? "} -> {" : "");
  }
  EXPECT_THROW(parse_workflow({"a.csv", tasks}, stopping), Interrupted);
  EXPECT_THROW(parse_workflow({"a.dot", dot + "}}"}, stopping), Interrupted);
  const Model model = load(std::string(PEPS_MODELS) + "/resource_sharing.san");
  EXPECT_THROW(static_cast<void>(model.network({{"N", 10'000}}, stopping)), Interrupted);
}

TEST(Dynamic, TakesTheProcessorOnWhichATaskIsFastest) {
  EXPECT_EQ(makespan(table("task,p1,p2,p3\na,1000,1,9\nb,1000,2,3"), {}, {"dynamic"})["mean"].value, 3);
}

TEST(Failures, MakeARunLate) {
  const Workflow workflow = table("task,duration\na,100");
  MakespanOptions options{.platform = {{{.failure_rate = 0.01}}}, .deadline = 101};
  EXPECT_DOUBLE_EQ(makespan(workflow, options)["on_time"].value, std::exp(-1));
  options.durations = shape("exponential");
  const double truth = (1 - std::exp(-0.02 * 101)) / 2;
  const Result sampled = makespan(workflow, options)["on_time"];
  EXPECT_NEAR(sampled.value, truth, 2 * sampled.error);
  EXPECT_LT(sampled.error, 0.01);
  options.method = "exact";
  EXPECT_TRUE(proves(makespan(workflow, options)["on_time"], truth));
  EXPECT_TRUE(proves(makespan(workflow, options)["success"], 0.5));
  options.method = "sculli";
  EXPECT_LT(makespan(workflow, options)["on_time"].value, makespan(workflow, options)["success"].value);
}

TEST(Percentile, OfARareGoalSkipsTheTimesOnTheWay) {
  const Solution solution = solve(parse(R"(dialect modern; events loc in (1); loc out (2);
    network n (continuous) aut Q stt n[0..50] to (++) in to (--) out
    results median = quantile(time_to(st Q == 50), 0.5);)")
                                      .network());
  EXPECT_TRUE(proves(solution["median"], std::log(2) * (std::exp2(51) - 52)));
  EXPECT_LT(solution.statistics.sweeps, 2e6);
}

TEST(Transfers, AreNotFreeWithoutAWord) {
  const Workflow workflow = parse_workflow({"a.dot", "digraph { node [duration=1]; a -> {b c} [size=2147483648] }"});
  MakespanOptions options{.platform = Platform::alike(2)};
  EXPECT_NE(makespan(workflow, options).solution.warnings.at(0).find("no bandwidth, so the 4 GiB"), std::string::npos);
  options.platform.bandwidth = 1e9;
  EXPECT_TRUE(makespan(workflow, options).solution.warnings.empty());
}

}  // namespace
}  // namespace peps::test
