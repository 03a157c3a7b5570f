#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "reference.hpp"
#include "support.hpp"

namespace peps::test {
namespace {

const std::string toggle = " network n (continuous) aut A stt off to (on) go stt on to (off) stop ";

std::string with_value(const std::string& dialect, const std::string& expression) {
  return (dialect.empty() ? "" : "dialect " + dialect + ";") + "events loc go (1); loc stop (3);" + toggle +
         "results x = " + expression + ";";
}

double value(const std::string& dialect, const std::string& expression) {
  return solved(with_value(dialect, expression))["x"].value;
}

// Each move from a state, as "target:rate".
std::string moves(const std::string& text, const State& state) {
  std::map<State, double> rates;
  for (const Move& move : moves_from(parse(text).network(), state))
    rates[move.target] += static_cast<double>(move.rate);
  std::string listed;
  for (const auto& [target, rate] : rates) {
    for (const int local : target) listed += std::to_string(local);
    listed += fmt::format(":{} ", rate);
  }
  return listed;
}

// The first result's function in a state.
double in_state(const std::string& network, const std::string& expression, const State& state) {
  const Network built = parse(network + " results x = " + expression + ";").network();
  return evaluate(built.expressions, built.measures.at(0).function, state);
}

TEST(Parser, GivesEachDialectItsPrecedence) {
  for (const auto& [text, peps, modern] : {std::tuple("5 + 6 * 7", 77, 47),
                                           {"1 || 0 && 0", 0, 1},
                                           {"2 == 2 + 3", 4, 0},
                                           {"0 -> 0 -> 0", 0, 1},
                                           {"0 <-> 0 || 1", 1, 0},
                                           {"1 + 7 mod 4", 0, 4}}) {
    EXPECT_EQ(value("peps2003", text), peps) << text;
    EXPECT_EQ(value("peps2007", text), peps) << text;
    EXPECT_EQ(value("modern", text), modern) << text;
    EXPECT_TRUE(refused(with_value("", text), {"two readings", "dialect modern;"})) << text;
  }
  EXPECT_EQ(value("", "6 * 7 - 2 - 10 > 29 && 1 ? 8 / 4 / 2 : 0"), 1);
}

TEST(Parser, RefusesMisleadingOperatorsOutsidePeps) {
  EXPECT_EQ(value("peps2003", "(10 ^ 6) + (3 => 2)"), 1);
  EXPECT_TRUE(refused(with_value("", "10 ^ 6"), {"pow"}));
  EXPECT_TRUE(refused(with_value("modern", "1 => 0"), {"'->'"}));
}

TEST(Parser, KnowsTheOperatorsAndFunctions) {
  for (const auto& [text, truth] : {std::pair("7 div 2", 3.0),
                                    {"-7 mod 3", -1},
                                    {"7.9 mod 3.9", 1},
                                    {"min(4, 2, 3) + max(1, 5)", 7},
                                    {"pow(2, 10)", 1024},
                                    {".5 + 1e1 + 2.5E-1", 10.75},
                                    {"!0 + -(-2) + +1", 4},
                                    {"2 =< 2", 1},
                                    {"floor(2.7) + ceil(2.1) + round(2.5) + abs(-1)", 9},
                                    {"log2(8) + log10(100) + log(1) + exp(0) + sqrt(9)", 9},
                                    {"0 ? 1 : 0 ? 2 : 3", 3},
                                    {"3--1", 4}}) {
    EXPECT_EQ(value("modern", text), truth) << text;
  }
}

TEST(Parser, ReadsASharedLocalEventByDialect) {
  const std::string text =
      "events loc go (2); loc stop (1);" + toggle + "aut B stt off to (on) go stt on to (off) stop";
  EXPECT_EQ(moves("dialect peps2003;" + text, {0, 0}), "01:2 10:2 ");
  EXPECT_EQ(moves("dialect modern;" + text, {0, 0}), "01:2 10:2 ");
  EXPECT_EQ(moves("dialect peps2007;" + text, {0, 0}), "11:2 ");
  EXPECT_TRUE(refused(text, {"'go'", "A and B", "dialect"}));
  EXPECT_EQ(
      moves("dialect peps2007; events loc go (2); network n (continuous) aut A[0..1] stt a to (b) go stt b", {0, 0}),
      "01:2 10:2 ");
  EXPECT_TRUE(
      throws<InputError>([&] { parse("dialect modern;" + text, {Dialect::peps2003}); }, {"another was asked for"}));
}

TEST(Parser, ReadsThe2003Forms) {
  const std::string text = R"(identifiers r = 2; r = 9; D = [0...1];
    events loc at (r) A  syn s[0..1] 3 A, B{0..1}
    reachability = 1;
    network n (continuous)
      aut A stt q[0..3] (-1.5) to (+2) at to (-1) s[0](0.5) s[1]
            stt rest to (==) at
            from q[3] to (rest) at
      aut B[D] stt x to (y) s[0] stt y to (x) at
    results)";
  const std::string peps2003 = "dialect peps2003;" + text;
  EXPECT_EQ(moves(peps2003, {1, 0, 0}), "000:3 011:1.5 300:2 ");
  EXPECT_EQ(moves(peps2003, {3, 1, 0}), "210:3 300:2 410:2 ");
  EXPECT_EQ(in_state(peps2003.substr(0, peps2003.rfind("results")), "(@A * 10) + %A", {2, 0, 0}), 18.5);
  EXPECT_TRUE(refused("dialect modern;" + text, {"already an identifier called 'r'"}));
}

TEST(Parser, ReadsThe2007Forms) {
  const std::string text = R"(identifiers /* lists, constants and conditions */
      top = 7; D = [1, 3..4, top]; N = [1..2]; i = at + 1; j = sts + 1; odd = sts mod 2; above = std > sts; one = 1; S = [1..4];
    events syn u[N][S] one; loc spread (one); loc jump (one);
    partial reachability = 1;
    network n (continuous)
      aut A[N] stt s[D] to ++ u[i][j] to (s[D] / above) spread / odd
               from s[top] to s[one] jump)";
  EXPECT_EQ(moves(text, {0, 3}), "00:1 13:1 ");
  EXPECT_EQ(moves(text, {1, 2}), "13:1 22:2 32:1 ");
  EXPECT_EQ(parse(text).network().describe(State{1, 3}), "A[1]=s[3], A[2]=s[7]");
}

