#include "sim/workflow/platform.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/settings.hpp"
#include "input/source.hpp"

namespace peps {

bool Platform::can_fail() const {
  return std::ranges::any_of(processors, [](const Processor& each) { return each.failure_rate > 0; });
}

Platform Platform::alike(double count) {
  if (!(count >= 1 && count <= most_processors && count == std::trunc(count)))
    throw InputError(fmt::format("the processors must be a whole number from 1 to {}, not {}", most_processors, count));
  return {std::vector<Processor>(static_cast<std::size_t>(count))};
}

Platform read_platform(const Settings& settings) {
  constexpr int most = Platform::most_processors;
  Platform platform;
  if (!settings.has_tables("processors")) platform = Platform::alike(settings.count("processors", 1, most));
  for (const Settings& kind : platform.processors.empty() ? settings.tables("processors") : std::vector<Settings>()) {
    kind.allow({"name", "count", "speed", "failure_rate"});
    platform.processors.insert(
        platform.processors.end(), kind.count("count", 1, most - static_cast<int>(platform.processors.size()), 1),
        {kind.number("speed", Settings::positive, 1), kind.number("failure_rate", Settings::not_negative, 0)});
    if (platform.processors.size() > most) kind.refuse("count", fmt::format("makes more than {} processors", most));
  }
  platform.bandwidth = settings.number("bandwidth", {Settings::positive.least, infinity}, infinity);
  platform.states_bandwidth = settings.has("bandwidth");
  platform.latency = settings.number("latency", Settings::not_negative, 0);
  return platform;
}

Platform read_platform_alone(const Settings& settings) {
  settings.allow({"processors", "bandwidth", "latency"});
  return read_platform(settings);
}

Platform load_platform(const std::filesystem::path& path) { return read_platform_alone(Settings(read_source(path))); }

}  // namespace peps
