// A generator is an affine function of each rate, and of each participant's routing factors, with the rest held. So
// replacing one of them by its derivative gives its share of the generator's. Rates cannot be negative, so the part of
// a derivative that rises and the part that falls go to different terms.
#include "peps/model/tangent.hpp"

#include <algorithm>
#include <cmath>

#include "peps/model/differentiation.hpp"
#include "peps/model/substitution.hpp"

namespace peps {
namespace {

constexpr std::array signs{1.0, -1.0};

// An event's rate, or all the weights of one of its participants.
struct Factor {
  std::size_t event;
  std::optional<std::size_t> participant;

  [[nodiscard]] std::vector<Expr*> in(Event& copy) const {
    if (!participant) return {&copy.rate};
    std::vector<Expr*> weights;
    for (Arc& arc : copy.participants[*participant].arcs) weights.push_back(&arc.weight);
    return weights;
  }
};

class TangentBuilder {
 public:
  explicit TangentBuilder(Network varied) : network_(std::move(varied)) {
    network_.measures.clear();
    network_.queries.clear();
  }

  std::vector<TangentTerm> build() && {
    const std::vector<Factor> factors = varying_factors();
    for (const double sign : signs) {
      if (!network_.discrete) add_events(factors, sign);
      for (const Factor& factor : network_.discrete ? std::span(factors) : std::span<const Factor>())
        add_slots(factor, sign);
    }
    return std::move(terms_);
  }

 private:
  std::vector<Factor> varying_factors() {
    std::vector<Factor> factors;
    const auto add = [&](Factor factor) {
      const auto varies = [&](const Expr* e) { return pool_[*e].reads_parameter; };
      if (std::ranges::any_of(factor.in(network_.events[factor.event]), varies)) factors.push_back(factor);
    };
    for (std::size_t event = 0; event < network_.events.size(); ++event) {
      add({event, std::nullopt});
      for (std::size_t party = 0; party < network_.events[event].participants.size(); ++party) add({event, party});
    }
    return factors;
  }

  Expr slope_of(Expr factor) { return value_(differentiate_(factor)); }

  Expr positive_part(double scale, Expr slope) {
    return pool_.make(Op::max, {pool_.make(Op::multiply, {pool_.constant(scale), slope}), Expr::zero});
  }

  void add_term(double coefficient, std::vector<Event> events) {
    std::swap(events, network_.events);
    terms_.push_back({coefficient, with_parameter(network_, parameter_of(pool_))});
    network_.events = std::move(events);
  }

  // In continuous time an event's moves are proportional to each factor, and events add up.
  void add_events(std::span<const Factor> factors, double sign) {
    std::vector<Event> events;
    for (const Factor& factor : factors) {
      const std::vector<Expr*> parts = factor.in(events.emplace_back(network_.events[factor.event]));
      for (Expr* part : parts) *part = positive_part(sign, slope_of(*part));
      if (std::ranges::all_of(parts, [](const Expr* part) { return *part == Expr::zero; })) events.pop_back();
    }
    if (!events.empty()) add_term(sign, std::move(events));
  }

  // The events of a slot do not add up, so each factor takes a difference of two whole networks. Being affine, that is
  // exact for any step. Halving the factor makes room for the step below a probability of 1.
  void add_slots(const Factor& factor, double sign) {
    constexpr int step_bits = 8;
    std::vector<Event> events = network_.events;
    const std::vector<Expr*> parts = factor.in(events[factor.event]);
    double steepest = 1;
    for (const Expr* part : parts) {
      const Interval range = pool_[slope_of(*part)].range;
      if (range.is_finite()) steepest = std::max(steepest, range.magnitude());
    }
    const double step = std::ldexp(1, -step_bits - std::ilogb(steepest));
    for (Expr* part : parts) {
      *part = pool_.make(Op::add, {pool_.make(Op::multiply, {pool_.constant(0.5), *part}),
                                   positive_part(sign * step, slope_of(*part))});
    }
    add_term(sign / step, std::move(events));
  }

  Network network_;
  Expressions& pool_ = network_.expressions;
  Differentiator differentiate_{pool_};
  ParameterValue value_{pool_, parameter_of(pool_)};
  std::vector<TangentTerm> terms_;
};

}  // namespace

std::vector<TangentTerm> tangent_of(const Network& varied) {
  return varied.expressions.parameter() ? TangentBuilder(varied).build() : std::vector<TangentTerm>();
}

Network with_parameter(Network varied, double value) {
  ParameterValue replace(varied.expressions, value);
  rewrite_expressions(varied, std::ref(replace));
  for (Query& query : varied.queries) query.formula = replace(query.formula);
  return varied;
}

}  // namespace peps
