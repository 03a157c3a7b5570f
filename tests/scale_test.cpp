// Generated models, whose many events, arcs or classes take paths that small ones do not.
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "peps/model/range_index.hpp"
#include "peps/states/state_space.hpp"
#include "sim/trajectory/events_by_state.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

// A ring with an event for each arc, which goes twice as fast while B is on.
std::string ring(int states, std::string_view timing) {
  std::string events;
  std::string arcs;
  for (int i = 0; i < states; ++i) {
    events += fmt::format("loc e{} {};", i, fmt::format(fmt::runtime(timing), 1 + i % 3));
    arcs += fmt::format("stt s{0} to (s{1}) e{0} ", i, (i + 1) % states);
  }
  return fmt::format(
      "dialect modern; events loc flip (1); {} network n (continuous) aut A {} "
      "aut B stt off to (on) flip stt on to (off) flip results where = st A;",
      events, arcs);
}

// One model in the orders that people write it in. The server takes steps of `turn` stations.
Network polling(int stations, int turn, bool serving_first, bool server_first) {
  const std::string polls = "stt polls[0..N-1] to (polls[(sts + turn) mod N]) skip[sts] to (serves[sts]) start[sts] ";
  const std::string serves = "stt serves[0..N-1] to (polls[(sts + turn) mod N]) finish[sts] ";
  const std::string server = "aut Server " + (serving_first ? serves + polls : polls + serves);
  const std::string clients =
      "aut S[0..N-1] stt empty to (full) arrive to (==) skip[at] stt full to (==) start[at] to (empty) finish[at] ";
  return parse(fmt::format("dialect modern; identifiers N = {}; turn = {}; events loc arrive (1 / N);"
                           "syn skip[0..N-1] (200); syn start[0..N-1] (200); syn finish[0..N-1] (1);"
                           "initial = st Server == polls[0] && nb full == 0; network n (continuous) {}"
                           "results waiting = st S[0] == full && st Server != serves[0];",
                           stations, turn, server_first ? server + clients : clients + server))
      .network();
}

TEST(Scale, FindsTheClassOfARingInAnyOrderOfItsStates) {
  const Resources resources{.memory = 2e7};
  for (const bool serving_first : {false, true}) {
    for (const int turn : {1, 23}) {
      const Network network = polling(24, turn, serving_first, true);
      StateSpace space(network, resources);
      EXPECT_EQ(space.size(), 1.5 * 24 * (1 << 24));
      EXPECT_EQ(space.closed_classes().count, 1);
    }
  }
}

// In the order written, its states cannot be found in this memory.
TEST(Scale, PutsAServerBeforeItsClients) {
  const Result last = solve(polling(12, 1, false, false), {.resources = {.memory = 1e7}})["waiting"];
  const Result first = solve(polling(12, 1, false, true))["waiting"];
  EXPECT_NEAR(last.value, first.value, last.error + first.error);
}

TEST(RangeIndex, FindsWhatAScanFinds) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const int count : {0, 5, 12, 300}) {
    std::vector<Range> ranges;
    RangeIndex index;
    for (int item = 0; item < count; ++item) {
      const auto first = static_cast<int>(random() % 200);
      const auto size = static_cast<int>(random() % (1U << random() % 8));
      index.add(ranges.emplace_back(Range{first, first + size - 1}), item);
    }
    index.finish();
    const std::vector<Range> disjoint = merged(ranges);
    for (int state = 0; state < 350; ++state) {
      Few<int> expected;
      for (int item = 0; item < count; ++item) {
        if (ranges[item].contains(state)) expected.push_back(item);
      }
      Few<int> found = index.at(state);
      std::sort(found.begin(), found.end());
      ASSERT_EQ(found, expected);
      ASSERT_EQ(std::ranges::count_if(disjoint, [&](Range range) { return range.contains(state); }), !found.empty());
    }
  }
}

TEST(Scale, EventsOnARosterFireAsTheSolverSays) {
  for (const char* const timing : {"({})", "({} * (1 + st B))", "after erlang(k=2, mean={})"}) {
    SCOPED_TRACE(timing);
    Network network = parse(ring(150, timing)).network();
    EXPECT_EQ(EventLists(network, {}).wired.size(), 1);
    const std::array time{6.0};
    const Result found = simulate_at(network, time, {.samples = 4000, .resources = {.threads = 1}})[0]["where"];

    EXPECT_NEAR(found.value, solve_at(network, time)[0]["where"].value, 1.5 * found.error);
    EXPECT_LT(found.error, 0.03 * found.value);
    EXPECT_EQ(simulate_at(network, time, {.samples = 4000, .resources = {.threads = 3}})[0]["where"].value,
              found.value);
  }
}

TEST(Scale, AFamilyWithAnEventForEachStateHasItsThroughput) {
  const Solution solution = solved(R"(events loc up[0..999] (1); loc down (1);
    network n (continuous) aut Q stt n[0..1000] to (++) up[sts] to (--) down results flow = throughput(up);)");
  EXPECT_TRUE(proves(solution["flow"], 1000.0 / 1001));
}

TEST(Scale, EveryRateMayReadEveryAutomaton) {
  constexpr int size = 60;
  const Solution solution = solve(parse(R"(dialect modern;
    identifiers N = 2; slowed = 1 / sum(i in [0..N-1]: (1 + i) * (st A[i] == held));
    events syn pass[0..N-1] (slowed);
    initial = st A[0] == held && nb held == 1;
    network n (continuous) aut A[0..N-1] stt free to (held) pass[(at + N - 1) mod N] stt held to (free) pass[at]
    results first = st A[0] == held;)")
                                      .network({{"N", size}}));
  EXPECT_TRUE(proves(solution["first"], 2.0 / (size * (size + 1))));
}

TEST(Scale, ThousandsOfClosedClassesAreWeighed) {
  const Solution solution = solved(R"(events loc pick (1); syn flip (1 + st A);
    network n (continuous) aut A stt start to (chosen[1..2000]) pick stt chosen[1..2000] to (==) flip
    aut B stt a to (b) flip stt b to (a) flip results b = st B * st A;)");
  EXPECT_EQ(solution.closed_classes, 2000);
  EXPECT_TRUE(proves(solution["b"], 2001.0 / 4));
}

}  // namespace
}  // namespace peps::test
