#include "sim/perfect/lanes.hpp"

#include "sim/statistics/pulse.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/perfect/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace peps::HWY_NAMESPACE {
namespace {

// The loops over lanes are left to the compiler, which vectorises them for each target.
template <class Int>
class LaneBoxes {
 public:
  using Row = std::array<Int, sample_lanes>;

  LaneBoxes(const RandomMaps& maps, std::span<const Range> start) : maps_(maps), ranges_(start.size()) {
    for (std::size_t i = 0; i < start.size(); ++i) {
      ranges_[i].low.fill(static_cast<Int>(start[i].first));
      ranges_[i].high.fill(static_cast<Int>(start[i].last));
    }
  }

  void run(LaneRun& run, const Pulse& pulse) {
    std::array<std::uint64_t, sample_lanes> samples{};
    std::ranges::copy(run.samples, samples.begin());
    std::array<WordBlock, sample_lanes / WordBlock::lanes> blocks{};
    run.steps.assign(sample_lanes, run.period);
    for (std::uint64_t step = run.horizon; step-- > 0;) {
      alignas(64) Row picks;
      for (std::size_t i = 0, first = 0; i < blocks.size(); ++i, first += WordBlock::lanes) {
        if ((step + 1) % RandomMaps::steps_per_counter == 0)
          blocks[i].fill(maps_.key(Purpose::move), &samples[first], step / RandomMaps::steps_per_counter);
        maps_.pick(blocks[i], &samples[first], step, &picks[first]);
      }
      // A lane takes one move, so their order is free. Neighbours often share an automaton, and would wait for each
      // other.
      for (std::size_t first = 0; first < 2; ++first) {
        for (std::size_t i = first; i < maps_.moves().size(); i += 2)
          apply(maps_.moves()[i], static_cast<Int>(i), picks);
      }
      if (step % run.period == 0 && step > 0) count_open(run);
      if (step % 4096 == 0) pulse.beat();
    }
    run.boxes.clear();
    for (std::size_t lane = 0; lane < run.samples.size(); ++lane) {
      for (const Ranges& range : ranges_) run.boxes.push_back({range.low[lane], range.high[lane]});
    }
  }

 private:
  struct alignas(64) Ranges {
    Row low;
    Row high;
  };

  HWY_INLINE void apply(const Move& move, Int index, const Row& picks) {
    switch (move.parts.size()) {
      case 1: apply(move, index, picks, std::make_index_sequence<1>()); break;
      case 2: apply(move, index, picks, std::make_index_sequence<2>()); break;
      case 3: apply(move, index, picks, std::make_index_sequence<3>()); break;
      default: apply(move, index, picks, std::make_index_sequence<4>());
    }
  }

  template <std::size_t... I>
  HWY_INLINE void apply(const Move& move, Int index, const Row& picks, std::index_sequence<I...> /*parts*/) {
    const std::tuple rules{PartRule<Int>(move.parts[I])...};
    const std::tuple ranges{&ranges_[move.parts[I].automaton]...};
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (std::size_t lane = 0; lane < sample_lanes; ++lane) {
      const Int stays = ((picks[lane] ^ index) | ... |
                         get<I>(rules).must_fail(get<I>(ranges)->low[lane], get<I>(ranges)->high[lane]));
      const Int doubts = (get<I>(rules).may_fail(get<I>(ranges)->low[lane], get<I>(ranges)->high[lane]) + ...);
      (update(get<I>(rules), get<I>(ranges)->low[lane], get<I>(ranges)->high[lane], stays, doubts), ...);
    }
  }

  static HWY_INLINE void update(const PartRule<Int>& rule, Int& low, Int& high, Int stays, Int doubts) {
    const Int may_stop = doubts - rule.may_fail(low, high);
    const Int least = rule.with_unmoved_low(low, high, may_stop, rule.low_image(low));
    const Int most = rule.with_unmoved_high(low, high, may_stop, rule.high_image(high));
    // As a conditional, the compiler would branch round the stores.
    const Int moves = stays == 0 ? -1 : 0;
    low ^= (low ^ least) & moves;
    high ^= (high ^ most) & moves;
  }

  void count_open(LaneRun& run) const {
    Row differences{};
    for (const Ranges& range : ranges_) {
      for (std::size_t lane = 0; lane < sample_lanes; ++lane) differences[lane] |= range.low[lane] ^ range.high[lane];
    }
    for (std::size_t lane = 0; lane < sample_lanes; ++lane) run.steps[lane] += differences[lane] != 0 ? run.period : 0;
  }

  const RandomMaps& maps_;
  std::vector<Ranges> ranges_;
};

}  // namespace

HWY_FLATTEN void run_narrow_lanes(const RandomMaps& maps, LaneRun& run, const Pulse& pulse) {
  LaneBoxes<std::int8_t>(maps, run.start).run(run, pulse);
}

HWY_FLATTEN void run_wide_lanes(const RandomMaps& maps, LaneRun& run, const Pulse& pulse) {
  LaneBoxes<std::int16_t>(maps, run.start).run(run, pulse);
}

}  // namespace peps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peps {
namespace {

// A position plus a shift must fit a lane.
bool fits(const Network& network, int most) {
  return std::ranges::all_of(network.automata,
                             [&](const Automaton& automaton) { return automaton.size <= most / 2 + 1; });
}

}  // namespace

HWY_EXPORT(run_narrow_lanes);
HWY_EXPORT(run_wide_lanes);

bool suits_lanes(const RandomMaps& maps) {
  std::size_t parts = 0;
  for (const Move& move : maps.moves()) {
    if (!move.is_plain || move.parts.empty() || move.parts.size() > 4) return false;
    parts += move.parts.size();
  }
  return fits(maps.network(), INT16_MAX) && parts <= (fits(maps.network(), INT8_MAX) ? 120 : 60);
}

void run_lanes(const RandomMaps& maps, LaneRun& run, const Pulse& pulse) {
  if (fits(maps.network(), INT8_MAX)) {
    HWY_DYNAMIC_DISPATCH(run_narrow_lanes)(maps, run, pulse);
  } else {
    HWY_DYNAMIC_DISPATCH(run_wide_lanes)(maps, run, pulse);
  }
}

}  // namespace peps
#endif
