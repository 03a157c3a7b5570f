#include "policy.hpp"

#include <fmt/core.h>

namespace peps {

Arrivals::Arrivals(const Settings& settings)
    : gap{settings.law("arrivals", Law{{Shape::Base::exponential}}).shape,
          1 / settings.number("rate", Settings::positive)},
      measured(settings.count("jobs", 10, 100'000'000, 100'000)),
      first(measured / 10) {}

void require_stable(double load, std::string_view what) {
  if (load < 1 - 1e-12) return;
  throw Unstable(
      fmt::format("the system is unstable: the load on {} is {:.4g}, so its queue grows for ever", what, load),
      fmt::format("the rate must be below {:.4g} of what it is", 1 / load));
}

Law timed_law(const Settings& settings, std::string_view key, std::optional<Law> usual) {
  Law law = settings.law(key, std::move(usual));
  if (!law.has_mean || !(law.mean > 0))
    settings.refuse(key, "needs a positive mean", "as in \"gamma(cv=0.3, mean=2)\"");
  return law;
}

}  // namespace peps
