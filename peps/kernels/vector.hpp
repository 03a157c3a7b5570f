// Vectors over the states of a chain, and threaded, vectorised arithmetic on them.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "peps/base/double_double.hpp"

namespace peps {

/// Kernels work on this many consecutive states at once.
constexpr std::size_t pack_size = 8;

/// Starts as zeros. A margin of zeros at each end lets kernels load whole packs that overhang it, and multiply the
/// overhang by zero; so an entry that is not finite also spoils its neighbours.
class Vector {
 public:
  Vector() = default;
  explicit Vector(std::size_t size);

  [[nodiscard]] std::size_t size() const { return memory_ ? size_ : 0; }
  [[nodiscard]] double* data() { return data_; }
  [[nodiscard]] const double* data() const { return data_; }
  [[nodiscard]] double* begin() { return data_; }
  [[nodiscard]] double* end() { return data_ + size(); }
  [[nodiscard]] const double* begin() const { return data_; }
  [[nodiscard]] const double* end() const { return data_ + size(); }
  double& operator[](std::size_t i) { return data_[i]; }
  double operator[](std::size_t i) const { return data_[i]; }

  void fill(double value);

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  std::unique_ptr<void, Free> memory_;
  double* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A vector held as the sum of two, for twice the precision. `low` may be empty.
struct PreciseVector {
  Vector high;
  Vector low = {};
};

/// A stretch of entries small enough that several operations on it share one trip to memory.
struct Chunk {
  static constexpr std::size_t longest = 1024;
  std::size_t first;
  std::size_t last;  ///< One past the end.
};

struct Scaled {
  double coefficient;
  const Vector* vector;
};

/// out = the sum of the terms, on one chunk. `out` may be among them.
void combine(Chunk chunk, Vector& out, std::span<const Scaled> terms);
inline void combine(Chunk chunk, Vector& out, std::initializer_list<Scaled> terms) {
  combine(chunk, out, std::span(terms));
}
double dot(Chunk chunk, const Vector& a, const Vector& b);
double sum(Chunk chunk, const Vector& a);

/// What a proof about the mean of f under p needs to know.
struct WeightedSum {
  DoubleDouble total;       ///< Of the rounded products p f.
  double magnitude = 0;     ///< Of their magnitudes, good to a few digits.
  double least = HUGE_VAL;  ///< Entry of f.
  double most = -HUGE_VAL;

  WeightedSum& operator+=(const WeightedSum& other) {
    total += other.total;
    magnitude += other.magnitude;
    least = std::min(least, other.least);
    most = std::max(most, other.most);
    return *this;
  }
};

/// Chunks are handed to threads in batches of this many entries.
constexpr std::size_t batch_size = 16 * Chunk::longest;

/// Calls `work(chunk)` for the chunks of a vector of this size, in parallel.
template <class Work>
void for_each_chunk(std::size_t size, const Work& work) {
  const auto run = [&](std::size_t batch) {
    const std::size_t last = std::min(size, (batch + 1) * batch_size);
    for (std::size_t first = batch * batch_size; first < last; first += Chunk::longest) {
      work(Chunk{first, std::min(last, first + Chunk::longest)});
    }
  };
  if (size <= batch_size) {
    run(0);
  } else {
    tbb::parallel_for(std::size_t{0}, (size + batch_size - 1) / batch_size, run);
  }
}

/// Adds up `work(chunk)` with `+=`, in an order that does not depend on the threads.
template <class Work>
auto reduce_chunks(std::size_t size, const Work& work) {
  using Total = std::invoke_result_t<Work, Chunk>;
  std::vector<Total> parts(size / batch_size + 1);
  for_each_chunk(size, [&](Chunk chunk) { parts[chunk.first / batch_size] += work(chunk); });
  Total total{};
  for (const Total& part : parts) total += part;
  return total;
}

/// Several sums taken in one pass.
template <std::size_t Count>
struct Sums : std::array<double, Count> {
  Sums& operator+=(const Sums& other) {
    for (std::size_t i = 0; i < Count; ++i) (*this)[i] += other[i];
    return *this;
  }
};

void combine(Vector& out, std::initializer_list<Scaled> terms);
double dot(const Vector& a, const Vector& b);
double sum(const Vector& a);
Vector copy_of(const Vector& a);
/// x += d, in twice the precision.
void add_precisely(PreciseVector& x, const Vector& d);
WeightedSum weigh(const Vector& p, const Vector& f);
/// The sum of the entries' magnitudes.
double norm(const Vector& a);
/// The greatest entry less the least; undefined if any entry is, or is huge.
double spread(const Vector& a);

/// The dot products of `w` with each of `basis`, in one pass.
template <class Basis>
std::vector<double> project(const Vector& w, const Basis& basis, std::size_t count) {
  constexpr std::size_t deepest = 32;
  const auto sums = reduce_chunks(w.size(), [&](Chunk chunk) {
    Sums<deepest> part{};
    for (std::size_t i = 0; i < count; ++i) part.at(i) = dot(chunk, w, basis[i]);
    return part;
  });
  return {sums.begin(), sums.begin() + static_cast<std::ptrdiff_t>(count)};
}

/// out += scale * (the sum of weights[i] * basis[i]). Returns its squared length.
template <class Basis>
double accumulate(Vector& out, double scale, const std::vector<double>& weights, const Basis& basis) {
  std::vector<Scaled> terms{{1, &out}};
  for (std::size_t i = 0; i < weights.size(); ++i) terms.push_back({scale * weights[i], &basis[i]});
  return reduce_chunks(out.size(), [&](Chunk chunk) {
    combine(chunk, out, terms);
    return dot(chunk, out, out);
  });
}

}  // namespace peps
