// Every method, and the default's harder cases, against closed forms.
#include <fmt/format.h>

#include "peps/kernels/vector.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

std::string automaton(const std::string& events, const std::string& body, const std::string& result) {
  return fmt::format("dialect modern; events {} network n (continuous) aut A {} results x = {};", events, body, result);
}

// The mean length of an M/M/1/K queue.
double queue_length(double load, int capacity) {
  long double mass = 0;
  long double total = 0;
  for (int n = 0; n <= capacity; ++n) {
    mass += std::pow(static_cast<long double>(load), n);
    total += n * std::pow(static_cast<long double>(load), n);
  }
  return static_cast<double>(total / mass);
}

struct Known {
  std::string name;
  std::string text;
  double value;
};

const std::vector<Known> known_models{
    {"one state", automaton("loc e (1);", "stt a to (a) e", "st A + 2"), 2},
    {"two states", automaton("loc e (1); loc f (3);", "stt a to (b) e stt b to (a) f", "st A == b"), 0.25},
    {"a pure cycle", automaton("loc e (sts + 1);", "stt s[0..2] to (s[(sts + 1) mod 3]) e", "st A == 0"), 6.0 / 11},
    {"a long even cycle", automaton("loc e (1 + sts mod 2);", "stt s[0..39] to (s[(sts + 39) mod 40]) e", "st A mod 2"),
     1.0 / 3},
    {"an absorbing state", automaton("loc e (1);", "stt s[0..3] to (++) e", "st A"), 3},
    {"the time to absorption", automaton("loc e (2);", "stt s[0..3] to (++) e", "time_to(st A == 3)"), 1.5},
    {"a gambler's ruin",
     automaton("loc up (2 * (sts > 0)); loc down (3 * (sts < 10)); initial = st A == 7;",
               "stt s[0..10] to (++) up to (--) down", "st A == 10"),
     (std::pow(1.5, 7) - 1) / (std::pow(1.5, 10) - 1)},
    {"two closed cycles",
     automaton("loc e (1); loc f (3);",
               "stt s to (a) e to (c) f stt a to (b) e stt b to (a) f stt c to (d) e stt d to (c) e", "st A"),
     0.25 * 1.25 + 0.75 * 3.5},
    {"a queue", automaton("loc up (1); loc down (1.25);", "stt n[0..30] to (++) up to (--) down", "st A"),
     queue_length(0.8, 30)},
    {"independent machines",
     "dialect modern; events loc fail (at + 1); loc mend (2); network n (continuous) aut M[0..5] stt up to (down) fail "
     "stt down to (up) mend results x = nb up;",
     2.0 / 3 + 2.0 / 4 + 2.0 / 5 + 2.0 / 6 + 2.0 / 7 + 2.0 / 8},
    {"a periodic slotted ring",
     "events loc e (1); network n (discrete) aut A stt a to (b) e stt b to (c) e stt c to (a) e results x = st A == b;",
     1.0 / 3},
};

class EveryMethod : public testing::TestWithParam<std::string> {};

TEST_P(EveryMethod, SolvesTheKnownModels) {
  for (const Known& known : known_models) {
    SCOPED_TRACE(known.name);
    for (const double tolerance : {1e-6, 1e-12}) {
      EXPECT_TRUE(proves(solved(known.text, {tolerance, method_named(GetParam())})["x"], known.value, tolerance));
    }
  }
}

TEST_P(EveryMethod, SolvesKanbanAndSaysSo) {
  const Solution solution = solve(gallery("kanban.san", {{"t", 1}}), {.method = method_named(GetParam())});
  EXPECT_TRUE(proves(solution["flow"], 0.0925846346333826));
  EXPECT_EQ(solution.statistics.methods, std::vector<std::string>{GetParam() == "auto" ? "direct" : GetParam()});
}

INSTANTIATE_TEST_SUITE_P(Solve, EveryMethod, testing::ValuesIn(method_names()));

const std::string wells = automaton(
    "loc fast (1); loc over (1e-12); loc back (3e-12);",
    "stt a0 to (a1) fast stt a1 to (a0) fast to (b0) over stt b0 to (b1) fast stt b1 to (b0) fast to (a0) back",
    "st A >= 2");

TEST(Solve, IsNotFooledByIteratesThatStopChanging) {
  const double truth = (2 + 3e-12) / (3 * (2 + 1e-12) + 2 + 3e-12);
  EXPECT_TRUE(proves(solved(wells, {.tolerance = 1e-14})["x"], truth, 1e-14));
  EXPECT_TRUE(throws<LimitError>([] { solved(wells, {.method = Method::power}); }, {"no error bound", "power"}));
}

TEST(Solve, KeepsRelativeAccuracyDownToTinyProbabilities) {
  EXPECT_TRUE(proves(solve(gallery("queue.san", {{"K", 995}}))["full"], std::ldexp(1, -996), 1e-10));
  EXPECT_TRUE(proves(solve(gallery("queue.san", {{"K", 3000}, {"lambda", 4}}))["length"], 2999, 1e-10));
  const Result lost = solve(gallery("queue.san", {{"K", 3000}}))["full"];
  EXPECT_EQ(lost.value, 0);
  EXPECT_TRUE(lost.error > 0 && lost.error < 1e-300);
}

TEST(Solve, KeepsRelativeAccuracyWhereEliminationUnderflows) {
  const std::string text = R"(dialect modern; events loc up (1e-40); loc down (1);
    network n (continuous) aut A[0..1] stt n[0..24] to (++) up(at + 1) to (--) down
    results x = st A[0] == 3 && st A[1] == 4;)";
  EXPECT_TRUE(proves(solved(text)["x"], 16e-280, 1e-9));
}

