// PRISM's languages for continuous-time chains and for their properties.
#include <functional>

#include "parser/prism/prism.hpp"
#include "parser/syntax/tree_builder.hpp"
#include "peps/base/watchdog.hpp"

namespace peps::text {
namespace {

const std::vector<std::string> reserved_words{"bool",       "const",   "ctmc",       "double", "endinit", "endmodule",
                                              "endrewards", "formula", "global",     "init",   "int",     "label",
                                              "module",     "rewards", "stochastic", "system"};

bool is_reserved(std::string_view word) { return std::ranges::count(reserved_words, word) > 0; }

template <class... Words>
auto any_word(Words... words) {
  return word_that([=](std::string_view word) { return ((word == words) || ...); });
}

// What PRISM has and we do not is refused by name.
template <class Subject>
auto refuse(const Subject& subject, std::string_view why) {
  return Custom([why, parser = x3::as_parser(subject)](const char*& first, const char* last, const auto& context) {
    x3::skip_over(first, last, context);
    const char* end = first;
    if (!parser.parse(end, last, context, x3::unused, x3::unused)) return false;
    const std::string_view word = word_at(first, last);
    throw InputError(builder(context).place(first),
                     fmt::format("'{}' is not supported: {}", word.empty() ? std::string_view(first, end) : word, why));
  });
}

const auto name = node(Kind::name, word_that(std::not_fn(is_reserved)));
const auto quoted = node(Kind::name, x3::lexeme['"' >> *(in_line - '"') >> '"']);

const x3::rule<class PrismExpressionRule> expression_rule;
const x3::rule<class PrismNegatableRule> negatable_rule;
const x3::rule<class PrismOperandRule> operand_rule;
const x3::rule<class PrismQueryRule> query_rule;

const auto expression = need(expression_rule, "an expression");
const auto operand = need(operand_rule, "an expression");
const auto function_name = node(Kind::name, word_that(is_prism_function));
const auto arguments = expression % ',' >> need(')', "',' or ')'");
const auto arithmetic = node(Kind::symbol, !one_of("->", "/*") >> one_of("+", "-", "*", "/", "^"));
const auto relation = node(Kind::symbol, !one_of("<=>", "=>") >> one_of("<=", ">=", "<", ">", "!=", "="));
const auto logic = node(Kind::symbol, one_of("<=>", "=>", "&", "|"));

const auto operand_rule_def =
    number | ('(' >> expression >> need(')', "')'")) | node(Kind::prefix, node(Kind::symbol, '-') >> operand) |
    node(Kind::call, function_name >> '(' >> arguments) |
    node(Kind::call, keyword("func") >> '(' >> need(function_name, "a function") >> need(',', "','") >> arguments) |
    query_rule | node(Kind::reference, name | quoted);

// '!' binds more loosely than comparisons.
const auto negatable_rule_def = node(Kind::prefix, node(Kind::symbol, '!') >> need(negatable_rule, "an expression")) |
                                node(Kind::chain, operand_rule >> *((arithmetic | relation) >> operand));

const auto expression_rule_def =
    node(Kind::chain, negatable_rule >> *(logic >> need(negatable_rule, "an expression")) >>
                          -node(Kind::branches, '?' >> expression >> need(':', "':'") >> expression));

const auto time = node(Kind::chain, operand >> *(arithmetic >> operand));
const auto bound = node(
    Kind::bound, (node(Kind::symbol, one_of("<=", ">=", "<", ">", "=")) >> time) |
                     (node(Kind::symbol, '[') >> expression >> need(',', "','") >> expression >> need(']', "']'")));
const auto other_path = refuse(any_word("X", "W", "R"), "the path operators are F, G and U");
const auto path = node(Kind::path, (node(Kind::symbol, any_word("F", "G")) >> -bound >> expression) |
                                       (!(keyword("R") >> one_of("{", "=")) >> other_path) |
                                       (expression >> (other_path | need(node(Kind::symbol, keyword("U")), "'U'")) >>
                                        -bound >> expression));
const auto reward_path =
    node(Kind::path, node(Kind::symbol, keyword("S")) |
                         (node(Kind::symbol, any_word("I", "C")) >> need(bound, "a time, as in C<=10 or I=10")) |
                         (node(Kind::symbol, keyword("F")) >> expression));
const auto threshold = refuse(one_of("<=", ">=", "<", ">") >> &(time >> '['), "write =? for the value itself");
const auto asks = (x3::lit('=') >> '?' >> need('[', "'['")) | threshold;
const auto query_rule_def =
    refuse((any_word("Pmin", "Pmax", "Rmin", "Rmax") >> one_of("=", "{")) | (any_word("filter", "multi") >> '('),
           "properties are P=?, S=? and R=?") |
    node(Kind::query, ((node(Kind::symbol, keyword("P")) >> asks >> path) |
                       (node(Kind::symbol, keyword("S")) >> asks >> node(Kind::path, expression))) >>
                          (refuse('{', "a property is taken from the start") | need(']', "']'"))) |
    node(Kind::query, node(Kind::symbol, keyword("R")) >>
                          -('{' >> need(quoted | number, "a reward's name") >> need('}', "'}'")) >> asks >>
                          need(reward_path, "'S', 'I=', 'C<=' or 'F'") >> need(']', "']'"));

BOOST_SPIRIT_DEFINE(expression_rule, negatable_rule, operand_rule, query_rule)

// `rate` and `prob` are older words for `const double`.
const auto old_type = node(Kind::symbol, any_word("rate", "prob") >> &word_that(std::not_fn(is_reserved)));
const auto constant =
    node(Kind::definition,
         (old_type | (keyword("const") >> -(old_type | node(Kind::symbol, any_word("int", "double", "bool"))))) >>
             need(name, "a name") >> (('=' >> expression) | node(Kind::missing, x3::eps)) >> end_of_statement);
const auto formula = node(Kind::formula, ((keyword("formula") >> need(name, "a name")) |
                                          (keyword("label") >> need(quoted, "a name in quotes"))) >>
                                             need('=', "'='") >> expression >> end_of_statement);

const auto variable = node(
    Kind::variable,
    name >> ':' >> (keyword("bool") | refuse(any_word("int", "clock"), "a variable needs a range, as in [0..9]") |
                    need(node(Kind::span, '[' >> expression >> need("..", "'..'") >> expression >> need(']', "']'")),
                         "a range or 'bool'")) >>
        -node(Kind::initial, keyword("init") >> expression) >> end_of_statement);
const auto assignment =
    node(Kind::assignment, '(' >> name >> '\'' >> need('=', "'='") >> expression >> need(')', "')'"));
const auto assignments =
    (keyword("true") >> &one_of(";", "+")) | (assignment >> *('&' >> need(assignment, "an assignment, as in (x'=1)")));
const auto update = node(Kind::update, assignments | (node(Kind::factor, expression) >> need(':', "':'") >>
                                                      need(assignments, "an assignment, as in (x'=1)")));
const auto action = '[' >> -name >> need(']', "']'");
const auto command =
    node(Kind::command, action >> expression >> need("->", "'->'") >> update % '+' >> end_of_statement);
const auto renaming = node(Kind::renaming, need(name, "a name") >> need('=', "'='") >> need(name, "a name"));
const auto module =
    node(Kind::module,
         keyword("module") >> need(name, "the module's name") >>
             (('=' >> need(name, "a module") >> need('[', "'['") >> renaming % ',' >> need(']', "',' or ']'")) |
              *(variable | command)) >>
             need(keyword("endmodule"), "a variable, a command or 'endmodule'"));

const auto reward = node(Kind::reward, !keyword("endrewards") >> -node(Kind::action, action) >> expression_rule >>
                                           need(':', "':'") >> expression >> end_of_statement);
const auto rewards =
    node(Kind::rewards, keyword("rewards") >> -quoted >> *reward >> need(keyword("endrewards"), "'endrewards'"));
const auto other_type =
    any_word("dtmc", "probabilistic", "mdp", "nondeterministic", "pta", "pomdp", "popta", "smg", "ma", "ctmdp", "lts");
const auto file = node(
    Kind::file, *(node(Kind::symbol, any_word("ctmc", "stochastic")) | refuse(other_type, "only a ctmc can be read") |
                  constant | formula | module | rewards | (keyword("global") >> need(variable, "a variable")) |
                  node(Kind::initial, keyword("init") >> expression >> need(keyword("endinit"), "'endinit'")) |
                  refuse(keyword("system"), "all modules run in parallel, and synchronise on their common actions")) >>
                    need(x3::eoi, "'ctmc', 'const', 'formula', 'label', 'global', 'module', 'rewards' or 'init'"));

const auto property =
    node(Kind::property, -(&(x3::lexeme['"' >> *(in_line - '"') >> '"'] >> ':') >> quoted >> ':') >> expression_rule);
const auto properties = node(Kind::file, *(constant | formula | property | ';') >> need(x3::eoi, "a property"));

}  // namespace

Syntax parse_prism(Source source, Watchdog& watchdog) {
  Syntax tree = parse(std::move(source), watchdog, file, reserved_words, "=");
  if (tree.find(Kind::symbol) == nullptr)
    throw InputError(tree.place, "the model does not say 'ctmc', which makes it an mdp", "only a ctmc can be read");
  return tree;
}

Syntax parse_properties(Source source, Watchdog& watchdog) {
  return parse(std::move(source), watchdog, properties, reserved_words, "=");
}

}  // namespace peps::text
