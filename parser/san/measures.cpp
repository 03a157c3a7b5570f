// Results: state expressions, whose mean is reported, and arithmetic on measures.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "parser/san/expressions.hpp"
#include "peps/states/firing_rate.hpp"

namespace peps::text {
namespace {

bool is_call(const Syntax& syntax, std::string_view name) {
  return syntax.kind == Kind::call && syntax[0].text == name;
}

bool has_infinite_part(Expr formula, const Expressions& pool) {
  std::set<Expr> seen;
  for (std::vector<Expr> open{formula}; !open.empty();) {
    const Expr e = open.back();
    open.pop_back();
    if (pool.is_constant(e) && std::isinf(pool.value(e))) return true;
    if (seen.insert(e).second) std::ranges::copy(pool.operands(e), std::back_inserter(open));
  }
  return false;
}

}  // namespace

void ExpressionReader::add_results(const Syntax& file) {
  begin(Stage::measures);
  for (const Syntax* right_side : scope_.identifiers.items()) {
    if (right_side->kind != Kind::missing) check_identifier(*right_side);
  }
  for (const Syntax* result : file.all(Kind::result)) add_result(*result);
}

void ExpressionReader::add_result(const Syntax& result) {
  enter({});
  const bool is_property = result.children.size() > 2;
  const Temporarily named_plainly(in_san_result_, !is_property && !scope_.is_peps());
  Expr value = lower_definition(result[1]);
  const auto is_mixed = [&] { return pool_[value].reads_measure && pool_.reads_state(value); };
  if (is_mixed()) {  // Beside a measure, an earlier result stands for its mean.
    results_are_means_ = true;
    value = lower_definition(result[1]);
    results_are_means_ = false;
  }
  if (is_mixed()) {
    throw InputError(result[1].place, "this mixes a measure with an expression of the state",
                     "put the state expression in mean(...)");
  }
  if (is_property && pool_.reads_state(value)) {
    throw InputError(result[1].place, "this depends on the state", "put it in S=? [...] or another operator");
  }
  const Expr formula =
      pool_.reads_state(value) ? network_.add_measure({.function = value, .place = result.place}) : value;
  if (pool_.has_overflowed() && has_infinite_part(formula, pool_)) {
    throw LimitError(result[1].place, fmt::format("a part of '{}' is too large for a double", result[0].text),
                     "scale it, or work with its logarithm");
  }
  if (!results_.add(result[0].text, {value, formula})) {
    throw InputError(result.place, fmt::format("there is already a result called '{}'", result[0].text));
  }
  network_.queries.push_back({std::string(result[0].text), formula, result.place});
}

std::optional<Expr> ExpressionReader::lower_measure(const Syntax& call) {
  const std::string_view name = call[0].text;
  const auto form = std::ranges::find(measure_forms, name, &MeasureForm::name);
  if (form == measure_forms.end()) return std::nullopt;
  if (stage_ != Stage::measures)
    throw InputError(call.place, fmt::format("{}(...) can only be part of a result", name));
  const std::size_t count = call.children.size() - 1;
  if (count > form->most_arguments || name == "sojourn" || (name == "quantile" && count < 2))
    throw InputError(call.place, fmt::format("write it as {}", form->usage));
  if (name == "quantile" || (name == "mean" && count == 1 && is_call(call[1], "sojourn")))
    return network_.add_measure(lower_distribution(call));
  const bool counts = name == "throughput" || ((name == "mean" || name == "accumulated") &&
                                               is_call(call[1], "throughput") && call[1].children.size() == 2);
  Measure measure = counts ? lower_throughput(name == "throughput" ? call : call[1]) : Measure{};
  measure.place = call.place;
  // Within another measure, a throughput is the rate at which the event fires in each state.
  if (name == "throughput" && in_measure_) {
    if (measure.counted == 0) return measure.function;
    throw InputError(call.place, "an event with a delay has no rate in a state",
                     "write accumulated(throughput(e)) on its own, and do arithmetic on that");
  }
  if (!counts && (name == "mean" || name == "accumulated")) measure.function = lower_function_of_state(call[1]);
  if (name == "reach" || name == "time_to") measure.goal = pool_.truth(lower_function_of_state(call[1]));
  if (name == "mean" && count == 2) {
    measure.until = lower_time(call[2], 0, true);
  } else if (name == "time_to") {
    measure.kind = Measure::Kind::accumulated;
    measure.until = infinity;
  } else if (name == "reach") {
    measure.kind = Measure::Kind::reach;
    if (count >= 2) measure.during = pool_.truth(lower_function_of_state(call[2]));
    if (count >= 3) measure.from = lower_time(call[3], 0, false);
    if (count == 4) measure.until = lower_time(call[4], measure.from, true);
  } else if (name == "accumulated") {
    measure.kind = Measure::Kind::accumulated;
    if (count % 2 == 0) measure.goal = pool_.truth(lower_function_of_state(call[2]));
    if (count >= 3) measure.from = lower_time(call[count - 1], 0, false);
    if (count >= 3) measure.until = lower_time(call[count], measure.from, count == 4);
    measure.needs_time = count == 1;
  }
  // A measure keeps its times as numbers, so it must not seem to have a derivative for a parameter that sets one.
  std::vector<Expr> terms{network_.add_measure(measure)};
  for (const Expr time : std::exchange(varied_times_, {}))
    terms.push_back(pool_.make(Op::unequal, {time, pool_.constant(value_of(time).value())}));
  return pool_.make(Op::add, terms);
}

std::uint64_t ExpressionReader::tag_of(const std::vector<int>& events, const Syntax& syntax) {
  const std::size_t bit = std::ranges::find(tagged_, events) - tagged_.begin();
  if (bit == 64)
    throw InputError(syntax.place, "at most 64 sets of events can be counted in sojourns and in throughputs of delays");
  if (bit == tagged_.size()) tagged_.push_back(events);
  for (const int event : events) network_.events[event].tags |= 1ULL << bit;
  return 1ULL << bit;
}

// The ends of delays have no rate, and are counted.
Measure ExpressionReader::lower_throughput(const Syntax& call) {
  std::vector<int> events = events_of(call[1]);
  const auto delays =
      std::ranges::count_if(events, [&](int event) { return network_.events[event].delay.has_value(); });
  if (delays > 0 && delays < std::ssize(events))
    throw InputError(call.place, "some of these events have delays, and some rates", "take their throughputs apart");
  return delays > 0 ? Measure{.function = Expr::zero, .counted = tag_of(events, call)}
                    : firing_rate(network_, events, pool_);
}

// A percentile, or the mean of a sojourn.
Measure ExpressionReader::lower_distribution(const Syntax& call) {
  const Syntax& of = call[1];
  Measure measure{.until = infinity, .place = call.place};
  if (is_call(of, "time_to") && of.children.size() == 2) {
    measure.kind = Measure::Kind::quantile;
    measure.goal = pool_.truth(lower_function_of_state(of[1]));
  } else if (is_call(of, "sojourn") && of.children.size() == 3 && !network_.discrete) {
    measure.kind = Measure::Kind::sojourn;
    measure.counted = tag_of(events_of(of[1]), of);
    measure.leaving = tag_of(events_of(of[2]), of);
  } else {
    throw InputError(of.place, "expected time_to(goal), or in continuous time sojourn(arrive, leave)",
                     "for the law of a state, use --marginals, or a result such as 'st Q <= 20'");
  }
  if (call.children.size() == 2) return measure;
  measure.level = value_of(lower(call[2])).value_or(undefined);
  if (!(measure.level > 0 && measure.level < 1))
    throw InputError(call[2].place, "this must be a constant between 0 and 1", "the 99th percentile is 0.99");
  return measure;
}

double ExpressionReader::lower_time(const Syntax& syntax, double earliest, bool may_be_infinite) {
  const Expr time = lower(syntax);
  if (pool_[time].reads_parameter) varied_times_.push_back(time);
  const double value = value_of(time).value_or(undefined);
  if (!(value >= earliest && (value < infinity || may_be_infinite)) ||
      (network_.discrete && value != std::trunc(value))) {
    throw InputError(syntax.place, fmt::format("this must be a constant {}, and at least {}",
                                               network_.discrete ? "number of slots" : "time", earliest));
  }
  return value;
}

Expr ExpressionReader::lower_function_of_state(const Syntax& syntax) {
  const bool outer = std::exchange(in_measure_, true);
  const Expr function = lower(syntax);
  in_measure_ = outer;
  if (pool_[function].reads_measure) throw InputError(syntax.place, "one measure cannot stand within another");
  return function;
}

// As in `serve`, `move[2]`, `move[1..3]` or `finish + abandon`.
std::vector<int> ExpressionReader::events_of(const Syntax& reference) {
  const auto is_listed = [](const Syntax& part) { return part.kind == Kind::reference || part.text == "+"; };
  if (reference.kind == Kind::chain && std::ranges::all_of(reference.children, is_listed)) {
    std::vector<int> events;
    for (const Syntax* each : reference.all(Kind::reference))
      std::ranges::copy(events_of(*each), std::back_inserter(events));
    if (std::set(events.begin(), events.end()).size() < events.size())
      throw InputError(reference.place, "this names an event twice");
    return events;
  }
  if (reference.kind != Kind::reference) throw InputError(reference.place, "expected the name of an event");
  const EventFamily& family = scope_.events.get(reference[0], "there is no event");
  std::optional<Domain> wanted;
  if (const Syntax* brackets = reference.find(Kind::domain)) {
    const Group first_dimension{reference[0].text, 0,
                                family.dimensions.empty() ? std::nullopt : std::optional(family.dimensions[0])};
    positions_in(first_dimension, reference);  // Refuses an index that the event does not have.
    wanted = lower_domain(*brackets);
  }
  std::vector<int> events;
  for (const auto& [indices, members] : family.events) {
    if (!wanted || wanted->offset_of(indices.at(0))) events.insert(events.end(), members.begin(), members.end());
  }
  return events;
}

}  // namespace peps::text
