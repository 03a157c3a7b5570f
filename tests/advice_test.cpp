// What a newcomer is likely to type gets the answer that was meant, or the fix.
#include <fmt/format.h>

#include "study/text.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

std::string queue(std::string_view events, std::string_view states, std::string_view rest = "") {
  return fmt::format("dialect modern; events {} network n (continuous) aut Q stt {} {}", events, states, rest);
}

constexpr std::string_view events = "loc come (1); loc go (2);";
constexpr std::string_view states = "n[0..3] to (++) come to (--) go";

TEST(Advice, MeetsHabitsFromOtherLanguages) {
  for (const auto& [result, fix] :
       std::vector<std::pair<std::string, std::string>>{{"st Q > 0 and st Q < 2", "&&"},
                                                        {"2 ** st Q", "pow(a, b)"},
                                                        {"if(st Q, 1, 2)", "? a : b"},
                                                        {"P(st Q > 1)", "probability"},
                                                        {"1 < st Q < 3", "a < b && b < c"},
                                                        {"1 # one", "//"},
                                                        {"quantile(st Q, 0.9)", "--marginals"}})
    EXPECT_TRUE(refused(queue(events, states, "results r = " + result + ";"), {fix}));
  EXPECT_TRUE(refused(queue("loc come exponential(1);", states), {"after exponential"}));
  EXPECT_TRUE(refused(queue("loc come (exponential(1)); loc go (1);", states), {"after exponential"}));
  EXPECT_TRUE(refused(queue(events, "n[0:3]"), {"0..K"}));
  EXPECT_TRUE(refused(queue(events, "n[0..inf]"), {"'open'"}));
  EXPECT_TRUE(refused(queue(events, "n[0..3] to (n+1) come"), {"(++)"}));
  EXPECT_TRUE(refused(queue(events, "n[0..3] to (++) come, go"), {"spaces"}));
  EXPECT_TRUE(refused(queue(events, states, "initial = st Q == 1;"), {"between the events"}));
  EXPECT_TRUE(throws<InputError>([] { Model({"tasks.csv", "task,time"}); }, {"peps makespan"}));
  EXPECT_TRUE(throws<InputError>([] { parse_values("1,200,000"); }, {"thousands"}));
  EXPECT_TRUE(throws<InputError>([] { parse_values("10..30"); }, {"start:stop"}));
}

TEST(Advice, WarnsWhereAPositionMayBeTakenForAnIndex) {
  const auto warnings = [](const std::string& result) {
    return parse(
               "identifiers M = 4; events loc come (1); loc go (2); network n (continuous) "
               "aut Q stt n[1..M] to (++) come to (--) go results r = " +
               result + ";")
        .network()
        .warnings;
  };
  for (const char* const result : {"2 * st Q", "st Q == M", "min(2, st Q)"})
    EXPECT_NE(warnings(result).at(0).find("(st Q + 1)"), std::string::npos);
  for (const char* const result : {"2 * (st Q + 1)", "1 + st Q", "st Q == n[M]", "n[2] < st Q"})
    EXPECT_TRUE(warnings(result).empty()) << result;
}

TEST(Advice, LeavesDeadlocksAloneThatAreEveryQuestionsGoal) {
  const std::string failing = queue("loc come (1);", "n[0..3] to (++) come", "results end = time_to(st Q == 3);");
  EXPECT_TRUE(solved(failing).warnings.empty());
  EXPECT_EQ(solved(failing + "length = st Q;").warnings.size(), 1);
}

TEST(Advice, CallsAResultWithNoNameByItsText) {
  const Network network =
      parse(queue(events, states), {.results = {"st Q == 0", "st Q >= 3", "full = st Q == 3"}}).network();
  EXPECT_TRUE(proves(solve(network)["st Q == 0"], 8.0 / 15));
  EXPECT_EQ(solve(network)["st Q >= 3"].value, solve(network)["full"].value);
}

TEST(Advice, MatchesArrivalsWithEveryWayOfLeaving) {
  const auto asking = [](const std::string& result) {
    return parse(queue("loc come (1); loc go (1); loc quit (1);", "n[0..40] to (++) come to (--) go quit", result))
        .network();
  };
  EXPECT_TRUE(
      throws<LimitError>([&] { simulate(asking("results w = mean(sojourn(come, go));")); }, {"finish + abandon"}));
  const Result wait = simulate(asking("results w = mean(sojourn(come, go + quit));"), {.precision = 0.05})["w"];
  EXPECT_NEAR(wait.value, 1, 2 * wait.error);
  EXPECT_TRUE(proves(solve(asking("results t = throughput(go + quit);"))["t"], 1 - 0.5 / (0x1p40 - 0.5)));
}

TEST(Advice, GivesARatioThatIsZeroOrTinyEarlyOn) {
  const Network network = gallery("queue.san", {{"K", 30}}, {"lost = mean(st Q == K) / throughput(arrive)"});
  const std::vector<Solution> found = solve_at(network, std::array{0.0, 0.01});
  EXPECT_EQ(rounded(found[0]["lost"], 9).value, "0");
  EXPECT_LT(found[1]["lost"].value + found[1]["lost"].error, 1e-12);
}

TEST(Advice, RoundsAnEstimateToItsInterval) {
  const auto cell = [](double value, double error) { return in_one_cell(Result::unproved({}, value, error), 9); };
  EXPECT_EQ(cell(872.04, 108.3), "872 +/- 108");
  EXPECT_EQ(cell(0.00271, 0.001), "0.0027 +/- 0.0010");
  EXPECT_EQ(cell(7e-5, 2e-4), "7e-05 +/- 0.00020");
  EXPECT_EQ(cell(0, 0.06), "0 +/- 0.060");
  EXPECT_EQ(in_one_cell({.value = 1234.4, .error = 0.4}, 9), "1234");
}

}  // namespace
}  // namespace peps::test
