// Each automaton becomes a module with one variable, its position, and each event an action.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "parser/export/export.hpp"
#include "parser/export/prism_printer.hpp"
#include "peps/rewrite/phases.hpp"

namespace peps {
namespace {

// Turns users' names into distinct ones of ASCII letters, digits and underscores.
class Names {
 public:
  std::string make(std::string_view prefix, std::string_view wanted) {
    std::string base(prefix);
    for (const char c : wanted) {
      const bool is_plain = (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
      if (is_plain || !base.ends_with('_')) base += is_plain ? c : '_';
    }
    if (base.size() > 1 && base.ends_with('_')) base.pop_back();
    if (base.empty() || (base[0] >= '0' && base[0] <= '9')) base.insert(0, "_");
    for (std::string name = base;; name = fmt::format("{}_{}", base, ++repeats_[base])) {
      if (taken_.insert(name).second) return name;
    }
  }

 private:
  // The words that PRISM or Storm reserves, even within quotes, and the labels that they build in.
  std::set<std::string> taken_{"A",
                               "C",
                               "E",
                               "F",
                               "G",
                               "I",
                               "P",
                               "R",
                               "S",
                               "U",
                               "W",
                               "X",
                               "Pmax",
                               "Pmin",
                               "Rmax",
                               "Rmin",
                               "bool",
                               "ceil",
                               "clock",
                               "const",
                               "ctmc",
                               "ctmdp",
                               "deadlock",
                               "double",
                               "dtmc",
                               "endinit",
                               "endinvariant",
                               "endmodule",
                               "endobservables",
                               "endplayer",
                               "endrewards",
                               "endsystem",
                               "false",
                               "filter",
                               "floor",
                               "formula",
                               "func",
                               "global",
                               "init",
                               "int",
                               "invariant",
                               "label",
                               "lts",
                               "ma",
                               "max",
                               "mdp",
                               "min",
                               "module",
                               "nondeterministic",
                               "observable",
                               "observables",
                               "of",
                               "player",
                               "pomdp",
                               "popta",
                               "prob",
                               "probabilistic",
                               "pta",
                               "rate",
                               "rewards",
                               "smg",
                               "stochastic",
                               "system",
                               "true"};
  std::map<std::string, int> repeats_;
};

class Writer {
 public:
  explicit Writer(const Network& network)
      : network_(network), pool_(network.expressions), commands_(network.automata.size()) {
    for (const Automaton& automaton : network.automata) variables_.push_back(names_.make("st_", automaton.name));
  }

  void write(std::ostream& out, const Resources& resources) {
    for (const Event& event : network_.events) {
      resources.report("exporting");
      add_event(event);
    }
    std::string text = "ctmc\n";
    std::string lone_states;  // PRISM has no range of one value, so the start must rule out a second.
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      text += fmt::format("\nmodule {}\n  {} : [0..{}];\n{}endmodule\n", names_.make("aut_", network_.automata[i].name),
                          variables_[i], std::max(network_.automata[i].size - 1, 1), commands_[i]);
      if (network_.automata[i].size == 1) lone_states += fmt::format(" & {}=0", variables_[i]);
    }
    if (const std::optional<Predicate>& start = network_.start ? network_.start : network_.claim) {
      text += fmt::format("\n// peps starts uniformly over these states.\ninit {}{} endinit\n",
                          print_.truth(start->holds), lone_states);
    }
    std::string properties;
    for (const Query& query : network_.queries) {
      result_ = query.name;
      properties += fmt::format("// \"{}\": {};\n", results_.make("", query.name), print_.number(query.formula));
    }
    out << text << rewards_ << "\n// The results, as properties:\n" << properties;
  }

 private:
  void add_event(const Event& event) {
    const auto has_no_arc = [](const Participant& party) { return party.arcs.empty(); };
    if (std::ranges::any_of(event.participants, has_no_arc)) return;
    const std::string action = event.participants.size() > 1 ? names_.make("do_", event.name) : "";
    for (const Participant& party : event.participants) {
      const std::string& variable = variables_[party.automaton];
      for (const Arc& arc : party.arcs) {
        if (arc.assignments.size() != 1 || arc.assignments[0].automaton != party.automaton)
          throw InputError("only a SAN can be exported to PRISM's language");
        std::vector<std::string> guards{
            arc.from.size() == 1 ? fmt::format("{}={}", variable, arc.from.first)
                                 : fmt::format("{0}>={1} & {0}<={2}", variable, arc.from.first, arc.from.last)};
        if (arc.guard != Expr::one) guards.push_back(print_.truth(arc.guard));
        std::vector<std::string> factors;
        for (const Expr factor : {&party == event.participants.data() ? event.rate : Expr::one, arc.weight}) {
          if (factor == Expr::one) continue;
          factors.push_back(print_.number(factor));
          if (!(pool_[factor].range.low > 0)) guards.push_back(factors.back() + ">0");
        }
        if (factors.empty()) factors.emplace_back("1");
        commands_[party.automaton] +=
            fmt::format("  [{}] {} -> {} : ({}'={});\n", action, fmt::join(guards, " & "), fmt::join(factors, "*"),
                        variable, print_.integer(arc.assignments[0].target));
      }
    }
  }

  std::string property(const Measure& measure) {
    if (measure.kind == Measure::Kind::quantile || measure.kind == Measure::Kind::sojourn)
      throw LimitError(measure.place, "PRISM's properties have no percentiles or sojourns");
    const double until = measure.until.value_or(infinity);
    if (measure.kind == Measure::Kind::reach) {
      const std::string times = until < infinity   ? fmt::format("[{},{}]", measure.from, until)
                                : measure.from > 0 ? fmt::format(">={}", measure.from)
                                                   : "";
      return fmt::format("P=? [ {} U{} {} ]", print_.truth(measure.during), times, print_.truth(measure.goal));
    }
    const std::string name = reward_names_.make("", result_);
    rewards_ += fmt::format("\nrewards \"{}\"\n  true : {};\nendrewards\n", name, print_.number(measure.function));
    const auto of = [&](const std::string& path) { return fmt::format("R{{\"{}\"}}=? [ {} ]", name, path); };
    if (measure.kind == Measure::Kind::mean) return of(until < infinity ? fmt::format("I={}", until) : "S");
    if (measure.needs_time) return of("C<=T");
    if (measure.goal != Expr::zero && (until < infinity || measure.from > 0)) {
      throw LimitError(measure.place, "PRISM's properties cannot accumulate up to both a goal and a time");
    }
    if (until == infinity) return of("F " + print_.truth(measure.goal));
    return measure.from > 0
               ? fmt::format("({}-{})", of(fmt::format("C<={}", until)), of(fmt::format("C<={}", measure.from)))
               : of(fmt::format("C<={}", until));
  }

  const Network& network_;
  const Expressions& pool_;
  PrismPrinter print_{pool_, [this](const Expressions::Node& leaf) {
                        return leaf.op == Op::variable ? variables_[leaf.index]
                                                       : property(network_.measures[leaf.index]);
                      }};
  Names names_;
  Names results_;
  Names reward_names_;
  std::vector<std::string> variables_;
  std::vector<std::string> commands_;  // By automaton.
  std::string result_;                 // The one being written.
  std::string rewards_;
};

}  // namespace

void export_prism(const Network& network, std::ostream& out, const Resources& resources) {
  if (network.discrete) throw InputError("only a continuous-time network can be exported to PRISM's language");
  Writer(expand_delays(network, {.for_lumping = false})).write(out, resources);
}

}  // namespace peps
