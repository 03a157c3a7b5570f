#include "sim/perfect/pilot.hpp"

#include <fmt/format.h>

#include <list>

#include "sim/statistics/pulse.hpp"

namespace peps {
namespace {

constexpr std::array boundings{
    Bounding{"envelope"},
    Bounding{.name = "conservation", .counts_customers = true},
    Bounding{.name = "splitting", .most_listed = 16},
    Bounding{.name = "splitting", .most_listed = 1024},
    Bounding{.name = "splitting", .most_listed = 65536},
    Bounding{.name = "lazy states", .most_listed = 65536, .is_lazy = true},
};

// A set that has run forwards for some steps has the law of one started that far back.
class Trial {
 public:
  static constexpr std::size_t pilots = 8;

  Trial(const RandomMaps& maps, const StateInvariants& invariants, const Bounding& bounding)
      : bounding_(bounding),
        maps_(maps),
        invariants_(invariants),
        mapper_(maps),
        period_(BoundingSet::period(maps.network())) {}

  // The plainest bounding set is favoured, since it may run in lanes. Listing states counts before it is done.
  [[nodiscard]] double cost() const {
    return is_hopeless_ ? infinity
                        : (mapper_.work() + static_cast<double>(bounding_.most_listed)) *
                              (&bounding_ == boundings.data() ? 1 : 4);
  }
  [[nodiscard]] bool has_coalesced() const {
    return !sets_.empty() && std::ranges::all_of(sets_, &BoundingSet::is_single);
  }
  [[nodiscard]] double cost_to_settle() const { return cost_to_settle_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  [[nodiscard]] Course course(bool needs_state) const {
    const std::uint64_t horizon = needs_state || settled_at_ == 0 ? steps_ : settled_at_;
    return {&bounding_, (horizon + horizon / 16) / period_ * period_,
            std::max<std::uint64_t>(1024 * steps_, 1U << 22U)};
  }

  void advance(std::span<const Expr> functions, const Pulse& pulse) {
    if (sets_.empty()) sets_ = std::vector(pilots, BoundingSet(invariants_, bounding_));
    is_hopeless_ = !sets_[0].is_usable() || (bounding_.counts_customers && invariants_.laws().empty());
    if (is_hopeless_) {
      sets_.clear();
      return;
    }
    const std::uint64_t end = steps_ + (steps_ / 16 / period_ + 1) * period_;
    std::vector<double> values(functions.size());
    bool is_settled = true;
    for (std::size_t pilot = 0; pilot < pilots; ++pilot) {
      for (std::uint64_t step = steps_; step < end && !sets_[pilot].is_single(); step += period_) {
        if (step / period_ % 64 == 0) pulse.beat();
        mapper_.draw(UINT64_MAX - pilot, step, step + period_);
        sets_[pilot].advance(mapper_);
      }
      is_settled =
          is_settled && settle(sets_[pilot].boxes(), functions, mapper_, maps_.network().automata.size(), values);
    }
    steps_ = end;
    if (is_settled && settled_at_ == 0) std::tie(settled_at_, cost_to_settle_) = std::pair(steps_, cost());
  }

 private:
  const Bounding& bounding_;
  const RandomMaps& maps_;
  const StateInvariants& invariants_;
  Mapper mapper_;
  std::uint64_t period_;
  std::vector<BoundingSet> sets_;
  std::uint64_t steps_ = 0;
  std::uint64_t settled_at_ = 0;
  double cost_to_settle_ = infinity;
  bool is_hopeless_ = false;
};

}  // namespace

// The trials take turns, so that none costs much more than the best. One that settles only the results is taken if no
// other coalesces soon, since it may yet stall on a rare sample.
Course find_course(const RandomMaps& maps, const StateInvariants& invariants, std::span<const Expr> functions,
                   bool needs_state, const Pulse& pulse) {
  constexpr double most_cost = 1e9;
  std::list<Trial> trials;
  for (const Bounding& bounding : boundings) trials.emplace_back(maps, invariants, bounding);
  for (;;) {
    Trial& next = *std::ranges::min_element(trials, {}, &Trial::cost);
    const Trial& quickest = *std::ranges::min_element(trials, {}, &Trial::cost_to_settle);
    if (!needs_state && next.cost() > std::min(most_cost, 1e7 + 16 * quickest.cost_to_settle()) &&
        quickest.cost_to_settle() < infinity)
      return quickest.course(false);
    if (next.cost() > most_cost) {
      throw LimitError(fmt::format("the trajectories did not coalesce in {} steps{}",
                                   format_count(static_cast<double>(trials.front().steps())),
                                   invariants.space() != nullptr ? "" : "; the model may have several closed classes"),
                       "'simulate' estimates the long run without that");
    }
    next.advance(functions, pulse);
    if (next.has_coalesced()) return next.course(needs_state);
  }
}

}  // namespace peps
