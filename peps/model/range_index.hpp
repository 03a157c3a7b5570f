// Finds the items whose range holds a state, in time that grows with how many do.
#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "peps/model/expression.hpp"

namespace peps {

template <class T>
using Few = boost::container::small_vector<T, 4>;

class RangeIndex {
 public:
  void add(Range range, int item);
  /// Call it after the last `add`.
  void finish();
  [[nodiscard]] Few<int> at(int state) const;
  [[nodiscard]] Range hull() const { return hull_; }

 private:
  struct Entry {
    int scale;  // The range has at most 2^scale states, and more than half as many.
    int first;
    int item;
    int last;

    auto operator<=>(const Entry&) const = default;  // NOLINT(modernize-use-nullptr): it misreads the generated code.
  };

  std::vector<Entry> entries_;
  Range hull_{INT_MAX, -1};
};

/// The same states, in order and with no two ranges touching.
std::vector<Range> merged(std::vector<Range> ranges);

}  // namespace peps
