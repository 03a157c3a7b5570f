#include "sim/perfect/bounding_set.hpp"

#include <numeric>

#include "peps/base/intern.hpp"

namespace peps {
namespace {

void widen(Box box, std::span<const Range> other) {
  for (std::size_t i = 0; i < box.size(); ++i)
    box[i] = {std::min(box[i].first, other[i].first), std::max(box[i].last, other[i].last)};
}

}  // namespace

BoundingSet::BoundingSet(const StateInvariants& invariants, const Bounding& bounding)
    : invariants_(&invariants), bounding_(bounding), width_(invariants.box().size()), boxes_(invariants.box()) {
  if (bounding.most_listed > 0) try_listing(infinity);
  tidy();
}

void BoundingSet::advance(Mapper& mapper) {
  for (std::size_t i = 0; i < count(); ++i) mapper.apply(box(i), bounding_.is_lazy);
  if (!is_single()) tidy();
}

void BoundingSet::tidy() {
  merge_alike();
  if (is_listed_) return;
  if (bounding_.counts_customers) count_customers();
  if (bounding_.most_listed == 0) return;
  constexpr double sparsest = 64;  // States of a box for each that the long run visits.
  double volume = 1;
  for (const Range range : boxes_) volume *= range.size();
  if (volume <= std::min(volume_tried_ / 2, sparsest * static_cast<double>(bounding_.most_listed))) try_listing(volume);
}

void BoundingSet::try_listing(double volume) {
  volume_tried_ = volume;
  constexpr std::size_t most_ranges = 1U << 19U;
  std::vector<Range> points;
  is_listed_ = invariants_->list(boxes_, std::min(bounding_.most_listed, most_ranges / width_), points);
  if (is_listed_) boxes_ = std::move(points);
}

// Those with the same lower corner become one.
void BoundingSet::merge_alike() {
  if (count() == 1) {
    invariants_->tighten(boxes_);
    return;
  }
  InternTable table;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count(); ++i) {
    if (!is_listed_ && !invariants_->tighten(box(i))) continue;
    Hasher hasher;
    for (const Range range : box(i)) hasher.add(range.first);
    const auto equal = [&](std::uint32_t other) {
      return std::ranges::equal(box(i), box(other), {}, &Range::first, &Range::first);
    };
    const std::uint32_t into = table.intern(hasher.value(), equal, [&] {
      if (kept != i) std::ranges::copy(box(i), box(kept).begin());
      return kept++;
    });
    widen(box(into), box(i));
  }
  boxes_.resize(kept * width_);
}

void BoundingSet::count_customers() {
  spare_.assign(box(0).begin(), box(0).end());
  for (std::size_t i = 1; i < count(); ++i) widen(spare_, box(i));
  invariants_->tighten(spare_);
  long corner = 0;
  for (const Conservation& law : invariants_->laws()) {
    for (const int automaton : law.automata) corner += spare_[automaton].first;
  }
  if (count() > 1 && corner <= corner_) return;
  corner_ = corner;
  boxes_.clear();
  for (const Conservation& law : invariants_->laws()) {
    for (const int automaton : law.automata) {
      if (spare_[automaton].size() == 1) continue;
      boxes_.insert(boxes_.end(), spare_.begin(), spare_.end());
      ++box(count() - 1)[automaton].first;
    }
    if (!boxes_.empty()) return;
  }
  boxes_ = spare_;
}

bool settle(std::span<const Range> boxes, std::span<const Expr> functions, Mapper& mapper, std::size_t width,
            std::span<double> values) {
  const bool is_single = boxes.size() == width && is_point(boxes);
  for (std::size_t first = 0; first < boxes.size(); first += width) {
    for (std::size_t i = 0; i < functions.size(); ++i) {
      const Interval value = mapper.bound(functions[i], boxes.subspan(first, width));
      if (!is_single && (!value.is_point() || !value.is_finite() || (first > 0 && value.low != values[i])))
        return false;
      values[i] = value.low;
    }
  }
  return true;
}

}  // namespace peps