TEST(Parser, TakesExpressionsAndOffsetsEverywhere) {
  const std::string text = R"(dialect modern; identifiers N = 2;
    events loc e (100 * at + 10 * sts + std); syn f (1);
    network n (continuous)
      aut Z stt z to (z) f
      aut A[5..5] stt idle stt s[3..N + 3] to (s[3 + (sts + 2) mod 3]) e to (+(N - sts)) f(sts + 0.5))";
  EXPECT_EQ(moves(text, {0, 1}), "03:2.5 ");
  EXPECT_EQ(moves(text, {0, 2}), "01:10 03:1.5 ");
}

TEST(Parser, AddsArcsToARepeatedState) {
  const std::string text =
      "events loc e (1); network n (continuous) aut A stt a to (b) e stt b stt a to (n[1]) e stt n[0] to (++) e stt "
      "n[1..2] to (--) e";
  EXPECT_EQ(parse(text).network().automata[0].size, 5);
  EXPECT_EQ(moves(text, {0}), "1:1 3:1 ");
  EXPECT_EQ(moves(text, {2}), "3:1 ");
}

TEST(Parser, BlocksAnEventWhoseArcsAreAllDropped) {
  EXPECT_EQ(moves("events syn go (1); loc stop (1);" + toggle + "aut Q stt n[0..0] to (++) go", {0, 0}), "");
  EXPECT_EQ(
      moves("events syn go (1); loc stop (1);" + toggle + "aut Q[0..1] stt n[0..1] to (++) go / (at > 0)", {0, 0, 0}),
      "101:1 ");
}

TEST(Parser, ResolvesStatesAndCountsByName) {
  const std::string network = R"(dialect modern; identifiers D = [0, 2]; events loc e (1); network n (continuous)
    aut A stt x (10) stt y (20)   aut B stt y (1) stt z stt x (0.5)   aut P[0..2] stt y (at + 2) stt s[1..2])";
  const State state{1, 0, 0, 2, 0};
  for (const auto& [text, truth] : {std::pair("nb y", 4.0),
                                    {"nb [P] y", 2},
                                    {"nb [A..B] y", 2},
                                    {"nb [P[D]] y", 2},
                                    {"nb [B..P[1]] y", 2},
                                    {"nb s[2]", 1},
                                    {"nb x", 0},
                                    {"st A == y && y == st B", 1},
                                    {"st P[1] == s[2]", 1},
                                    {"st A + z", 2},
                                    {"sum_rw [A..P]", 29},
                                    {"prod_rw [P] y", 8},
                                    {"prod_rw [A..B] x", 1},
                                    {"st P[st A]", 2}}) {
    EXPECT_EQ(in_state(network, text, state), truth) << text;
  }
  EXPECT_TRUE(refused(network + " results r = st A == z;", {"A has no state 'z'"}));
  EXPECT_TRUE(refused(network + " results r = x;", {"different positions"}));
}

