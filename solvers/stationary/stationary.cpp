#include "solvers/stationary/stationary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "peps/base/tuning.hpp"
#include "solvers/stationary/iterative.hpp"

namespace peps {
namespace {

// Tries the direct method and the iterative schemes, from the cheapest, and keeps the best that any proves.
class StationarySolver {
 public:
  StationarySolver(const Operator& q, const Request& request, const SolveOptions& options, SolveStatistics& statistics,
                   ChainWarmStart* warm_start)
      : q_(q),
        request_(request),
        options_(options),
        statistics_(statistics),
        warm_start_(warm_start),
        size_(static_cast<double>(q.size())),
        spare_bytes_(options.resources.memory - static_cast<double>(q.bytes())) {}

  Stationary solve() && {
    const bool is_direct = options_.method == Method::direct || q_.size() == 1;
    if (is_direct || options_.method == Method::automatic)
      try_direct(is_direct ? infinity : tuning::direct::usual_sweeps);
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
    using namespace tuning::direct;
    const double budget = std::max(cheap_operations, sweeps * operations_per_entry * q_.transitions);
    const double held = 64 * size_ + 12 * q_.transitions;
    const double for_planning = 16 * q_.transitions;
    const bool is_narrow = q_.transitions < narrow_entries_per_state * size_ || q_.transitions < few_entries;
    if (solved_directly_ || held + for_planning > spare_bytes_ || q_.transitions > INT_MAX / 4) return;
    if (plan_ ? plan_->operations > budget : !is_narrow && sweeps < sweeps_worth_planning) return;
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

  // How the memory is shared between the iterative solver and the distributions kept for the next solve, in vectors.
  struct Room {
    double vectors;
    std::size_t kept;
  };

  [[nodiscard]] Room share_memory() const {
    const double vectors = spare_bytes_ / size_ / sizeof(double) - (best_ ? 1 : 0);
    const double spare = (vectors - tuning::schemes::vectors_kept_for_solving) / 2;
    const auto kept = static_cast<std::size_t>(std::clamp(spare, 0.0, tuning::schemes::most_warm_distributions));
    if (warm_start_ == nullptr || kept == 0) return {vectors, 0};
    return {vectors - static_cast<double>(kept + 1), kept};  // One more holds the hitting times.
  }

  Vector first_guess(bool is_warm) {
    if (best_) return copy_of(best_->p);
    if (!is_warm) return {};
    statistics_.sweeps += std::ssize(warm_start_->distributions);
    return warm_start_->best_guess(q_);
  }

  void leave_warm_start(std::size_t scheme, std::size_t kept) {
    std::deque<Vector>& distributions = warm_start_->distributions;
    warm_start_->scheme = scheme;
    distributions.resize(std::min(distributions.size(), kept - 1));
    combine(distributions.emplace_front(q_.size()), {{1 / sum(best_->p), &best_->p}});
  }

  // Runs one scheme after another, each from where the last stopped, until a proof is accepted or none could do better.
  // Throughout, `best_` holds the tightest bounds so far.
  void iterate() {
    const Room room = share_memory();
    std::vector<Scheme> schemes = schemes_for(solved_directly_ ? Method::aggregation : options_.method, q_,
                                              std::max(room.vectors - IterativeSolver::held_vectors, 1.0));
    if (schemes.empty() && !best_) refuse("this method does not fit in the memory");
    const bool is_warm = room.kept > 0 && !warm_start_->distributions.empty();
    IterativeSolver solver(q_, request_, options_, statistics_, room.vectors, first_guess(is_warm),
                           room.kept > 0 ? warm_start_ : nullptr);
    if (try_bracket(solver, schemes)) return;
    const bool first_was_slow = is_warm && warm_start_->scheme > 0 && warm_start_->scheme < schemes.size();
    for (std::size_t next = first_was_slow ? 1 : 0; next < schemes.size(); ++next) {
      const bool is_final = solver.run(schemes[next]) || next + 1 == schemes.size();
      if (solver.proof()) keep(*solver.proof(), [&] { return is_final ? std::move(solver.p()) : copy_of(solver.p()); });
      if (is_accepted()) return room.kept > 0 ? leave_warm_start(next, room.kept) : void();
      // A direct solve may now cost as much as was just spent in vain.
      if (options_.method == Method::automatic)
        try_direct(is_final ? tuning::direct::last_resort_sweeps : schemes[next].patience);
      if (is_accepted() || is_final) return;
    }
  }

  const Operator& q_;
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

Stationary solve_stationary(const Operator& q, const Request& request, const SolveOptions& options,
                            SolveStatistics& statistics, ChainWarmStart* warm_start) {
  return StationarySolver(q, request, options, statistics, warm_start).solve();
}

}  // namespace peps
