// PRISM's expressions and renamed modules, written out in the terms that the rest of the parser reads.
#include <fmt/core.h>

#include <algorithm>

#include "prism.hpp"
#include "san_scope.hpp"

namespace peps::text {
namespace {

// In SAN's spelling.
int precedence(std::string_view symbol) {
  constexpr std::array<std::array<std::string_view, 4>, 9> levels{
      {{"->"}, {"<->"}, {"||"}, {"&&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "/"}, {"**"}}};
  return static_cast<int>(
      std::ranges::find_if(levels, [&](const auto& level) { return std::ranges::count(level, symbol) > 0; }) -
      levels.begin());
}

std::string_view respelt(std::string_view symbol) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> spellings{
      {{"=", "=="}, {"&", "&&"}, {"|", "||"}, {"=>", "->"}, {"<=>", "<->"}, {"^", "**"}}};
  for (const auto& [theirs, ours] : spellings) {
    if (symbol == theirs) return ours;
  }
  return symbol;
}

// PRISM's mod is never negative, its log takes a base, and its round sends halves up.
void translate_call(Syntax& call) {
  const Maker make{call.place};
  const std::string_view name = call[0].text;
  if (name != "mod" && name != "log" && name != "round") return;
  if (call.children.size() != (name == "round" ? 2 : 3)) {
    throw InputError(call.place, fmt::format("{} takes {}", name, name == "round" ? "one argument" : "two arguments"));
  }
  Syntax first = std::move(call.children[1]);
  if (name == "round") {
    call = make.call("floor", {make.binary(std::move(first), "+", make.number("0.5"))});
  } else if (name == "log") {
    call = make.binary(make.call("log", {std::move(first)}), "/", make.call("log", {call[2]}));
  } else {
    call = make.binary(std::move(first), "%", call[2]);
  }
}

// Formulas are expanded before renaming, so each that a renamed module uses gets a renamed copy.
class Renamer {
 public:
  Renamer(const Syntax& module, const Table<const Syntax*>& formulas, std::deque<std::string>& names,
          std::vector<Syntax>& copies)
      : suffix_(module[0].text), formulas_(formulas), names_(names), copies_(copies) {
    for (const Syntax* renaming : module.all(Kind::renaming)) {
      if (formulas.find((*renaming)[0].text) != nullptr) continue;
      if (!renamed_.add((*renaming)[0].text, (*renaming)[1].text))
        throw InputError(renaming->place, "this is renamed twice");
    }
  }

  void rename_module(Syntax& module) {
    rename(module);
    for (std::size_t done = 0; done < wanted_.size(); ++done) {
      Syntax copy = *wanted_[done];
      rename(copy);
      copies_.push_back(std::move(copy));
    }
  }

 private:
  void rename(Syntax& syntax) {
    for (std::size_t i = syntax.kind == Kind::call ? 1 : 0; i < syntax.children.size(); ++i) rename(syntax.children[i]);
    if (syntax.kind != Kind::name) return;
    if (const Syntax* const* formula = formulas_.find(syntax.text);
        formula != nullptr && renamed_.find(syntax.text) == nullptr) {
      renamed_.add(syntax.text, names_.emplace_back(fmt::format("{} in {}", syntax.text, suffix_)));
      wanted_.push_back(*formula);
    }
    if (const std::string_view* name = renamed_.find(syntax.text)) syntax.text = *name;
  }

  std::string_view suffix_;
  const Table<const Syntax*>& formulas_;
  std::deque<std::string>& names_;
  std::vector<Syntax>& copies_;
  Table<std::string_view> renamed_;
  std::vector<const Syntax*> wanted_;
};

}  // namespace

void translate_expressions(Syntax& syntax) {
  for (Syntax& child : syntax.children) translate_expressions(child);
  if (syntax.kind == Kind::chain) {
    for (std::size_t i = 1; i < syntax.children.size(); i += 2) syntax.children[i].text = respelt(syntax[i].text);
    group_chain(syntax, precedence);
  } else if (syntax.kind == Kind::call) {
    translate_call(syntax);
  } else if (syntax.kind == Kind::reference && (syntax[0].text == "true" || syntax[0].text == "false")) {
    syntax = Maker{syntax.place}.number(syntax[0].text == "true" ? "1" : "0");
  } else if (syntax.kind == Kind::definition && syntax[0].kind == Kind::symbol) {
    std::rotate(syntax.children.begin(), syntax.children.begin() + 1, syntax.children.end());
  }
}

void expand_renamings(Syntax& file, std::deque<std::string>& names) {
  Table<const Syntax*> formulas;
  Table<const Syntax*> modules;
  for (const Syntax* formula : file.all(Kind::formula)) formulas.add((*formula)[0].text, formula);
  for (const Syntax* module : file.all(Kind::module)) {
    if (!modules.add((*module)[0].text, module)) throw repeated("a module", (*module)[0]);
  }
  std::vector<Syntax> copies;
  for (Syntax& module : file.children) {
    if (module.kind != Kind::module || module.find(Kind::renaming) == nullptr) continue;
    Syntax copy = *modules.get(module[1], "there is no module");
    if (copy.find(Kind::renaming) != nullptr)
      throw InputError(module[1].place, "this module is itself a renaming of a later one");
    Renamer(module, formulas, names, copies).rename_module(copy);
    copy.children[0] = module[0];
    module = std::move(copy);  // It keeps the place of its original, which marks them as copies of each other.
  }
  std::ranges::move(copies, std::back_inserter(file.children));
}

}  // namespace peps::text