TEST(Parser, ReportsMarginalsWhenThereAreNoResults) {
  EXPECT_TRUE(proves(solved("events loc go (1); loc stop (3);" + toggle)["st A == on"], 0.25));
}

TEST(Parser, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = "identifiers // café\n  débit = 1;\nevents\n  loc go (débit); loc stop (3);\n" + toggle +
                            "\nresults x = st A == on; // end";
  for (const std::string& text :
       {clean, "\uFEFF" + clean, boost::replace_all_copy(clean, "\n", "\r\n"),
        boost::replace_all_copy(clean, "\n", "\r"), boost::replace_all_copy(clean, " ", "\u00A0"),
        boost::replace_all_copy(clean, "café", "caf\xE9")}) {
    EXPECT_TRUE(proves(solved(text)["x"], 0.25));
  }
  EXPECT_TRUE(refused(std::string("\xFF\xFEi\0d\0", 6), {"UTF-16"}));
  EXPECT_TRUE(refused(boost::replace_all_copy(clean, "events", "Events"), {":3:1:", "did you mean 'events'?"}));
  EXPECT_TRUE(refused(boost::replace_all_copy(clean, "= 1", "= 1,5"), {":2:12:", "decimals with a point"}));
  EXPECT_TRUE(refused(boost::replace_all_copy(clean, "= 1", "= 2 − 1"), {":2:13:", "ASCII"}));
}

TEST(Parser, PointsAtTheMistake) {
  EXPECT_TRUE(refused(
      "identifiers\n  rate = 1;\nevents\n  loc go (rtae); loc stop (1);" + toggle,
      {"<text>:4:11: error: 'rtae' is not defined\n    loc go (rtae);", "\n            ^\n  did you mean 'rate'?"}));
  EXPECT_TRUE(refused("identifiers\r\n  a = (1) // one\r\n  b = 2;\r\nevents", {":2:10:", "expected ';'"}));
  EXPECT_TRUE(refused("identifiers a = b; b = a + 1; events" + toggle, {"no event 'go'"}));
  EXPECT_TRUE(
      refused("identifiers a = b; b = a + 1; events loc go (1); loc stop (1);" + toggle, {"in terms of itself"}));
  EXPECT_TRUE(refused("events syn go (at); loc stop (1);" + toggle, {"'at' has no meaning"}));
  EXPECT_TRUE(refused("events loc go[0..1] (1); loc stop (1);" + toggle, {"takes 1 index"}));
  EXPECT_TRUE(refused("events /* open" + toggle, {":1:8:"}));
  EXPECT_TRUE(refused("events loc go (1); loc stop (1); initial = 0;" + toggle, {"no start"}));
  EXPECT_TRUE(refused(with_value("", "st A / throughput(go)"), {"mean(...)"}));
  EXPECT_TRUE(refused(with_value("", "througput(go)"), {"did you mean 'throughput'?"}));
  const std::string start = "identifiers N = 4; events loc e[0..1] (1); network n (continuous) aut ";
  EXPECT_TRUE(refused(start + "P[N] stt a", {"[1..N]"}));
  EXPECT_TRUE(refused(start + "P stt a to (++) e[0]", {"single"}));
  EXPECT_TRUE(refused(start + "P stt n[0..3] to (n[N]) e[0]", {"no n[4]", "[0..3]"}));
  EXPECT_TRUE(refused(start + "P stt n[0..3] to (++) e[sts]", {"no index 2"}));
}

// Fuzzing found these. The error came after a token had been read and given back.
TEST(Parser, ReportsAFaultBeforeTheLastTokenRead) {
  EXPECT_TRUE(refused("identifiers K = min\n 4 (h", {":1:17:", "expected an expression"}));
  EXPECT_TRUE(throws<InputError>([] { Model({"a.sm", "ctmc global g\n [0..1];"}); }, {":1:13:", "a variable"}));
  EXPECT_TRUE(throws<InputError>([] { Model({"a.sm", "ctmc module m x\n"}); }, {":1:15:", "'endmodule'"}));
}

