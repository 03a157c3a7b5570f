#include "solvers/stationary/stationary.hpp"

#include <fmt/format.h>

#include "solvers/stationary/iterative.hpp"

namespace peps {
namespace {

// Tries the direct method and the iterative schemes, from the cheapest, and keeps the best that any proves.
class StationarySolver {
 public:
  StationarySolver(const Descriptor& q, const Request& request, const SolveOptions& options,
                   SolveStatistics& statistics, ChainWarmStart* warm_start)
      : q_(q),
        request_(request),
        options_(options),
        statistics_(statistics),
        warm_start_(warm_start),
        size_(static_cast<double>(q.size())),
        spare_bytes_(options.resources.memory - static_cast<double>(q.bytes())) {}

  Stationary solve() && {
    constexpr double usual_sweeps = 300;
    const bool is_direct = options_.method == Method::direct || q_.size() == 1;
    if (is_direct || options_.method == Method::automatic) try_direct(is_direct ? infinity : usual_sweeps);
    if (is_direct && !best_) refuse("the direct method does not fit in the memory");
    if (!is_accepted() && q_.size() > 1) iterate();
    if (!best_)
      refuse(fmt::format("no error bound could be proved: {} did not converge in {} sweeps",
                         fmt::join(statistics_.methods, ", "), statistics_.sweeps));
    return std::move(*best_);
  }

 private:
  [[nodiscard]] bool is_accepted() const { return best_ && request_.accepts(best_->means, best_->bound); }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw LimitError(cause, options_.method == Method::automatic ? "more memory may allow stronger methods"
                                                                 : "leave the method to the default");
  }

  // Each mean keeps its tighter bound, and the distribution is the one with the smaller total variation.
  void keep(Proof proof, const std::function<Vector()>& take_p) {
    for (std::size_t i = 0; best_ && i < proof.means.size(); ++i) {
      if (!(proof.means[i].error() <= best_->means[i].error())) proof.means[i] = best_->means[i];
    }
    if (best_ && best_->bound.total_variation() <= proof.bound.total_variation()) {
      best_->means = std::move(proof.means);
    } else {
      best_ = {std::move(proof), take_p()};
    }
  }

  // Solves directly if that costs no more than this many sweeps.
  void try_direct(double sweeps) {
    constexpr double cheap = 2e7;  // Operations that are always worth the relative accuracy that they give.
    constexpr double operations_per_entry = 0.2;  // What a sweep costs, in the same operations.
    constexpr double planning_sweeps = 500;
    const double budget = std::max(cheap, sweeps * operations_per_entry * q_.transitions);
    const double held = 64 * size_ + 12 * q_.transitions;
    const double for_planning = 16 * q_.transitions;
    const bool is_narrow = q_.transitions < 2.5 * size_ || q_.transitions < 5e4;
    if (solved_directly_ || held + for_planning > spare_bytes_ || q_.transitions > INT_MAX / 4) return;
    if (plan_ ? plan_->operations > budget : !is_narrow && sweeps < 10 * planning_sweeps) return;
    const SparseChain chain = to_sparse(q_, options_.resources);
    if (!plan_) plan_ = plan_elimination(chain, options_.resources);
    if (plan_->operations > budget || held + 56 * plan_->fill > spare_bytes_) return;
    statistics_.used("direct");
    solved_directly_ = true;
    Vector p(q_.size());
    const ErrorBound bound{0, solve_directly(chain, *plan_, p, options_.resources),
                           rate_error(q_, infinity, chain.roundings)};
    Vector scratch(q_.size());
    keep({bound, Means(p, request_.functions, scratch).under(bound)}, [&] { return std::move(p); });
  }

  // Sweeps and derivatives need the distribution, so they take no short cut.
  bool try_bracket(IterativeSolver& solver, std::vector<Scheme>& schemes) {
    if (options_.method != Method::automatic || best_ || warm_start_ != nullptr || request_.functions.size() != 1)
      return false;
    Scheme& first = schemes[0];
    if (first.method != Method::bicgstab) return false;
    if (solver.bracket(for_bracket(first))) best_ = {solver.proof().value(), {}};
    // Both sides converge at one rate. If that is hopeless, the scheme need only give the next a rough start.
    if (schemes[1].aggregates() && solver.sweeps_to_go() > 2 * first.patience)
      first.patience = for_bracket(first).patience;
    return best_.has_value();
  }

  void iterate() {
    constexpr double kept_for_solving = 16;  // Vectors. Recalling a distribution takes two more.
    constexpr double most_kept = 6;
    double vectors = spare_bytes_ / size_ / sizeof(double) - (best_ ? 1 : 0);
    const auto kept = static_cast<std::size_t>(std::clamp((vectors - kept_for_solving) / 2, 0.0, most_kept));
    ChainWarmStart* const warm_start = kept > 0 ? warm_start_ : nullptr;
    if (warm_start != nullptr) vectors -= static_cast<double>(kept + 1);
    std::vector<Scheme> schemes = schemes_for(solved_directly_ ? Method::aggregation : options_.method, q_,
                                              std::max(vectors - IterativeSolver::held_vectors, 1.0));
    if (schemes.empty() && !best_) refuse("this method does not fit in the memory");
    const bool is_warm = warm_start != nullptr && !warm_start->distributions.empty();
    if (is_warm) statistics_.sweeps += std::ssize(warm_start->distributions);
    IterativeSolver solver(q_, request_, options_, statistics_, vectors,
                           best_     ? copy_of(best_->p)
                           : is_warm ? warm_start->best_guess(q_)
                                     : Vector(),
                           warm_start);
    if (try_bracket(solver, schemes)) return;
    for (std::size_t next =
             is_warm && warm_start->scheme < schemes.size() ? std::min<std::size_t>(warm_start->scheme, 1) : 0;
         next < schemes.size(); ++next) {
      const bool is_final = solver.run(schemes[next]) || next + 1 == schemes.size();
      if (solver.proof()) keep(*solver.proof(), [&] { return is_final ? std::move(solver.p()) : copy_of(solver.p()); });
      if (is_accepted() && warm_start != nullptr) {
        warm_start->scheme = next;
        warm_start->distributions.resize(std::min(warm_start->distributions.size(), kept - 1));
        combine(warm_start->distributions.emplace_front(q_.size()), {{1 / sum(best_->p), &best_->p}});
      }
      if (is_accepted()) return;
      // What comes next is the measure of how much a direct solve may cost.
      if (options_.method == Method::automatic) try_direct(is_final ? 1e6 : schemes[next].patience);
      if (is_accepted() || is_final) return;
    }
  }

  const Descriptor& q_;
  const Request& request_;
  const SolveOptions& options_;
  SolveStatistics& statistics_;
  ChainWarmStart* warm_start_;
  double size_;
  double spare_bytes_;
  std::optional<EliminationPlan> plan_;
  bool solved_directly_ = false;
  std::optional<Stationary> best_;
};

}  // namespace

Stationary solve_stationary(const Descriptor& q, const Request& request, const SolveOptions& options,
                            SolveStatistics& statistics, ChainWarmStart* warm_start) {
  return StationarySolver(q, request, options, statistics, warm_start).solve();
}

}  // namespace peps
