// Variates of mean 1, made in vector lanes. Each takes 32 random bits and has 7 good digits, so tails reach to
// about one in 4e9.
#pragma once

#include <cstdint>
#include <span>

#include "peps/model/law.hpp"
#include "sim/random/random.hpp"

namespace peps {

/// Those of one sample and one key, one after another.
class Variates {
 public:
  static constexpr std::size_t batch = 4 * WordBlock::lanes;

  Variates(Shape shape, Key key, std::uint64_t sample = 0)
      : shape_(std::move(shape)), scale_(shape_.scale()), key_(key), sample_(sample) {}

  void restart(std::uint64_t sample) {
    sample_ = sample;
    step_ = 0;
    next_ = end_ = 0;
  }

  double next() {
    while (next_ == end_) refill();
    return held_[next_++];
  }

  /// The same as `next` for each in turn.
  void fill(std::span<double> values);

 private:
  void refill();
  /// Writes at most a batch, and returns how many.
  std::size_t make(double* values);

  Shape shape_;
  double scale_;
  Key key_;
  std::uint64_t sample_;
  std::uint64_t step_ = 0;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  std::array<double, batch> held_{};
};

}  // namespace peps
