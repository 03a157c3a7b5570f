// The guesses by which solvers choose what to try, and when to give up. Each was found by timing. Changing one can make
// a solve slower, or end in a refusal, but cannot make a bound wrong: no proof reads this file.
#pragma once

#include <cstddef>

namespace peps::tuning {

/// Which order of the automata to solve in.
namespace ordering {
constexpr double least_states = 1e5;  ///< Below this, trying other orders costs more than it saves.
constexpr std::size_t most_tried = 3;
constexpr double least_gain = 1.15;        ///< In the predicted time of a product.
constexpr double notable_overhead = 0.03;  ///< A descriptor's size over its states.
constexpr double cached_size = 1e4;        ///< A descriptor of this size costs nothing.
constexpr double short_run_cost = 0.5;     ///< These two are relative to a product with full packs.
constexpr double overhead_cost = 10;
constexpr double trial_bytes_per_state = 4;  ///< Of diagram. It bounds a trial's time by a few sweeps.
constexpr double least_trial_bytes = 1e6;
constexpr int least_clients = 6;  ///< Of an automaton that is tried first for synchronising with many.
constexpr double most_hub_bytes = 4e6;
constexpr double least_hub_gain = 3;
}  // namespace ordering

/// When to eliminate.
namespace direct {
constexpr double usual_sweeps = 300;              ///< What an iterative solve is expected to take.
constexpr double last_resort_sweeps = 1e6;        ///< What it may cost once every scheme has failed.
constexpr double cheap_operations = 2e7;          ///< Always worth the relative accuracy that they give.
constexpr double operations_per_entry = 0.2;      ///< What a sweep costs, in the same operations.
constexpr double sweeps_worth_planning = 5000;    ///< Ten times what ordering a wide chain costs.
constexpr double narrow_entries_per_state = 2.5;  ///< A chain this sparse, or this small, is quick to order.
constexpr double few_entries = 5e4;
}  // namespace direct

/// Which schemes to try. A patience is the most sweeps worth waiting for, given what else there is to try.
namespace schemes {
constexpr double bracket_patience = 640;
constexpr double stiff_patience = 600;
constexpr double first_patience = 2000;
constexpr double chosen_patience = 4000;  ///< Of the first form of a method that was asked for by name.
constexpr double aggregation_patience = 8000;
constexpr double restarted_patience = 20000;
constexpr double single_sweep_patience = 50000;
constexpr double last_patience = 1e6;
constexpr double stiff_ratio = 1e-5;  ///< The least rate over the greatest.
constexpr std::size_t sampled_blocks = 64;
constexpr double even_margin = 0.03;  ///< Jumps go both ways alike if their shares are this near a half.
constexpr double damped = 0.95;       ///< Undamped, a sweep can cycle for ever.
constexpr double paired = 0.9;        ///< Undamped, a pair of sweeps takes a cycle of two for a fixed point.
constexpr double overdriven = 1.15;
constexpr double most_krylov_depth = 30;
constexpr int most_anderson_depth = 5;
constexpr double vectors_kept_for_solving = 16;  ///< Beyond these, a warm start takes two for each distribution.
constexpr double most_warm_distributions = 6;
}  // namespace schemes

/// How far one scheme iterates before each proof.
namespace iterative {
constexpr int most_refinements = 16;
constexpr double most_refinement_gain = 1e7;  ///< What one correction in doubles can be asked for.
constexpr double least_refinement_gain = 4;
constexpr double aim = 0.8;  ///< The share of the wanted bound at which a residual is small enough.
constexpr double least_aim = 1e-30;
constexpr double loosest_aim = 1e-3;
constexpr double rough_accuracy = 1e4;  ///< One over the accuracy that finding the hitting times needs.
constexpr double near_shortfall = 1e3;  ///< Within this, the distribution tells how small the results are.
constexpr double caution_step = 1e5;    ///< How much further to converge, if that was too rough.
constexpr double most_caution = 1e8;
constexpr double least_progress = 0.9;  ///< Each proof must be below this share of the last.
constexpr double least_drift = 0.1;     ///< As a share of the exact one. Less would loosen the bound too much.
constexpr int sweeps_between_regroupings = 8;
constexpr int most_regroupings = 40;
constexpr double settled_change = 0.1;  ///< The probability that reweighing the groups moves.
constexpr int quick_settling = 3;       ///< If it takes more rounds, the groups are chosen again.
}  // namespace iterative

/// When a method's own residual says to stop.
namespace monitor {
constexpr double breakdown_growth = 1e15;  ///< Over the best residual.
constexpr double divergence = 1e3;         ///< Over the first.
constexpr double near_best = 10;
constexpr double trial_share = 1.0 / 8;  ///< Of its patience, before a scheme is judged.
constexpr double longest_trial = 4000;
constexpr double longest_stride = 1000;  ///< The most that the residual falls between looks at the true one.
constexpr double floor_gap = 1e4;        ///< It has fallen this far while the true one has not halved.
constexpr std::size_t least_stall_steps = 30;
constexpr double progress_before_stall = 1e-3;
constexpr double stall = 1.1;
}  // namespace monitor

/// How uniformisation ends early, or gives way to squaring.
namespace transient {
constexpr double steps_worth_repacking = 1000;
constexpr std::size_t short_block = 256;
constexpr double repacked_size = 1e5;  ///< A descriptor that stays in the cache.
constexpr double step_overhead = 400;  ///< In nanoseconds, beside half of one for each entry.
constexpr double first_look = 16;      ///< The step at which answers are first estimated.
constexpr double look_growth = 1.25;
constexpr double first_tail =
    1.0 / 4;  ///< They are also estimated when the weight left is this share of the tolerance.
constexpr double tail_fall = 30;
constexpr double most_squaring_steps = 1e7;
constexpr double leniency = 100;  ///< How much higher a floor is accepted, once more steps cannot help.
constexpr double steps_worth_a_limit = 1000;
constexpr double vectors_for_a_limit = 5;
constexpr double settled_change = 1e-3;  ///< One step's change, times the steps so far.
constexpr double limit_margin = 16;
}  // namespace transient

/// How tightly measures are solved for the formulas over them.
namespace queries {
constexpr double plain_margin = 1.1;
constexpr double formula_margin = 8;
constexpr int most_attempts = 4;
constexpr double retry_margin = 100;
constexpr double most_tightening = 1e6;
}  // namespace queries

}  // namespace peps::tuning
