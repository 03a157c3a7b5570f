#include "peps/rewrite/complements.hpp"

#include <unordered_map>

namespace peps {
namespace {

// What is taken from 1, if a sum begins so.
std::optional<Expr> taken_from_one(const Expressions& pool, Op op, std::span<const Expr> terms) {
  if (op != Op::add || terms[0] != Expr::one || pool[terms[1]].op != Op::negate) return std::nullopt;
  const Expr taken = pool.operands(terms[1])[0];
  return pool[taken].op == Op::measure ? std::optional(taken) : std::nullopt;
}

class Rewriter {
 public:
  explicit Rewriter(Network& network) : network_(network), pool_(network.expressions) {}

  Expr rewrite(Expr e) {
    if (!pool_[e].reads_measure || pool_[e].op == Op::measure) return e;
    if (const auto found = known_.find(e); found != known_.end()) return found->second;
    std::vector<Expr> operands(pool_.operands(e).begin(), pool_.operands(e).end());
    for (Expr& operand : operands) operand = rewrite(operand);
    const std::optional<Expr> taken = taken_from_one(pool_, pool_[e].op, operands);
    if (const std::optional<Measure> other = taken ? opposite(network_.measures[pool_[*taken].index]) : std::nullopt) {
      operands[0] = Expr::zero;
      operands[1] = network_.add_measure(*other);
    }
    return known_[e] = pool_.make(pool_[e].op, std::move(operands));
  }

 private:
  std::optional<Measure> opposite(Measure measure) {
    const Expressions::Node& function = pool_[measure.function];
    if (measure.kind == Measure::Kind::reach) {
      measure.is_complement = !measure.is_complement;
    } else if (measure.kind == Measure::Kind::mean && measure.counted == 0 && function.whole &&
               function.range.low >= 0 && function.range.high <= 1) {
      measure.function = pool_.negation(measure.function);
    } else {
      return std::nullopt;
    }
    return measure;
  }

  Network& network_;
  Expressions& pool_;
  std::unordered_map<Expr, Expr> known_;
};

}  // namespace

std::optional<Network> with_complements(const Network& network) {
  const Expressions& pool = network.expressions;
  bool has_any = false;
  for (std::uint32_t i = 0; i < pool.size() && !has_any; ++i)
    has_any = pool[Expr{i}].reads_measure && taken_from_one(pool, pool[Expr{i}].op, pool.operands(Expr{i}));
  if (!has_any) return std::nullopt;
  Network rewritten = network;
  Rewriter rewriter(rewritten);
  for (Query& query : rewritten.queries) query.formula = rewriter.rewrite(query.formula);
  return rewritten;
}

}  // namespace peps
