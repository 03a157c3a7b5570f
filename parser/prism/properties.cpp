// Properties as results: each operator becomes the measure that SAN has for it.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "parser/prism/prism.hpp"

namespace peps::text {
namespace {

std::string_view unquoted(std::string_view name) { return name.substr(1, name.size() - 2); }

class Translator {
 public:
  explicit Translator(const Syntax& file) : file_(file), network_(file.find(Kind::network)) {
    if (network_ == nullptr) return;
    for (const Syntax* automaton : network_->all(Kind::automaton)) automata_.insert(automaton->name().text);
  }

  // A SAN's automaton stands for its state.
  void translate(Syntax& syntax) const {
    for (Syntax& child : syntax.children) translate(child);
    if (syntax.kind == Kind::query) {
      syntax = syntax[0].text == "R"   ? reward_query(syntax)
               : syntax[0].text == "P" ? path_query(syntax[1])
                                       : steady_query(syntax[1]);
    } else if (syntax.kind == Kind::reference && automata_.contains(syntax[0].text)) {
      syntax = {Kind::state_of, syntax.place, syntax.text, {syntax}};
    }
  }

 private:
  static Syntax steady_query(const Syntax& path) {
    const Maker make{path.place};
    return make.call("mean", {make.negation(make.negation(path[0])), make.number("inf")});
  }

  static std::pair<Syntax, Syntax> times_of(const Syntax& path) {
    const Maker make{path.place};
    const Syntax* const bound = path.find(Kind::bound);
    if (bound == nullptr) return {make.number("0"), make.number("inf")};
    const char kind = (*bound)[0].text[0];
    return {kind == '<' ? make.number("0") : (*bound)[1], kind == '>' ? make.number("inf") : bound->children.back()};
  }

  [[nodiscard]] Syntax path_query(const Syntax& path) const {
    const Maker make{path.place};
    const Syntax* const bound = path.find(Kind::bound);
    if (network_ != nullptr && (*network_)[1].text == "discrete" && bound != nullptr &&
        ((*bound)[0].text == "<" || (*bound)[0].text == ">")) {
      throw InputError(bound->place, "in discrete time a bound is written with <= or >=");
    }
    const std::string_view op = path.find(Kind::symbol)->text;
    const auto [from, until] = times_of(path);
    const Syntax& last = path.children.back();
    Syntax chance = make.call(
        "reach", {op == "G" ? make.negation(last) : last, op == "U" ? path[0] : make.number("1"), from, until});
    return op == "G" ? make.binary(make.number("1"), "-", std::move(chance)) : chance;
  }

  [[nodiscard]] Syntax reward_query(const Syntax& query) const {
    const Syntax& path = query.children.back();
    const Maker make{query.place};
    const std::string_view op = path[0].text;
    Syntax rate = reward_rate(query, op != "I");
    if (op == "S") return make.call("mean", {std::move(rate), make.number("inf")});
    if (op == "F") return make.call("accumulated", {std::move(rate), path[1], make.number("0"), make.number("inf")});
    const std::string_view relation = op == "I" ? "=" : "<=";
    if (path[1][0].text != relation) throw InputError(path[1].place, fmt::format("write it as {}{}TIME", op, relation));
    return op == "I" ? make.call("mean", {std::move(rate), path[1][1]})
                     : make.call("accumulated", {std::move(rate), make.number("0"), path[1][1]});
  }

  // A SAN's rewards are its identifiers and results.
  [[nodiscard]] Syntax reward_rate(const Syntax& query, bool with_actions) const {
    const Maker make{query.place};
    if (network_ != nullptr) {
      if (query[1].kind != Kind::name)
        throw InputError(query.place, R"(name an identifier or a result of the model, as in R{"length"})");
      return Maker{query[1].place}.reference(query[1].text);
    }
    Syntax sum{Kind::chain, query.place, {}, {make.number("0"), make.token(Kind::symbol, "+"), make.number("0")}};
    for (const Syntax* reward : rewards_of(query).all(Kind::reward)) {
      const Syntax* const action = reward->find(Kind::action);
      if (action != nullptr && !with_actions) continue;
      const Maker here{reward->place};
      const auto parts = std::span(reward->children).last(2);
      Syntax guard = parts[0];
      Syntax value = parts[1];
      if (action != nullptr) {  // The value need only be defined where the action can fire.
        const Syntax rate =
            here.call("throughput", {here.reference(action->children.empty() ? no_action : (*action)[0].text)});
        guard = here.binary(std::move(guard), "&&", rate);
        value = here.binary(std::move(value), "*", rate);
      }
      sum.children.push_back(here.token(Kind::symbol, "+"));
      sum.children.push_back(
          {Kind::conditional, reward->place, {}, {std::move(guard), std::move(value), here.number("0")}});
    }
    return sum;
  }

  [[nodiscard]] const Syntax& rewards_of(const Syntax& query) const {
    const std::vector<const Syntax*> all = file_.all(Kind::rewards);
    const std::string wanted(query[1].kind == Kind::path ? "1" : query[1].text);
    std::vector<std::string> names;
    for (const Syntax* rewards : all) {
      names.emplace_back(rewards->find(Kind::name) != nullptr ? rewards->name().text : "");
      if (names.back() == wanted || std::to_string(names.size()) == wanted) return *rewards;
    }
    throw InputError(query.place, fmt::format("the model has no reward structure {}", wanted),
                     suggestion(wanted, names));
  }

  const Syntax& file_;
  const Syntax* network_;  // Null unless the file is a SAN.

  std::set<std::string_view> automata_;
};

}  // namespace

void add_properties(Syntax& file, Syntax properties) {
  if (properties.children.empty()) throw InputError(properties.place, "there is no property here");
  translate_expressions(properties);
  const std::size_t first = file.children.size();
  std::ranges::move(properties.children, std::back_inserter(file.children));
  const Translator translator(file);
  for (Syntax& added : std::span(file.children).subspan(first)) {
    translator.translate(added);
    if (added.kind != Kind::property) continue;
    const Maker make{added.place};
    const std::string_view line =
        added.text.substr(0, std::min(added.text.find_first_of("\r\n"), added.text.find("//")));
    const std::string_view name =
        added.children.size() == 2 ? unquoted(added[0].text) : line.substr(0, line.find_last_not_of(" \t") + 1);
    added = {Kind::result,
             added.place,
             added.text,
             {make.token(Kind::name, name), std::move(added.children.back()), make.token(Kind::symbol, "?")}};
  }
}

}  // namespace peps::text