TEST(Solve, CarriesTheBoundThroughFormulas) {
  const Solution solution =
      solve(gallery("queue.san", {},
                    {"wait = mean(st Q) / throughput(serve)", "again = length / throughput(arrive)",
                     "lost = 1 - throughput(serve)", "balance = throughput(arrive) - throughput(serve)",
                     "sd = sqrt(mean(st Q * st Q) - pow(length, 2))"}),
            {.method = Method::gauss_seidel});
  const double full = 1.0 / 2047;
  EXPECT_TRUE(proves(solution["wait"], queue_length(0.5, 10) / (1 - full)));
  EXPECT_TRUE(proves(solution["again"], queue_length(0.5, 10) / (1 - full)));
  EXPECT_TRUE(proves(solution["lost"], full));
  EXPECT_TRUE(proves(solution["balance"], 0, 1e-6, 2e-12));
  EXPECT_TRUE(proves(solution["sd"], std::sqrt(5998.0 / 2047 - std::pow(2036.0 / 2047, 2))));
}

TEST(Solve, AnswersFirstPassageQuestions) {
  const Solution solution = solve(gallery(
      "queue.san", {},
      {"fill = time_to(st Q == K)", "never = time_to(st Q > K)", "now = time_to(st Q == 0)", "sure = reach(st Q == K)",
       "blocked = reach(st Q == 3, st Q != 2)", "arrivals = accumulated(throughput(arrive), st Q == K)"}));
  EXPECT_TRUE(proves(solution["fill"], 2036));
  EXPECT_TRUE(proves(solution["arrivals"], 2036));
  for (const auto& [name, value] : {std::pair("never", infinity), {"now", 0}, {"sure", 1}, {"blocked", 0}}) {
    EXPECT_EQ(solution[name].value, value);
    EXPECT_EQ(solution[name].error, 0);
  }
}

TEST(Solve, RefusesResultsWithNoValue) {
  const auto with = [](const std::string& result) { return [=] { solve(gallery("queue.san", {}, {result})); }; };
  EXPECT_TRUE(throws<InputError>(with("x = 1 / st Q"), {"infinite", "Q=n[0]", "--result:1:1"}));
  EXPECT_TRUE(throws<InputError>(with("x = accumulated(st Q)"), {"needs a time or a goal"}));
  EXPECT_TRUE(throws<InputError>(with("x = mean(0) / mean(0)"), {"'x' is undefined"}));
  EXPECT_TRUE(
      throws<LimitError>(with("x = 1 / (throughput(arrive) - throughput(serve))"), {"'x' could not be proved"}));
}

// Two independent queues and a slow switch that sets their speed but not their load.
const std::string two_scales = R"(dialect modern; identifiers K = 120; speed = st Switch == on ? 3 : 1;
  events loc arrive (speed * (0.5 + 0.3 * at)); loc serve (speed); loc up (1e-9); loc down (3e-9);
  network n (continuous) aut Q[0..1] stt n[0..K] to (++) arrive to (--) serve
  aut Flip[0..2] stt a to (b) arrive stt b to (a) serve aut Switch stt off to (on) up stt on to (off) down
  results lit = st Switch == on; length = st Q[1]; rare = st Q[0] == 30;)";

TEST(Solve, ProvesALargeNearlyDecomposableModel) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  const Solution solution = solved(two_scales);
  EXPECT_TRUE(proves(solution["lit"], 0.25));
  EXPECT_TRUE(proves(solution["length"], queue_length(0.8, 120)));
  EXPECT_TRUE(proves(solution["rare"], std::ldexp(1, -31), 1e-6, 1e-12));
}

TEST(Solve, FindsTheLimitOfALargeReducibleModel) {
  const Solution solution = solved(
      R"(dialect modern; events loc flip (at + 1); loc flop (2); loc win (1e-3 * (nb on + 1)); loc lose (3e-3 * (nb on + 1));
    network n (continuous) aut Fate stt open to (won) win to (lost) lose stt won stt lost
    aut M[0..14] stt off to (on) flip(st Fate != lost) stt on to (off) flop
    results won = st Fate == won; first = st M[0] == on; chance = reach(st Fate == won);)");
  EXPECT_EQ(solution.closed_classes, 2);
  EXPECT_TRUE(proves(solution["won"], 0.25));
  EXPECT_TRUE(proves(solution["chance"], 0.25));
  EXPECT_TRUE(proves(solution["first"], 0.25 / 3));
}

TEST(Solve, TradesSpeedForMemoryOnALargeModel) {
  const Solution solution = solve(gallery("kanban.san", {{"t", 3}}), {.resources = {.memory = 58400 * 36}});
  EXPECT_TRUE(proves(solution["flow"], 0.23307116600979114));
  EXPECT_EQ(solution.statistics.methods, std::vector<std::string>{"gauss-seidel"});
}

#ifdef __linux__
TEST(Resources, LeaveRoomForWhatTheProcessHolds) {
  const Resources all;
  const double before = all.spare(0);
  const Vector ballast(20'000'000);
  EXPECT_GT(before - all.spare(0), 6.0 * ballast.size());
  EXPECT_EQ(Resources{.memory = 1e6}.spare(4e5), 6e5);
  EXPECT_TRUE(throws<LimitError>([] { Resources{.memory = infinity}.require_growing(2 * available_memory(), "it"); },
                                 {"more than is left"}));
}
#endif

TEST(Solve, StopsWhenTheHookSaysSo) {
  int calls = 0;
  const SolveOptions options{.resources = {.progress = [&](const Progress&) { return ++calls < 3; }}};
  EXPECT_THROW(solve(gallery("kanban.san", {{"t", 2}}), options), Interrupted);
  EXPECT_EQ(calls, 3);
}

}  // namespace
}  // namespace peps::test
