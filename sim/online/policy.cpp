#include "sim/online/policy.hpp"

#include <fmt/format.h>

namespace peps {

Arrivals::Arrivals(const Settings& settings)
    : gap(settings.law("arrivals", Law{{Shape::Base::exponential}})),
      measured(settings.count("jobs", 10, 100'000'000, 100'000)),
      first(measured / 10) {
  if (gap.has_mean && settings.has("rate"))
    settings.refuse("rate", "is already given by the mean of 'arrivals'", "leave one of the two out");
  gap.mean = gap.has_mean ? timed_law(settings, "arrivals").mean : 1 / settings.number("rate", Settings::positive);
}

void Arrivals::require_stable(double demand, std::string_view what) const {
  const double load = demand / gap.mean;
  if (load < 1 - 1e-12) return;
  throw Unstable(
      fmt::format("the system is unstable: at rate {:.4g} the load on {} is {:.4g}, so its queue grows for ever",
                  1 / gap.mean, what, load),
      fmt::format("the rate must be below {:.4g}", 1 / demand));
}

Law timed_law(const Settings& settings, std::string_view key, std::optional<Law> usual) {
  Law law = settings.law(key, std::move(usual));
  if (!law.has_mean || !(law.mean > 0))
    settings.refuse(key, "needs a positive mean", "as in \"gamma(cv=0.3, mean=2)\"");
  return law;
}

}  // namespace peps
