// Arrays, and aggregates over a domain.
#include <fmt/format.h>

#include "parser/san/expressions.hpp"

namespace peps::text {

const Syntax* ExpressionReader::array_named(const Syntax& reference) const {
  const Syntax* const* right_side =
      reference.kind == Kind::reference ? scope_.identifiers.find(reference[0].text) : nullptr;
  return right_side != nullptr && (*right_side)->kind == Kind::array ? *right_side : nullptr;
}

// An index may be computed from the state, and the value is undefined where it is out of range.
Expr ExpressionReader::lower_entry(const Syntax& reference, const Syntax& array) {
  const Syntax& name = reference[0];
  const Syntax* const brackets = reference.find(Kind::domain);
  const std::optional<Expr> index = brackets != nullptr ? lower_index(*brackets) : std::nullopt;
  if (!index)
    throw InputError(
        name.place, fmt::format("'{}' is an array, and needs one index", name.text),
        fmt::format("write {}[0] for its first entry; to try several values of a number, sweep it", name.text));
  const auto size = static_cast<int>(array.children.size());
  if (pool_.is_constant(*index)) {
    const double position = pool_.value(*index);
    if (position >= 0 && position < size) return lower_identifier(name, array[static_cast<std::size_t>(position)]);
    throw InputError(reference.place,
                     fmt::format("there is no {}[{}]: its indices are [0..{}]", name.text, position, size - 1));
  }
  std::vector<Expressions::Piece> pieces{{-1, pool_.constant(undefined)}};
  for (int i = 0; i < size; ++i) pieces.push_back({i, lower_identifier(name, array[i])});
  pieces.push_back({size, pool_.constant(undefined)});
  return pool_.piecewise(*index, pieces);
}

// One that reads `sts` is read once for each value of that, which all replicas then share.
Expr ExpressionReader::lower_aggregate(const Syntax& aggregate) {
  constexpr double most_cases = 256;
  const std::optional<Expr> source = context_.sts;
  const Interval range = source ? pool_[*source].range : Interval();
  if (!(range.high - range.low < most_cases) || context_.each)
    return remembered(aggregate, &ExpressionReader::lower_terms);
  std::vector<Expressions::Piece> pieces;
  try {
    for (auto state = static_cast<int>(range.low); state <= range.high; ++state) {
      if (!cases_.contains({&aggregate, state})) {
        const Temporarily one_case(context_, Context{.sts = pool_.constant(state)});
        const Temporarily fresh(used_, Context{});
        const Expr value = lower_terms(aggregate);
        cases_[{&aggregate, state}] = {value, used_};
      }
      const Remembered& known = cases_[{&aggregate, state}];
      if (!known.used.sts) return known.value;
      pieces.push_back({state, known.value});
    }
  } catch (const InputError&) {  // It reads `at`, or has no meaning in some state.
    return remembered(aggregate, &ExpressionReader::lower_terms);
  }
  used_.sts = source;
  return pool_.piecewise(source.value(), pieces);
}

Expr ExpressionReader::lower_terms(const Syntax& aggregate) {
  static const std::array<std::string, 7> names{"count", "sum", "product", "min", "max", "all", "any"};
  constexpr std::array ops{Op::add, Op::add, Op::multiply, Op::min, Op::max, Op::all, Op::any};
  const std::size_t kind = index_of_name(aggregate[0].text, names, "aggregate", aggregate.place);
  const Domain domain = lower_domain(aggregate[2]);
  terms_.take(domain.size(), aggregate.place);
  if (domain.size() == 0 && (ops[kind] == Op::min || ops[kind] == Op::max))
    throw InputError(aggregate.place, "this is taken over an empty domain");
  const std::optional<Expr> outer = context_.each;
  std::vector<Expr> terms;
  const std::vector<int> indices = domain.indices();
  terms_.repeat(domain.size(), aggregate.place, [&](int i) {
    const Binding binding{aggregate[1].text, pool_.constant(indices[i]), bindings_};
    const Temporarily bound(bindings_, &binding);
    const Temporarily turn(context_.each, std::optional(Expr{++turns_}));
    const Expr term = lower(aggregate[3]);
    terms.push_back(kind == 0 ? pool_.truth(term) : term);
  });
  used_.each = outer;
  return pool_.make(ops[kind], terms);
}

}  // namespace peps::text
