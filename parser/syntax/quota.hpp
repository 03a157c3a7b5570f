// A limit on how far a model's text may expand. It is applied before the work is done wherever that can be foreseen.
#pragma once

#include "peps/base/error.hpp"
#include "peps/base/resources.hpp"

namespace peps::text {

class Quota {
 public:
  static constexpr double most = 2e7;

  /// `what` is as in "arcs".
  explicit Quota(std::string_view what) : what_(what) {}

  /// Throws `LimitError` if there is no room for so many more.
  void require(double count, const Place& place) const {
    if (used_ + count > most) throw LimitError(place, "the model has more than " + format_count(most) + " " + what_);
  }

  void take(double count, const Place& place) {
    require(count, place);
    used_ += count;
  }

  /// Calls `turn(i)` for each i below `count`. If the first few take the same, all are expected to.
  template <class Turn>
  void repeat(int count, const Place& place, const Turn& turn) {
    constexpr int few = 3;
    const double before = used_;
    double first = 0;
    for (int i = 0; i < count; ++i) {
      if (i == 1) first = used_ - before;
      if (i == few && used_ - before == few * first) require(first * (count - few), place);
      turn(i);
    }
  }

 private:
  std::string what_;
  double used_ = 0;
};

}  // namespace peps::text
