// Generators and distributions as Eigen's types. Only a program that includes this needs Eigen.
#pragma once

#include <cstdint>

#include <Eigen/SparseCore>

#include "solvers/generator.hpp"

namespace peps {

using EigenGenerator = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// With its diagonal. Throws `LimitError` if it does not fit the memory, or Eigen's indices.
inline EigenGenerator to_eigen(const Generator& generator) {
  const CompressedRows<> rows = generator.matrix();
  if (rows.values.size() > INT_MAX) throw LimitError("the generator has too many entries for Eigen's indices");
  const std::vector<int> first(rows.first.begin(), rows.first.end());
  return Eigen::Map<const EigenGenerator>(rows.size(), rows.size(), first.back(), first.data(), rows.columns.data(),
                                          rows.values.data());
}

/// A view, which lasts as long as the distribution or any copy of it.
inline Eigen::Map<const Eigen::VectorXd> to_eigen(const Distribution& distribution) {
  return {distribution.probabilities().data(), std::ssize(distribution.probabilities())};
}

/// As `network_from_generator` of compressed rows. A dense matrix can be given as its `sparseView()`.
inline Network network_from_generator(const EigenGenerator& matrix, std::optional<std::int64_t> start = {},
                                      const std::vector<std::pair<std::string, Eigen::VectorXd>>& rewards = {}) {
  if (matrix.rows() != matrix.cols()) throw InputError("a generator must be square");
  CompressedRows<> rows;
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    for (EigenGenerator::InnerIterator entry(matrix, row); entry; ++entry) rows.add(entry.index(), entry.value());
    rows.end_row();
  }
  std::vector<std::pair<std::string, std::vector<double>>> copies;
  for (const auto& [name, values] : rewards) copies.emplace_back(name, std::vector(values.begin(), values.end()));
  return network_from_generator(rows, start, copies);
}

}  // namespace peps
