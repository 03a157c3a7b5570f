#include "parser/export/prism_printer.hpp"

#include <fmt/format.h>

#include "peps/base/error.hpp"

namespace peps {
namespace {

std::string checked(std::string text) {
  constexpr std::size_t longest = 10'000'000;
  if (text.size() > longest) throw LimitError("an expression is too large to write out in PRISM's language");
  return text;
}

std::string truncated(const std::string& x) { return fmt::format("({0}<0 ? ceil({0}) : floor({0}))", x); }

}  // namespace

std::string PrismPrinter::joined(Expr e, std::string_view separator,
                                 std::string (PrismPrinter::*print)(Expr) const) const {
  std::string text;
  for (const Expr operand : pool_.operands(e))
    text.append(text.empty() ? "(" : separator).append((this->*print)(operand));
  return checked(text + ")");
}

std::string PrismPrinter::truth(Expr e) const {
  switch (pool_[e].op) {
    case Op::constant: return e == Expr::zero ? "false" : "true";
    case Op::all: return joined(e, " & ", &PrismPrinter::truth);
    case Op::any: return joined(e, " | ", &PrismPrinter::truth);
    case Op::equal: return joined(e, "=", &PrismPrinter::number);
    case Op::unequal: return joined(e, "!=", &PrismPrinter::number);
    case Op::less: return joined(e, "<", &PrismPrinter::number);
    case Op::less_equal: return joined(e, "<=", &PrismPrinter::number);
    default: return fmt::format("({}!=0)", number(e));
  }
}

std::string PrismPrinter::number(Expr e) const {
  const Op op = pool_[e].op;
  if (yields_truth(op)) return fmt::format("({} ? 1 : 0)", truth(e));
  if (op == Op::variable || op == Op::measure) return leaf_(pool_[e]);
  if (op != Op::constant) return checked(function(e));
  const double value = pool_.value(e);
  if (!std::isfinite(value)) return fmt::format("({}.0/0)", std::isnan(value) ? 0 : value > 0 ? 1 : -1);
  std::string text = fmt::format("{}", value);
  if (!is_int(e) && text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return value < 0 ? fmt::format("({})", text) : text;
}

std::string PrismPrinter::function(Expr e) const {
  constexpr double euler = 2.718281828459045;
  const std::span<const Expr> operands = pool_.operands(e);
  const Expr a = operands.front();
  const Expr b = operands.back();
  switch (pool_[e].op) {
    case Op::select: return fmt::format("({} ? {} : {})", truth(a), number(operands[1]), number(b));
    case Op::add: return joined(e, "+", is_int(e) || !is_int(a) ? &PrismPrinter::number : &PrismPrinter::real);
    case Op::multiply: return joined(e, "*", is_int(e) || !is_int(a) ? &PrismPrinter::number : &PrismPrinter::real);
    case Op::min: return "min" + joined(e, ",", &PrismPrinter::number);
    case Op::max: return "max" + joined(e, ",", &PrismPrinter::number);
    case Op::divide: return fmt::format("({}/{})", real(a), number(b));
    case Op::power: return fmt::format("pow({},{})", real(a), real(b));
    case Op::modulo:
      if (is_int(a) && is_int(b) && pool_[a].range.low >= 0 && pool_[b].range.low > 0)
        return fmt::format("mod({},{})", number(a), number(b));
      return fmt::format("({0}-{1}*{2})", truncated(number(a)), truncated(number(b)),
                         truncated(fmt::format("(1.0*{}/{})", truncated(number(a)), truncated(number(b)))));
    case Op::negate: return fmt::format("(-{})", number(a));
    case Op::truncate: return truncated(number(a));
    case Op::floor: return fmt::format("floor({})", number(a));
    case Op::ceil: return fmt::format("ceil({})", number(a));
    case Op::round: return fmt::format("({0}<0 ? ceil({0}-0.5) : floor({0}+0.5))", number(a));
    case Op::abs: return fmt::format("max({0},-{0})", number(a));
    case Op::sqrt: return fmt::format("pow({},0.5)", real(a));
    case Op::exp: return fmt::format("pow({},{})", euler, real(a));
    case Op::log: return fmt::format("log({},{})", real(a), euler);
    case Op::log2: return fmt::format("log({},2)", real(a));
    case Op::log10: return fmt::format("log({},10)", real(a));
    default: throw LimitError("PRISM's language has no trigonometric or hyperbolic functions");
  }
}

}  // namespace peps
