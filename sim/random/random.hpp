// Random numbers that are a pure function of the seed, the sample and the step, by Threefry.
#pragma once

#include <array>
#include <bit>

#include <cstdint>

namespace peps {

/// Draws for different purposes are independent.
enum class Purpose : std::uint8_t { move, finer_move, chance, idling, path, duration, choice };

struct Key {
  std::uint64_t seed;
  Purpose purpose;
  std::uint32_t variant = 0;
};

using Words = std::array<std::uint32_t, 4>;

Words words_at(Key key, std::uint64_t sample, std::uint64_t step);

/// Strictly between 0 and 1, with 52 random bits.
inline double uniform_of(std::uint32_t high, std::uint32_t low) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(1.0) | (std::uint64_t{high} << 20U) | (low >> 12U)) -
         (1 - 0x1p-53);
}

/// What `words_at` gives for many samples or steps, computed in vector lanes.
struct WordBlock {
  static constexpr std::size_t lanes = 64;

  /// Lane i takes sample `samples[i]`.
  void fill(Key key, const std::uint64_t* samples, std::uint64_t step);
  /// Lane i takes step `first_step + i`.
  void fill(Key key, std::uint64_t sample, std::uint64_t first_step);

  alignas(64) std::array<std::array<std::uint32_t, lanes>, 4> words;
};

/// The numbers of one sample, one after another.
class Stream {
 public:
  Stream(Key key, std::uint64_t sample) : key_(key), sample_(sample) {}

  void restart(std::uint64_t sample) {
    sample_ = sample;
    drawn_ = 0;
  }

  double uniform() {
    constexpr std::size_t lanes = WordBlock::lanes;
    const std::size_t at = drawn_++ % (2 * lanes);
    if (at == 0) block_.fill(key_, sample_, (drawn_ - 1) / 2);
    return uniform_of(block_.words[at / lanes * 2][at % lanes], block_.words[at / lanes * 2 + 1][at % lanes]);
  }

  std::size_t below(std::size_t count) { return static_cast<std::size_t>(uniform() * static_cast<double>(count)); }

 private:
  Key key_;
  std::uint64_t sample_;
  std::uint64_t drawn_ = 0;
  WordBlock block_{};
};

}  // namespace peps
