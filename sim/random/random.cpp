#include "sim/random/random.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/random/random.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace peps::HWY_NAMESPACE {

// One round of Threefry-4x32 (Salmon, Moraes, Dror and Shaw, 2011). Every fourth adds in the key.
template <unsigned round>
HWY_INLINE void mix(Words& x, const std::array<std::uint32_t, 5>& keys) {
  constexpr std::array<std::array<int, 2>, 8> rotations{
      {{10, 26}, {11, 21}, {13, 27}, {23, 5}, {6, 20}, {17, 11}, {25, 10}, {18, 20}}};
  constexpr std::size_t first = round % 2 == 0 ? 1 : 3;
  constexpr std::size_t second = 4 - first;
  x[0] += x[first];
  x[first] = std::rotl(x[first], rotations[round % 8][0]) ^ x[0];
  x[2] += x[second];
  x[second] = std::rotl(x[second], rotations[round % 8][1]) ^ x[2];
  if constexpr (round % 4 == 3) {
    constexpr unsigned turn = round / 4 + 1;
    x = {x[0] + keys[turn % 5], x[1] + keys[(turn + 1) % 5], x[2] + keys[(turn + 2) % 5],
         x[3] + keys[(turn + 3) % 5] + turn};
  }
}

template <unsigned... rounds>
HWY_INLINE void mix_all(Words& x, const std::array<std::uint32_t, 5>& keys,
                        std::integer_sequence<unsigned, rounds...> /*all*/) {
  (mix<rounds>(x, keys), ...);
}

HWY_INLINE Words threefry(Key key, std::uint64_t sample, std::uint64_t step) {
  constexpr unsigned rounds = 13;  // Its authors found 12 enough to pass BigCrush.
  constexpr std::uint32_t parity = 0x1BD11BDA;
  using Word = std::uint32_t;
  std::array<Word, 5> keys{static_cast<Word>(key.seed), static_cast<Word>(key.seed >> 32U),
                           static_cast<Word>(key.purpose), key.variant};
  keys[4] = parity ^ keys[0] ^ keys[1] ^ keys[2] ^ keys[3];
  Words x{static_cast<Word>(step) + keys[0], static_cast<Word>(step >> 32U) + keys[1],
          static_cast<Word>(sample) + keys[2], static_cast<Word>(sample >> 32U) + keys[3]};
  mix_all(x, keys, std::make_integer_sequence<unsigned, rounds>());
  return x;
}

HWY_FLATTEN void fill_by_sample(Key key, const std::uint64_t* __restrict samples, std::uint64_t step,
                                WordBlock& __restrict block) {
  for (std::size_t lane = 0; lane < WordBlock::lanes; ++lane) {
    const Words words = threefry(key, samples[lane], step);
    for (std::size_t i = 0; i < words.size(); ++i) block.words[i][lane] = words[i];
  }
}

HWY_FLATTEN void fill_by_step(Key key, std::uint64_t sample, std::uint64_t first_step, WordBlock& block) {
  for (std::size_t lane = 0; lane < WordBlock::lanes; ++lane) {
    const Words words = threefry(key, sample, first_step + lane);
    for (std::size_t i = 0; i < words.size(); ++i) block.words[i][lane] = words[i];
  }
}

}  // namespace peps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peps {

HWY_EXPORT(fill_by_sample);
HWY_EXPORT(fill_by_step);

Words words_at(Key key, std::uint64_t sample, std::uint64_t step) {
  return HWY_STATIC_DISPATCH(threefry)(key, sample, step);
}

void WordBlock::fill(Key key, const std::uint64_t* samples, std::uint64_t step) {
  HWY_DYNAMIC_DISPATCH(fill_by_sample)(key, samples, step, *this);
}

void WordBlock::fill(Key key, std::uint64_t sample, std::uint64_t first_step) {
  HWY_DYNAMIC_DISPATCH(fill_by_step)(key, sample, first_step, *this);
}

}  // namespace peps
#endif
