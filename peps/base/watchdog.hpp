#pragma once

#include "peps/base/resources.hpp"

namespace peps {

/// Keeps work that cannot foresee its size, such as reading a file, within the memory and open to interruption. It
/// measures how much the process has grown, so the work need not account for its own tables.
class Watchdog {
 public:
  /// `stage` is as in "reading the model". `held` is what earlier stages still hold. The resources must outlive it.
  Watchdog(const Resources& resources, std::string_view stage, double held = 0)
      : resources_(resources), stage_(stage), held_(held) {}

  /// Call it about once a microsecond of work. Throws `LimitError` or `Interrupted`.
  void tick() {
    if (++ticks_ % period == 0) check();
  }
  /// Throws `LimitError` unless there is room for `more` bytes.
  void require(double more) const;
  /// As last measured.
  [[nodiscard]] double bytes() const { return held_ + grown_; }

 private:
  static constexpr unsigned period = 1U << 12U;

  void check();

  const Resources& resources_;
  std::string_view stage_;
  double held_;
  double grown_ = 0;
  std::optional<double> resident_at_first_;
  unsigned ticks_ = 0;
};

}  // namespace peps
