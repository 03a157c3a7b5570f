#pragma once

#include <cstddef>
#include <vector>

namespace peps {

/// The rows of a sparse matrix. Columns within a row may come in any order, and may repeat.
template <class Number = double>
struct CompressedRows {
  std::vector<std::size_t> first = {0};  ///< By row, then the end.
  std::vector<int> columns = {};
  std::vector<Number> values = {};

  [[nodiscard]] int size() const { return static_cast<int>(first.size()) - 1; }
  void add(int column, Number value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { first.push_back(columns.size()); }
};

}  // namespace peps
