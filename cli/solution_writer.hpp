// Solutions as tables for people, and distributions as CSV.
#pragma once

#include <ostream>

#include "study/columns.hpp"

namespace peps::cli {

/// The most digits worth showing.
int table_digits(double tolerance);

/// The results of one solution, downwards.
std::string single_table(const Row& row, int digits);

std::string table_header(const Columns& columns, int digits);
std::string table_row(const Columns& columns, const Row& row, int digits);

/// One CSV row for each state: the parameters and the time, each automaton's state, and the probability.
class DistributionWriter {
 public:
  explicit DistributionWriter(std::ostream& out) : out_(out) {}
  void write(const Row& row, const Resources& resources);

 private:
  std::ostream& out_;
  std::string header_;
};

}  // namespace peps::cli
