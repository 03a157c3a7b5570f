// The union of the PEPS 2003 and 2007 grammars, and our additions.
#include <algorithm>
#include <array>
#include <functional>

#include "tree_builder.hpp"

namespace peps::san {
namespace {

const std::array<std::string, 21> reserved_words{
    "identifiers", "events",   "loc", "syn",    "partial", "reachability", "network",
    "continuous",  "discrete", "aut", "stt",    "to",      "from",         "results",
    "st",          "nb",       "rw",  "sum_rw", "prod_rw", "min",          "max"};

bool is_digit(unsigned char byte) { return byte >= '0' && byte <= '9'; }
bool is_reserved(std::string_view word) { return std::ranges::find(reserved_words, word) != reserved_words.end(); }

// The length of the letter that `text` starts with, or 0. Beyond ASCII, letters are the UTF-8 ranges of alphabets and
// ideographs, which leaves out look-alikes of operators, quotes and spaces.
std::size_t letter_length(std::string_view text) {
  if (text.empty() || text.starts_with("×") || text.starts_with("÷")) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead == '_' || ((lead | 0x20U) >= 'a' && (lead | 0x20U) <= 'z')) return 1;
  const std::size_t length = (lead >= 0xC3 && lead <= 0xDF) || text.starts_with("µ") ? 2
                             : lead == 0xE1 || (lead >= 0xE3 && lead <= 0xEC)        ? 3
                                                                                     : 0;
  const auto continues = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  return length > 0 && length <= text.size() && std::ranges::all_of(text.substr(1, length - 1), continues) ? length : 0;
}

// The word that starts here, which may be empty.
std::string_view word_at(const char* first, const char* last) {
  const char* end = first;
  while (end != last) {
    const std::size_t length = end != first && is_digit(*end) ? 1 : letter_length({end, last});
    if (length == 0) break;
    end += length;
  }
  return {first, end};
}

[[noreturn]] void fail(const TreeBuilder& tree, const char* at, const char* last, std::string_view expected) {
  const std::string_view word = word_at(at, last);
  std::string found = fmt::format("'{}'", word);
  std::string fix;
  if (at == last) {
    found = "the end of the text";
  } else if (is_reserved(word)) {
    found = "the keyword " + found;
  } else if (!word.empty()) {
    if (expected.find('\'') != std::string_view::npos) fix = suggestion(word, reserved_words);
  } else if (*at > ' ' && *at < 0x7F) {
    found = fmt::format("'{}'", *at);
    if (*at == ',' && is_digit(at[1])) fix = "write decimals with a point";
    if (*at == '=' && expected != "'='") fix = "'==' compares";
  } else {
    found = "a character that the language does not use";
    fix = "retype it in plain ASCII, and save the file as UTF-8";
  }
  // What is missing at the end of a line is reported there, not at the start of the next.
  const std::string_view gap(tree.end_of_token, at);
  const std::size_t next_line = std::min(gap.find_first_of("\r\n/"), gap.size());
  if (expected == "';'" && next_line < gap.size() && gap.find_first_of(")]", next_line) == std::string_view::npos) {
    at = tree.end_of_token + (gap.substr(0, next_line).find_last_not_of(" \t") + 1);
  }
  throw InputError(tree.place(at), fmt::format("expected {}, but found {}", expected, found), fix);
}

template <class Subject>
auto need(const Subject& subject, std::string_view expected) {
  return Custom([expected, parser = x3::as_parser(subject)](const char*& first, const char* last, const auto& context) {
    x3::skip_over(first, last, context);
    const char* const start = first;
    if (!parser.parse(first, last, context, x3::unused, x3::unused)) fail(builder(context), start, last, expected);
    return true;
  });
}

template <class Test>
auto word_that(Test test) {
  return Custom([test](const char*& first, const char* last, const auto& context) {
    x3::skip_over(first, last, context);
    const std::string_view word = word_at(first, last);
    if (word.empty() || !test(word)) return false;
    first += word.size();
    return true;
  });
}

auto keyword(std::string_view wanted) {
  return word_that([wanted](std::string_view word) { return word == wanted; });
}

// The first of these that matches.
template <std::size_t Count>
auto one_of(std::array<std::string_view, Count> symbols) {
  return Custom([symbols](const char*& first, const char* last, const auto& context) {
    x3::skip_over(first, last, context);
    const auto match =
        std::ranges::find_if(symbols, [&](auto s) { return std::string_view(first, last).starts_with(s); });
    if (match != symbols.end()) first += match->size();
    return match != symbols.end();
  });
}
template <class... Symbols>
auto one_of(Symbols... symbols) {
  return one_of(std::array<std::string_view, sizeof...(symbols)>{symbols...});
}

const auto any_byte = byte_that([](unsigned char) { return true; });
const auto blank = byte_that([](unsigned char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); });
const auto in_line = byte_that([](unsigned char byte) { return byte != '\n' && byte != '\r'; });
const auto skipper = blank | "\u00A0" | ("//" >> *in_line) | ("/*" >> *(any_byte - "*/") >> "*/");

