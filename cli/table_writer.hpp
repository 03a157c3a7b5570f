// Rows as a table for people, written point by point.
#pragma once

#include "study/columns.hpp"

namespace peps::cli {

class TableWriter {
 public:
  /// The arguments must outlive it.
  TableWriter(const Study& study, const Columns& columns);

  /// The first rows come after a header, and set the widths.
  std::string lines(std::span<const Row> rows);
  /// What follows the last row.
  [[nodiscard]] const std::string& notes() const { return notes_; }

 private:
  using Texts = std::vector<std::string>;

  [[nodiscard]] Texts texts_of(const Row& row) const;

  const Study& study_;
  const Columns& columns_;
  int digits_;
  Texts titles_;
  std::vector<std::size_t> shown_labels_;
  std::vector<std::size_t> widths_;
  std::size_t written_ = 0;
  std::string notes_;
};

}  // namespace peps::cli
