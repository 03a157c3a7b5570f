#include "peps/model/range_index.hpp"

#include <algorithm>

namespace peps {

void RangeIndex::add(Range range, int item) {
  if (range.size() <= 0) return;
  hull_ = {std::min(hull_.first, range.first), std::max(hull_.last, range.last)};
  entries_.push_back(
      {static_cast<int>(std::bit_width(static_cast<unsigned>(range.size() - 1))), range.first, item, range.last});
}

void RangeIndex::finish() { std::sort(entries_.begin(), entries_.end()); }

// Of each scale, only those that start within that distance can hold the state.
Few<int> RangeIndex::at(int state) const {
  constexpr std::ptrdiff_t worth_searching = 8;
  Few<int> items;
  auto entry = entries_.begin();
  while (entries_.end() - entry > worth_searching) {
    const int scale = entry->scale;
    entry = std::lower_bound(entry, entries_.end(), Entry{scale, state - (1 << scale) + 1, INT_MIN, 0});
    for (; entry != entries_.end() && entry->scale == scale && entry->first <= state; ++entry) {
      if (entry->last >= state) items.push_back(entry->item);
    }
    if (entries_.back().scale == scale) return items;
    entry = std::ranges::upper_bound(entry, entries_.end(), scale, {}, &Entry::scale);
  }
  for (; entry != entries_.end(); ++entry) {
    if (entry->first <= state && state <= entry->last) items.push_back(entry->item);
  }
  return items;
}

std::vector<Range> merged(std::vector<Range> ranges) {
  std::erase_if(ranges, [](Range range) { return range.size() <= 0; });
  std::ranges::sort(ranges, {}, &Range::first);
  std::size_t kept = 0;
  for (const Range range : ranges) {
    if (kept > 0 && range.first <= ranges[kept - 1].last + 1) {
      ranges[kept - 1].last = std::max(ranges[kept - 1].last, range.last);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
  return ranges;
}

}  // namespace peps