const auto digits = +byte_that(is_digit);
const auto exponent = (x3::lit('e') | 'E') >> -(x3::lit('+') | '-') >> digits;
const auto number = node(Kind::number, x3::lexeme[((digits >> -('.' >> digits)) | ('.' >> digits)) >> -exponent]);
const auto name = node(Kind::name, word_that(std::not_fn(is_reserved)));
const auto dots = one_of("...", "..");
const auto end_of_statement = need(';', "';'");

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

const auto operand_rule_def =
    number | parenthesised | node(Kind::prefix, node(Kind::symbol, one_of("+", "-", "!")) >> operand) |
    node(Kind::state_of, (keyword("st") | '@') >> need(reference, "an automaton")) |
    node(Kind::reward_of, (keyword("rw") | '%') >> need(reference, "an automaton")) |
    node(Kind::tally, node(Kind::symbol, keyword("nb")) >> -domain_rule >> need(reference, "a state")) |
    node(Kind::tally, node(Kind::symbol, keyword("sum_rw") | keyword("prod_rw")) >>
                          need(domain_rule, "automata in brackets") >> -(!word_operator >> reference)) |
    node(Kind::call, function_name >> '(' >> expression % ',' >> need(')', "',' or ')'")) | reference;

const auto expression_rule_def =
    node(Kind::chain, operand_rule >> *(infix >> operand) >>
                          -node(Kind::branches, '?' >> expression >> need(':', "':'") >> expression));

const auto domain_rule_def =
    node(Kind::domain, '[' >> node(Kind::span, expression >> -(dots >> expression)) % ',' >> need(']', "']'"));

// Without parentheses, a rate, a jump or a condition is one name or number.
const auto value_rule_def = parenthesised | number | node(Kind::reference, name);

const auto assigned = name >> need('=', "'='");
const auto definition = node(Kind::definition, assigned >> (domain_rule | expression));
const auto initial = keyword("initial") >> '=';

// PEPS 2003 lists an event's automata after it, and ignores the list.
const auto user = !initial >> word_that(std::not_fn(is_reserved)) >> -('{' >> *(any_byte - '}') >> need('}', "'}'"));
const auto event =
    node(Kind::event, node(Kind::symbol, keyword("loc") | keyword("syn")) >> need(name, "an event's name") >>
                          *domain_rule >> need(node(Kind::factor, value_rule), "a rate") >>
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
const auto arc_rule_def = node(
    Kind::arc, keyword("to") >> (('(' >> target >> need(')', "')'")) | target) >> need(label, "an event") >> *label);

const auto state = node(Kind::state, keyword("stt") >> need(name, "a state's name") >> -domain_rule >>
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

template <class Grammar>
Syntax parse(Source source, const Grammar& grammar) {
  if (source.text.starts_with("\uFEFF")) source.text.erase(0, 3);
  TreeBuilder tree{std::make_shared<const Source>(std::move(source))};
  const char* first = tree.source->text.data();
  x3::phrase_parse(first, first + tree.source->text.size(), x3::with<TreeBuilder>(std::ref(tree))[grammar], skipper);
  return std::move(tree.stack.at(0));
}

}  // namespace

Syntax parse_file(Source source) { return parse(std::move(source), file); }

Syntax parse_definition(Source source) {
  return parse(std::move(source), need(definition, "a name") >> -x3::lit(';') >> need(x3::eoi, "an operator"));
}

}  // namespace peps::san