TEST(Parser, RefusesInputPastItsLimits) {
  EXPECT_TRUE(refused(with_value("", std::string(100000, '(')), {"nested more than"}));
  EXPECT_TRUE(refused(with_value("", std::string(100000, '!') + "1"), {"nested more than"}));
  std::string divisions = "st A";
  for (int i = 0; i < 5000; ++i) divisions += " / 2";
  EXPECT_TRUE(refused(with_value("", divisions), {"operators deep"}));
  EXPECT_TRUE(refused("events network n (continuous) aut A[1..1e7] stt a", {"more than 1000000 automata"}));
  EXPECT_TRUE(refused("events network n (continuous) aut A stt a[0..1e12]", {"at most"}));
  EXPECT_TRUE(refused(with_value("", std::string(100000, 'q')), {"not defined"}));
}

TEST(Parser, RefusesAVastExpansionBeforeMakingIt) {
  const auto is_past = [](const std::string& text, std::string_view limit) {
    return throws<LimitError>([&] { static_cast<void>(parse(text).network()); }, {limit});
  };
  const std::string start = "events loc a (0.5); loc b[0..1e7] (1); loc c[0..9999][0..9999] (1); network n ";
  for (const char* const rest :
       {"(continuous) aut A[1..99999] stt x[0..999] to (x[0..999]) a",
        "(continuous) aut A stt x[0..9e7] to (x[0..9e7]) a", "(continuous) aut A stt x[0..9e7] to (++) b[sts]",
        "(continuous) aut A stt x to (x) c[0..9999][0..9999]", "(discrete) aut A stt x[0..9e7] to (++) a"})
    EXPECT_TRUE(is_past(start + rest, "20,000,000 arcs")) << rest;
  EXPECT_TRUE(is_past(with_value("", "sum(i in [1..9999]: sum(j in [1..9999]: i * j))"), "20,000,000 terms"));
  EXPECT_TRUE(is_past(start + "(continuous) aut A[1..2000] stt x[0..999]", "1,000,000"));
}

TEST(Parser, TakesLongSumsAndSharedDefinitions) {
  std::string sum = "0";
  for (int i = 0; i < 20000; ++i) sum += " + (0.5 * st A)";
  EXPECT_NEAR(value("", sum), 2500, 1e-9);
  std::string text = "identifiers d0 = 0.5 * st A;";
  for (int i = 1; i <= 60; ++i) text += fmt::format("d{0} = d{1} + d{1};", i, i - 1);
  EXPECT_TRUE(proves(solved(text + with_value("", "d60"))["x"], 0x1p57));
}

TEST(Parameters, OverrideIdentifiersWithNumbersExpressionsAndDomains) {
  const Model model = parse(
      "identifiers K = [0..1]; a = 1; b = 2; events loc e (a); network n (continuous) aut Q stt n[K] to (++) e to (--) "
      "e(b) results x = st Q;");
  EXPECT_TRUE(proves(solve(model.network({{"K", "[0..2]"}, {"b", "a / 10"}, {"a", 5}}))["x"], 10.0 / 7));
  EXPECT_TRUE(throws<InputError>([&] { static_cast<void>(model.network({{"k", 1}})); }, {"did you mean 'K'?"}));
}

TEST(Parameters, SweepListsAndRanges) {
  using Values = std::vector<Parameter::Value>;
  EXPECT_EQ(parse_values("1, 3:5, min(1,2)"), (Values{1.0, 3.0, 4.0, 5.0, "min(1,2)"}));
  EXPECT_EQ(parse_values("0.1:0.1:0.3"), (Values{0.1, 0.2, 0.3}));
  EXPECT_EQ(parse_values("4:-2:0"), (Values{4.0, 2.0, 0.0}));
  for (const char* bad : {"1:10:2", "0.1:0.5", "3:1", "1:0:5", "1:x", "1,,2", "1:1e12"})
    EXPECT_THROW(parse_values(bad), InputError) << bad;
  Grid grid;
  grid.add("a=1,2");
  grid.add("b=3:5");
  EXPECT_EQ(grid.size(), 6);
  EXPECT_EQ(grid[4][0].text() + grid[4][1].text(), "24");
  EXPECT_THROW(grid.add("a=3"), InputError);
}

TEST(Resources, ReadSizesAsPeopleTypeThem) {
  EXPECT_EQ(parse_bytes("1.5k"), 1536);
  for (const char* text : {"2G", "2 GB", "2GiB", "2048m", "2147483648"}) EXPECT_EQ(parse_bytes(text), 0x1p31) << text;
  for (const char* bad : {"", "G", "-1G", "2X", "2Gx"}) EXPECT_THROW(parse_bytes(bad), InputError) << bad;
}

}  // namespace
}  // namespace peps::test
