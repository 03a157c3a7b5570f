#include "sim/random/random.hpp"

#include <Random123/threefry.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/random/random.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace peps::HWY_NAMESPACE {

// Its authors found 12 rounds enough to pass BigCrush.
HWY_INLINE Words threefry(Key key, std::uint64_t sample, std::uint64_t step) {
  const auto low = [](std::uint64_t number) { return static_cast<std::uint32_t>(number); };
  const threefry4x32_ctr_t words =
      threefry4x32_R(13, {{low(step), low(step >> 32U), low(sample), low(sample >> 32U)}},
                     {{low(key.seed), low(key.seed >> 32U), static_cast<std::uint32_t>(key.purpose), key.variant}});
  return {words.v[0], words.v[1], words.v[2], words.v[3]};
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
