// Solutions as a table for people, JSON lines or CSV.
#pragma once

#include <ostream>

#include "text.hpp"

namespace peps::cli {

/// The columns of a run, which are fixed before its first row.
struct Columns {
  std::vector<std::string> parameters;
  bool has_time = false;
  std::vector<std::string> results;
};

class SolutionWriter {
 public:
  /// With `is_single`, the table lists the results of the one solution downwards.
  SolutionWriter(std::ostream& out, Format format, Columns columns, bool is_single, double tolerance);

  void write(const Parameters& parameters, const Solution& solution);
  void write_failure(const Parameters& parameters, std::optional<double> time, std::string_view status,
                     std::string_view message);

 private:
  void write_single(const Parameters& parameters, const Solution& solution);
  [[nodiscard]] std::vector<std::string> leading_cells(const Parameters& parameters, std::optional<double> time) const;
  void write_row(const std::vector<std::string>& cells);

  std::ostream& out_;
  Format format_;
  Columns columns_;
  bool is_single_;
  int digits_;
  std::vector<std::string> header_;
  bool has_header_ = false;
};

/// One CSV row for each state: the parameters and the time, each automaton's state, and the probability.
class DistributionWriter {
 public:
  explicit DistributionWriter(std::ostream& out) : out_(out) {}
  void write(const Parameters& parameters, const Solution& solution, const Resources& resources);

 private:
  std::ostream& out_;
  std::string header_;
};

}  // namespace peps::cli
