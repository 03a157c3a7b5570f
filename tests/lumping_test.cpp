#include "peps/lumping/lumping.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <random>

#include "support.hpp"

namespace peps::test {
namespace {

// Two groups P and R and a pool, with every kind of event. A third of the models have a flaw in their symmetry.
class RandomModel {
 public:
  explicit RandomModel(unsigned seed) : random_(seed), flawed_(seed % 3 == 0) {}

  [[nodiscard]] bool is_flawed() const { return flawed_; }

  std::string text() {
    add("loc a (<rate>); loc b (<rate>); loc c (<rate>); loc x (<number>); loc y (<number> + nb [P] s[1]);",
        "to (++) a to (s[0]) b(<factor>) to (--) c", "to (++) x to (--) y", "");
    if (chance(2))
      add("syn take[D] (<shared>); syn give[D] (<number>);", "to (s[1]) take[at](sts == 0) to (s[0]) give[at](sts > 0)",
          "", "to (++) take[D] to (--) give[D]");
    if (chance(2))
      add("syn all (<shared>);",
          pick({"to (s[0]) all", "to (s[0]) all(0.25) to (==) all(0.75)", "to (++) all(0.3) to (s[0]) all(<factor>)",
                "to (--) all"}),
          chance(2) ? "to (t[0]) all" : "", "to (n[0]) all");
    if (chance(3))
      add("syn pass[D][D] (<shared>);",
          "to (--) pass[at][0..at - 1] pass[at][at + 1..N - 1] to (++) pass[0..at - 1][at] pass[at + 1..N - 1][at]", "",
          "");
    if (chance(4)) add("syn meet[D][D] (<number>);", "to (++) meet[at][at + 1..N - 1] meet[0..at - 1][at]", "", "");
    if (chance(4)) add("syn link[D][E] (<shared>);", "to (--) link[at][E]", "to (++) link[D][at]", "");
    if (chance(4))
      add("syn call[D] (<number>);",
          "to (s[1]) call[at](sts == 0) to (s[0]) call[0..at - 1](0.5) call[at + 1..N - 1](0.5) to (==) call[0..at - "
          "1] call[at + 1..N - 1]",
          "", "");
    const std::string start = pick({"", "", "initial = nb [P] s[0] >= 2 && st Pool == 0;", "reachability = 1;",
                                    "initial = st P[1] == 1 && nb [P] s[0] == N - 1 && nb t[0] == M && st Pool == 0;"});
    const std::string named = pick(
        {"named = nb [P] s[1] * st Pool;", "named = st P[1] == s[1]; pair = st P[0] == 1 && st P[N - 1] != st R[0];",
         "part = nb [P[0]..P[1]] s[0]; signed = 0.3 * st P[0] - 0.7 * st R[1]; sole = throughput(a) / N;",
         "own = reach(st P[1] == 1); most = nb [P[0]..P[1]] s[1] == 2; gap = accumulated(st P[0] - 2 * st P[1], st "
         "Pool > 0 || nb t[1] > 0);"});
    return fill(fmt::format(R"(dialect modern; identifiers N = {}; M = {}; D = [0..N - 1]; E = [0..M - 1]; events {} {}
      network n (continuous) aut P[D] stt s[0..{}] {} aut Pool stt n[0..2] {} aut R[E] stt t[0..1] {}
      results busy = nb [P] s[1]; served = throughput(c); full = time_to(nb [P] s[0] == 0); worst = max(st R[0], st R[1], st R[M - 1]); {})",
                            3 + random_() % 3, 2 + random_() % 2, events_, start, 1 + random_() % 2, p_, pool_, r_,
                            named));
  }

 private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  std::string pick(const std::vector<std::string>& options) { return options[random_() % options.size()]; }

  void add(const std::string& events, const std::string& p, const std::string& r, const std::string& pool) {
    events_ += events + ' ';
    p_ += p + ' ';
    r_ += r + ' ';
    pool_ += pool + ' ';
  }

