// Expressions in PRISM's language, which unlike ours tells numbers from truth values and ints from doubles.
#pragma once

#include <functional>
#include <string>

#include "peps/model/expression.hpp"

namespace peps {

class PrismPrinter {
 public:
  /// `leaf` names a variable or a measure.
  PrismPrinter(const Expressions& pool, std::function<std::string(const Expressions::Node&)> leaf)
      : pool_(pool), leaf_(std::move(leaf)) {}

  /// Each throws `LimitError` for a function that PRISM lacks, or if the text would be enormous.
  [[nodiscard]] std::string number(Expr e) const;
  [[nodiscard]] std::string integer(Expr e) const { return is_int(e) ? number(e) : "floor(" + number(e) + ")"; }
  [[nodiscard]] std::string truth(Expr e) const;

 private:
  [[nodiscard]] bool is_int(Expr e) const { return pool_[e].whole && pool_[e].range.magnitude() < 0x1p31; }
  [[nodiscard]] std::string real(Expr e) const { return is_int(e) ? "(1.0*" + number(e) + ")" : number(e); }
  [[nodiscard]] std::string joined(Expr e, std::string_view separator,
                                   std::string (PrismPrinter::*print)(Expr) const) const;
  [[nodiscard]] std::string function(Expr e) const;

  const Expressions& pool_;
  std::function<std::string(const Expressions::Node&)> leaf_;
};

}  // namespace peps
