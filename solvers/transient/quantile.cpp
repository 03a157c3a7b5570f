#include "solvers/transient/quantile.hpp"

#include "solvers/transient/transient.hpp"

namespace peps {
namespace {

class Search {
 public:
  Search(SolveContext& context, const Measure& measure, double tolerance)
      : context_(context),
        level_(measure.level),
        tolerance_(tolerance),
        goal_{measure.goal, measure.place},
        chain_(context.chain(measure.goal)),
        accuracy_{std::max(1e-14, tolerance * (1 - level_) / 32), 0} {}

  Estimate run() && {
    constexpr int most_passes = 300;

    const Estimate ever = long_run_means(context_, chain_, {&goal_, 1}, accuracy_).means[0];
    if (ever.bounds.high + slack() < level_) return Estimate::exactly(infinity);
    if (!(ever.bounds.low - slack() > level_)) return {infinity, {{0, infinity}}, {0, infinity}};
    try_times({0});
    if (late_.time == 0) return Estimate::exactly(0);
    const double first = 1 / context_.usual_rate(context_.diagram().subtract(chain_.states, chain_.stopped));
    for (int pass = 0; pass < most_passes && !is_narrow() && early_.time < longest; ++pass) {
      const double before = late_.time - early_.time;
      if (forecast_) {
        if (!try_forecast()) break;
        continue;
      }
      const std::vector<Point> tried = try_times(
          late_.time == infinity ? further(std::max(16 * early_.time, context_.network().discrete ? 64 : 16 * first))
                                 : nearer());
      if (late_.time == infinity) look_for_forecast(tried);
      if (late_.time - early_.time < before / 2 || late_.time == infinity) continue;
      if (accuracy_.tolerance == 1e-14) break;
      accuracy_.tolerance = std::max(1e-14, accuracy_.tolerance / 1000);
    }
    if (context_.network().discrete && is_narrow()) return Estimate::exactly(late_.time);
    return {guess(), {{early_.time, late_.time}}, {0, infinity}};
  }

 private:
  static constexpr double longest = 1e300;  // The times tried next could overflow.

  struct Point {
    double time;
    double chance;
    double error = 0;
  };

  [[nodiscard]] double slack() const { return 2 * context_.start_rounding(); }

  [[nodiscard]] bool is_narrow() const {
    return late_.time - early_.time <= (context_.network().discrete ? 1 : tolerance_ * early_.time);
  }

  [[nodiscard]] double guess() const {
    return late_.time == infinity
               ? forecast_.value_or(infinity)
               : std::lerp(early_.time, late_.time,
                           std::clamp((level_ - early_.chance) / (late_.chance - early_.chance), 0.0, 1.0));
  }

  [[nodiscard]] static std::vector<double> further(double last) {
    std::vector<double> times;
    for (int i = 0; i < 64; ++i) times.push_back(last * std::exp2(-i / 16.0));
    return times;
  }

  // Ever closer on both sides of the guess, and evenly spaced in case that is poor.
  [[nodiscard]] std::vector<double> nearer() const {
    std::vector<double> times;
    for (int i = 1; i < 16; ++i) times.push_back(std::lerp(early_.time, late_.time, i / 16.0));
    for (int i = 2; i < 12; ++i) {
      const double distance = std::max(std::ldexp(late_.time - early_.time, -2 * i), 0.4 * tolerance_ * guess());
      times.insert(times.end(), {std::max(early_.time, guess() - distance), guess() + distance});
    }
    return times;
  }

  // When the level is reached, if the hazard stays as it is between two points.
  [[nodiscard]] double extrapolate(Point a, Point b) const {
    const auto hazard = [](double chance) { return -std::log1p(-chance); };
    return std::lerp(a.time, b.time, (hazard(level_) - hazard(a.chance)) / (hazard(b.chance) - hazard(a.chance)));
  }

  // A rare goal comes at a steady hazard. Long times are dear, so those on the way to it are then skipped.
  void look_for_forecast(std::span<const Point> tried) {
    constexpr double steady = 1e-3;
    constexpr double far = 256;
    const Point middle = tried[tried.size() * 3 / 4];
    const double time = extrapolate(middle, tried.back());
    if (forecasts_left_ > 0 && time > far * early_.time && time < longest &&
        std::abs(extrapolate(tried[tried.size() / 2], middle) / time - 1) < steady)
      forecast_ = time;
  }

  // False if the chance at so long a time cannot be proved closely enough.
  bool try_forecast() {
    const Point known = early_;
    const double distance = std::max(0.4 * tolerance_ * *forecast_, context_.network().discrete ? 0.5 : 0);
    const Point found = try_times({*forecast_ - distance, *forecast_ + distance}).back();
    if (found.error > 4 * accuracy_.tolerance) return false;
    const double time = extrapolate(known, found);
    forecast_ = --forecasts_left_ > 0 && time > early_.time && time < late_.time ? std::optional(time) : std::nullopt;
    return true;
  }

  std::vector<Point> try_times(std::vector<double> times) {
    for (double& time : times) time = context_.network().discrete ? std::ceil(time) : time;
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    const std::vector<Answers> answers = solve_transient(context_, chain_, {{{goal_, Reading::instant}}, times},
                                                         {accuracy_.tolerance, accuracy_.tolerance * level_});
    std::vector<Point> tried;
    for (std::size_t i = 0; i < times.size(); ++i) {
      const Estimate& chance = answers[i].means[0];
      tried.push_back({times[i], chance.value, chance.error()});
      if (chance.bounds.high + slack() < level_ && times[i] >= early_.time) early_ = {times[i], chance.value};
      if (chance.bounds.low - slack() >= level_ && times[i] < late_.time) late_ = {times[i], chance.value};
    }
    return tried;
  }

  SolveContext& context_;
  double level_;
  double tolerance_;
  Integrand goal_;
  Chain chain_;
  Accuracy accuracy_;
  Point early_{0, 0};
  Point late_{infinity, 1};
  std::optional<double> forecast_;
  int forecasts_left_ = 4;
};

}  // namespace

Estimate solve_quantile(SolveContext& context, const Measure& measure, double tolerance) {
  Estimate found;
  context.without_warm_start([&] { found = Search(context, measure, tolerance).run(); });
  return found;
}

}  // namespace peps