  std::string expansion(std::string_view hole) {
    if (hole == "number") return fmt::format("{}", static_cast<double>(1 + random_() % 30) / 10);
    if (hole == "factor") return pick({"1", "<number>", "sts + 0.5", "st Pool < 2"});
    if (hole == "shared") return pick({"<number>", "<number> * (nb [P] s[1] < 2)", "1 / (1 + st Pool + nb t[1])"});
    if (flawed_ && chance(2)) {
      return pick({"at == 0 ? 1 : 2", "1 + st P[1]", "1 + (st P[(at + 1) mod N] == 0)", "1 + nb [P[0]..P[1]] s[0]",
                   "1 + at", "1 + st R[at mod 2]"});
    }
    return pick({"<shared>", "<number> * (1 + sts)", "(1 + sts) / (1 + nb [P] s[sts])", "1 + sum_rw [P]"});
  }

  std::string fill(std::string text) {
    for (const std::string hole : {"rate", "shared", "factor", "number"}) {
      for (std::size_t at = 0; (at = text.find('<' + hole + '>')) != std::string::npos;)
        text.replace(at, hole.size() + 2, expansion(hole));
    }
    return text;
  }

  std::mt19937 random_;
  bool flawed_;
  std::string events_;
  std::string p_;
  std::string r_;
  std::string pool_;
};

void expect_same(const Solution& lumped, const Solution& plain) {
  EXPECT_EQ(lumped.states, plain.states);
  EXPECT_EQ(plain.solved_states, plain.states);
  for (const Result& expected : plain.results) {
    const Result& found = lumped[expected.name];
    EXPECT_TRUE(found.value == expected.value || std::abs(found.value - expected.value) <= found.error + expected.error)
        << found.name << ": " << found.value << " +- " << found.error << " against " << expected.value << " +- "
        << expected.error;
  }
}

TEST(Lumping, ChangesNoResultOfLargeNumbersOfRandomModels) {
  if (is_sanitized) GTEST_SKIP() << too_slow;
  const char* const wanted = std::getenv("PEPS_RANDOM_MODELS");
  const unsigned count = wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : 150;
  unsigned lumped = 0;
  for (unsigned seed = 0; seed < count && !HasFailure(); ++seed) {
    const std::string text = RandomModel(seed).text();
    SCOPED_TRACE(text);
    const Network network = parse(text).network();
    const Solution solution = solve(network, {.tolerance = 1e-7});
    expect_same(solution, solve(network, {.tolerance = 1e-7, .lumping = false}));
    const std::array times{0.7};
    expect_same(solve_at(network, times, {.tolerance = 1e-7})[0],
                solve_at(network, times, {.tolerance = 1e-7, .lumping = false})[0]);
    lumped += solution.solved_states < solution.states / 2 ? 1 : 0;
    for (const std::string& obstacle : lump(network).obstacles) {
      EXPECT_TRUE(RandomModel(seed).is_flawed() || obstacle.find("together: event") == std::string::npos) << obstacle;
    }
  }
  EXPECT_GT(lumped, count / 2);
}

TEST(Lumping, ChangesNoResultOfAFewRandomModels) {
  for (unsigned seed = 1000; seed < 1008; ++seed) {
    const Network network = parse(RandomModel(seed).text()).network();
    expect_same(solve(network), solve(network, {.lumping = false}));
  }
}

// The groups, as "name:replicas ...".
std::string groups(const Network& network) {
  std::string listed;
  for (const ReplicaGroup& group : check(network).groups) listed += fmt::format("{}:{} ", group.name, group.replicas);
  return listed;
}

Network machines(const std::string& events, const std::string& rest = "results x = nb up;",
                 const std::string& arcs = "") {
  return parse(fmt::format("dialect modern; events loc mend (2); {} network n (continuous) aut M[0..7] stt up to "
                           "(down) fail {} stt down to (up) mend {}",
                           events, arcs, rest))
      .network();
}

TEST(Lumping, SplitsOffWhatIsSingledOut) {
  EXPECT_EQ(groups(machines("loc fail (nb up);")), "M:8 ");
  EXPECT_EQ(groups(machines("loc fail (1 + st M[2]);")), "M[0]..M[1], M[3]..M[7]:7 ");
  EXPECT_EQ(groups(machines("loc fail (at < 3 ? 1 : 2);")), "M[0]..M[2]:3 M[3]..M[7]:5 ");
  EXPECT_EQ(groups(machines("loc fail (at < 4 ? nb [M[0]..M[3]] up : nb [M[4]..M[7]] up);")),
            "M[0]..M[3]:4 M[4]..M[7]:4 ");
  EXPECT_EQ(groups(machines("loc fail (1);", "results x = time_to(st M[7] == down);")), "M[0]..M[6]:7 ");
  EXPECT_EQ(groups(machines("loc fail (1);", "results x = nb [M[0]..M[4]] up > 2;")), "M[0]..M[4]:5 M[5]..M[7]:3 ");
}

TEST(Lumping, SplitsByTheStartOnlyWhereAResultNeedsIt) {
  const std::string events = "loc fail (1); initial = st M[0] == down && nb down == 1;";
  EXPECT_EQ(groups(machines(events, "results x = nb up; y = throughput(fail);")), "M:8 ");
  const Network named = machines(events, "results x = st M[0] == down; y = st M[5] == down;");
  EXPECT_EQ(groups(named), "M[1]..M[7]:7 ");
  const Solution solution = solve_at(named, std::array{0.5})[0];
  EXPECT_TRUE(proves(solution["x"], (1 + 2 * std::exp(-1.5)) / 3));
  EXPECT_TRUE(proves(solution["y"], (1 - std::exp(-1.5)) / 3));
}

TEST(Lumping, SaysWhatPreventsIt) {
  const Findings ring = check(gallery("philosophers.san"));
  EXPECT_TRUE(ring.groups.empty());
  EXPECT_NE(ring.obstacles.at(0).find("event 'grab' tells them apart"), std::string::npos) << ring.obstacles[0];
  EXPECT_NE(ring.obstacles[0].find("loc grab ("), std::string::npos);
  EXPECT_TRUE(check(gallery("resource_sharing.san")).obstacles.empty());
}

TEST(Lumping, FindsCopiesWrittenOutByHand) {
  std::string events;
  std::string automata;
  for (const char* const name : {"A", "B", "C", "D", "E"}) {
    const std::string others =
        boost::replace_all_copy(std::string("(st A == w) * (st B == w) * (st C == w) * (st D == w) * (st E == w)"),
                                fmt::format("(st {} == w)", name), "1");
    events += fmt::format("syn get{0} (3); loc put{0} (1 + {1}); ", name, others);
    automata += fmt::format("aut {0} stt w to (h) get{0} stt h to (w) put{0} ", name);
  }
  const Network network = parse("dialect modern; events " + events + "network n (continuous) " + automata +
                                "aut Gate stt open to (open) getC getA getB getE getD results x = st B == h;")
                              .network();
  EXPECT_EQ(groups(network), "A, B, C, D, E:5 ");
  expect_same(solve(network), solve(network, {.lumping = false}));
}

TEST(Lumping, AnswersForNamedReplicasAmongALargeNumber) {
  const std::string text = R"(dialect modern; identifiers N = 20000; events loc fail (1); loc mend (3);
    network n (continuous) aut M[1..N] stt up to (down) fail stt down to (up) mend
    results one = st M[7] == down; two = st M[1] == down && st M[N] == up; some = nb [M[1]..M[10]] down; flow = throughput(fail);)";
  const Solution solution = solved(text);
  EXPECT_EQ(solution.solved_states, 20001);
  EXPECT_EQ(solution.states, infinity);
  EXPECT_TRUE(proves(solution["one"], 0.25));
  EXPECT_TRUE(proves(solution["two"], 0.1875));
  EXPECT_TRUE(proves(solution["some"], 2.5));
  EXPECT_TRUE(proves(solution["flow"], 15000));
}

TEST(Lumping, CountsTheStatesThatItStandsFor) {
  const Findings findings = check(gallery("central_server.san", {{"N", 200}}));
  EXPECT_NEAR(findings.states / std::pow(4, 200), 1, 1e-12);
  EXPECT_EQ(findings.solved_states, 1373701);
  EXPECT_EQ(check(gallery("central_server.san", {{"N", 26}})).states, 0x1p52);
}

TEST(Lumping, MovesALargeGroupAtOnce) {
  // At each shock every machine that is up fails with probability 0.1, so each alone fails at rate 0.5.
  const Solution solution = solved(R"(dialect modern; events syn shock (5); loc mend (2); network n (continuous)
    aut M[1..120] stt up to (down) shock(0.1) to (up) shock(0.9) stt down to (down) shock to (up) mend results x = nb down;)");
  EXPECT_EQ(solution.solved_states, 121);
  EXPECT_TRUE(proves(solution["x"], 24));
}

}  // namespace
}  // namespace peps::test
