// When one processor is idle, for schedulers that fit tasks into gaps.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "peps/model/operators.hpp"

namespace peps {

class Timeline {
 public:
  /// The earliest start from `ready` on, of a gap this long. It may give any later time in place of one after
  /// `hopeless`.
  [[nodiscard]] double earliest(double ready, double length, double hopeless) const {
    if (ready + length > last_gap_end_ || length > longest_) return std::max(ready, end_);
    for (auto page = page_at(ready + length); page != pages_.end() && page->gaps[0].start <= hopeless; ++page) {
      if (page->longest < length) continue;
      for (const Gap& gap : page->gaps) {
        if (std::max(ready, gap.start) + length <= gap.end) return std::max(ready, gap.start);
      }
    }
    return std::max(ready, end_);
  }

  /// At a time that `earliest` gave.
  void occupy(double start, double finish) {
    if (start >= end_) {
      if (start > end_) append({end_, start});
      end_ = finish;
      return;
    }
    const auto page = pages_.begin() + (page_at(finish) - pages_.cbegin());
    const auto gap = std::ranges::lower_bound(page->gaps, finish, {}, &Gap::end);
    const Gap rest{finish, std::exchange(gap->end, start)};
    const auto next = gap->end > gap->start ? gap + 1 : page->gaps.erase(gap);
    if (rest.end > rest.start || page->gaps.empty()) page->gaps.insert(next, rest);
    measure(*page);
    if (page->gaps.size() == 2 * page_size) split(page);
    last_gap_end_ = pages_.back().gaps.back().end;
  }

 private:
  static constexpr std::size_t page_size = 16;

  struct Gap {
    double start;
    double end;
  };
  // A few gaps in order, so that a search can pass over those that are all too short.
  struct Page {
    std::vector<Gap> gaps;
    double longest = 0;
  };
  using Pages = std::vector<Page>;

  // With room for the rounding of a start plus a length.
  static double room_in(const Gap& gap) { return gap.end - gap.start + 1e-15 * gap.end; }

  static void measure(Page& page) { page.longest = room_in(std::ranges::max(page.gaps, {}, room_in)); }

  // The first with a gap that ends no earlier.
  [[nodiscard]] Pages::const_iterator page_at(double time) const {
    return std::ranges::lower_bound(pages_, time, {}, [](const Page& page) { return page.gaps.back().end; });
  }

  void append(Gap gap) {
    if (pages_.empty() || pages_.back().gaps.size() >= page_size) pages_.emplace_back();
    pages_.back().gaps.push_back(gap);
    pages_.back().longest = std::max(pages_.back().longest, room_in(gap));
    longest_ = std::max(longest_, room_in(gap));
    last_gap_end_ = gap.end;
  }

  void split(Pages::iterator page) {
    Page later{{page->gaps.begin() + page_size, page->gaps.end()}};
    page->gaps.resize(page_size);
    measure(*page);
    measure(later);
    pages_.insert(page + 1, std::move(later));
  }

  double end_ = 0;  // Of its last task.
  double last_gap_end_ = -infinity;
  double longest_ = 0;  // No gap is longer.
  Pages pages_;
};

}  // namespace peps
