// The union of the PEPS 2003 and 2007 grammars, and our additions.
#include <algorithm>
#include <array>
#include <functional>

#include "parser/syntax/advice.hpp"
#include "parser/syntax/tree_builder.hpp"
#include "peps/base/watchdog.hpp"

namespace peps::text {
namespace {

const std::array<std::string, 21> reserved_words{
    "identifiers", "events",   "loc", "syn",    "partial", "reachability", "network",
    "continuous",  "discrete", "aut", "stt",    "to",      "from",         "results",
    "st",          "nb",       "rw",  "sum_rw", "prod_rw", "min",          "max"};

bool is_reserved(std::string_view word) { return std::ranges::find(reserved_words, word) != reserved_words.end(); }

const auto name = node(Kind::name, word_that(std::not_fn(is_reserved)));
const auto dots = one_of("...", "..");

const x3::rule<class ExpressionRule> expression_rule;
const x3::rule<class OperandRule> operand_rule;
const x3::rule<class DomainRule> domain_rule;
const x3::rule<class ValueRule> value_rule;
const x3::rule<class ArcRule> arc_rule;

const auto expression = need(expression_rule, "an expression");
const auto operand = need(operand_rule, "an expression");
const auto parenthesised = '(' >> expression >> need(')', "')'");
const auto reference = node(Kind::reference, name >> -domain_rule);
const auto word_operator = keyword("div") | keyword("mod");
const auto infix = node(Kind::symbol, (!x3::lit("/*") >> one_of("<->", "->", "==", "!=", "<=", ">=", "=<", "=>", "&&",
                                                                "||", "<", ">", "+", "-", "*", "/", "^")) |
                                          word_operator);
const auto function_name = node(Kind::name, keyword("min") | keyword("max")) | name;

const auto any_word = word_that([](std::string_view) { return true; });
const auto span = node(Kind::span, expression >> -(dots >> expression));
const auto aggregate = &(any_word >> '(' >> any_word >> keyword("in")) >>
                       node(Kind::aggregate, function_name >> '(' >> need(name, "a name") >> keyword("in") >>
                                                 (domain_rule | node(Kind::domain, span)) >> need(':', "':'") >>
                                                 expression >> need(')', "')'"));

const auto operand_rule_def =
    number | parenthesised | node(Kind::prefix, node(Kind::symbol, one_of("+", "-", "!")) >> operand) |
    node(Kind::state_of, (keyword("st") | '@') >> need(reference, "an automaton")) |
    node(Kind::reward_of, (keyword("rw") | '%') >> need(reference, "an automaton")) |
    node(Kind::tally, node(Kind::symbol, keyword("nb")) >> -domain_rule >> need(reference, "a state")) |
    node(Kind::tally, node(Kind::symbol, keyword("sum_rw") | keyword("prod_rw")) >>
                          need(domain_rule, "automata in brackets") >> -(!word_operator >> reference)) |
    aggregate | node(Kind::call, function_name >> '(' >> expression % ',' >> need(')', "',' or ')'")) | reference;

const auto expression_rule_def =
    node(Kind::chain, operand_rule >> *(infix >> operand) >>
                          -node(Kind::branches, '?' >> expression >> need(':', "':'") >> expression));

const auto domain_rule_def = node(Kind::domain, '[' >> span % ',' >> need(']', "']'"));

// Without parentheses, a rate, a jump or a condition is one name or number.
const auto value_rule_def = parenthesised | number | node(Kind::reference, name);

const auto assigned = name >> need('=', "'='");
const auto array = node(Kind::array, '{' >> expression % ',' >> need('}', "',' or '}'"));
const auto definition = node(Kind::definition, assigned >> (domain_rule | array | expression));
const auto initial = keyword("initial") >> '=';

// PEPS 2003 lists an event's automata after it, and ignores the list.
const auto user = !initial >> word_that(std::not_fn(is_reserved)) >> -('{' >> *(any_byte - '}') >> need('}', "'}'"));
const auto argument = node(Kind::argument, -(&(any_word >> '=' >> !x3::lit('=')) >> name >> '=') >> expression);
const auto delay = keyword("after") >> node(Kind::delay, node(Kind::argument, parenthesised | number) |
                                                             (&(any_word >> '(') >> name >> '(' >> argument % ',' >>
                                                              need(')', "',' or ')'")));
const auto event =
    node(Kind::event, node(Kind::symbol, keyword("loc") | keyword("syn")) >> need(name, "an event's name") >>
                          *domain_rule >> need(delay | node(Kind::factor, value_rule), "a rate") >>
                          -node(Kind::priority, keyword("priority") >> value_rule) >> -(user % ',') >> -x3::lit(';'));

const auto reachability = keyword("reachability") >> need('=', "'='") >> expression;
const auto start = (node(Kind::initial, initial >> expression) |
                    node(Kind::partial, keyword("partial") >> need(reachability, "'reachability'")) |
                    node(Kind::claim, reachability)) >>
                   end_of_statement;

const auto condition = node(Kind::condition, !x3::lit("/*") >> '/' >> need(value_rule, "a condition"));
const auto jump =
    node(Kind::jump, node(Kind::symbol, one_of("++", "--", "==")) |
                         (node(Kind::symbol, one_of("+", "-")) >> need(value_rule, "the length of a jump")));
const auto target = need(jump | reference, "a target state") >> -condition;
const auto label = node(Kind::label, name >> *domain_rule >> -node(Kind::factor, parenthesised) >> -condition);
const auto arc_rule_def =
    node(Kind::arc, keyword("to") >> (('(' >> target >> need(')', "')' after the target")) | target) >>
                        need(label, "an event") >> *label);

const auto state = node(Kind::state, keyword("stt") >> need(name, "a state's name") >>
                                         -(domain_rule >> -node(Kind::symbol, keyword("open"))) >>
                                         -node(Kind::factor, parenthesised) >> *arc_rule);
const auto from = node(
    Kind::from, keyword("from") >> need(name, "a state's name") >> -domain_rule >> need(arc_rule, "'to'") >> *arc_rule);
const auto automaton = node(Kind::automaton, keyword("aut") >> need(name, "an automaton's name") >> -domain_rule >>
                                                 need(state, "'stt'") >> *(state | from));
const auto network =
    node(Kind::network,
         keyword("network") >> need(name, "the network's name") >> need('(', "'(continuous)'") >>
             need(node(Kind::symbol, keyword("continuous") | keyword("discrete")), "'continuous' or 'discrete'") >>
             need(')', "')'") >> need(automaton, "'aut'") >> *automaton);

// Only a name followed by '=' starts a definition, so that a misspelt keyword is reported as such.
const auto starts_definition = &(word_that(std::not_fn(is_reserved)) >> '=');
const auto results = keyword("results") >> *(node(Kind::result, assigned >> expression) >> end_of_statement);
const auto file = node(
    Kind::file, -node(Kind::dialect, keyword("dialect") >> need(name, "a dialect") >> end_of_statement) >>
                    ((keyword("identifiers") >> *(starts_definition >> definition >> end_of_statement) >>
                      need(keyword("events"), "'NAME =' or 'events'")) |
                     need(keyword("events"), "'identifiers' or 'events'")) >>
                    *event >> *start >> need(network, "'loc', 'syn', 'reachability' or 'network'") >>
                    ((results >> need(x3::eoi, "a result's name")) | need(x3::eoi, "'to', 'stt', 'aut' or 'results'")));

BOOST_SPIRIT_DEFINE(expression_rule, operand_rule, domain_rule, value_rule, arc_rule)

}  // namespace

Syntax parse_san(Source source, Watchdog& watchdog) {
  return parse(std::move(source), watchdog, file, reserved_words, "==", san_advice);
}

Syntax parse_definition(Source source, Watchdog& watchdog) {
  return parse(std::move(source), watchdog, need(definition, "a name") >> -x3::lit(';') >> need(x3::eoi, "an operator"),
               reserved_words, "==", san_advice);
}

}  // namespace peps::text
