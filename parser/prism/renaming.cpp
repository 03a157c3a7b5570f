// Renamed modules, written out.
//
// As in PRISM, formulas are expanded first, and then one renaming applies to every name in the module: variables,
// constants, actions and functions. Formulas stay shared here, so each that a module uses gets a renamed copy instead.
#include <fmt/format.h>

#include <unordered_set>

#include "parser/prism/prism.hpp"
#include "parser/san/scope.hpp"
#include "peps/base/watchdog.hpp"

namespace peps::text {
namespace {

// The file's formulas, and the copies made so far, which a copy of a copy uses in turn.
struct Formulas {
  Table<const Syntax*> by_name;
  std::deque<Syntax> copies;
  std::deque<std::string>& names;
};

class Renamer {
 public:
  Renamer(const Syntax& module, Formulas& formulas, Watchdog& watchdog)
      : module_(module), formulas_(formulas), watchdog_(watchdog) {
    for (const Syntax* renaming : module.all(Kind::renaming)) {
      if (!renamings_.add((*renaming)[0].text, renaming)) throw InputError(renaming->place, "this is renamed twice");
    }
  }

  Syntax copy_of(const Syntax& original) && {
    Syntax copy = original;
    copy.children[0] = module_[0];
    for (Syntax& part : std::span(copy.children).subspan(1)) rename(part);
    while (!wanted_.empty()) {
      Syntax& formula = *wanted_.back();
      wanted_.pop_back();
      rename(formula.children[1]);
    }
    for (const Syntax* renaming : renamings_.items()) {
      if (!actions_.contains((*renaming)[0].text)) refuse_formulas(*renaming);
    }
    return copy;
  }

 private:
  // What a name means depends on where it stands: an action may be called as a formula is.
  void rename(Syntax& syntax) {
    watchdog_.tick();
    for (Syntax& child : syntax.children) {
      if (child.kind != Kind::name) {
        rename(child);
      } else if (syntax.kind == Kind::command) {
        actions_.insert(child.text);
        replace(child);
      } else if (syntax.kind == Kind::call) {
        rename_function(child);
      } else {
        rename_value(child);
      }
    }
  }

  // Returns the renaming that applied, if any.
  const Syntax* replace(Syntax& name) const {
    const Syntax* const* renaming = renamings_.find(name.text);
    if (renaming == nullptr) return nullptr;
    name.text = (**renaming)[1].text;
    return *renaming;
  }

  void rename_function(Syntax& name) const {
    const Syntax* const renaming = replace(name);
    if (renaming == nullptr || is_prism_function(name.text)) return;
    throw InputError(renaming->place, fmt::format("the module calls the function '{}', and there is no function '{}'",
                                                  (*renaming)[0].text, name.text));
  }

  void rename_value(Syntax& name) {
    const Syntax* const* formula = formulas_.by_name.find(name.text);
    if (const Syntax* const renaming = replace(name)) {
      refuse_formulas(*renaming);
    } else if (formula != nullptr) {
      name.text = name_of_copy(**formula);
    }
  }

  std::string_view name_of_copy(const Syntax& formula) {
    if (const std::string_view* known = copied_.find(formula[0].text)) return *known;
    const std::string_view name =
        formulas_.names.emplace_back(fmt::format("{} in {}", formula[0].text, module_[0].text));
    copied_.add(formula[0].text, name);
    Syntax& copy = formulas_.copies.emplace_back(formula);
    copy.children[0].text = name;
    formulas_.by_name.add(name, &copy);
    wanted_.push_back(&copy);
    return name;
  }

  void refuse_formulas(const Syntax& renaming) const {
    for (const Syntax& name : renaming.children) {
      if (formulas_.by_name.find(name.text) == nullptr) continue;
      throw InputError(
          name.place,
          fmt::format("the formula '{}' cannot be part of a renaming, since formulas are expanded first", name.text),
          "rename the variables and constants that it reads, or make it a constant");
    }
  }

  const Syntax& module_;
  Formulas& formulas_;
  Watchdog& watchdog_;
  Table<const Syntax*> renamings_;  // By the old name.
  Table<std::string_view> copied_;  // The name of each formula's copy.
  std::vector<Syntax*> wanted_;     // The copies still to be renamed.
  std::unordered_set<std::string_view> actions_;
};

}  // namespace

void expand_renamings(Syntax& file, std::deque<std::string>& names, Watchdog& watchdog) {
  Formulas formulas{.names = names};
  Table<const Syntax*> modules;
  for (const Syntax* formula : file.all(Kind::formula)) formulas.by_name.add((*formula)[0].text, formula);
  for (const Syntax* module : file.all(Kind::module)) {
    if (!modules.add((*module)[0].text, module)) throw repeated("a module", (*module)[0]);
  }
  for (Syntax& module : file.children) {
    if (module.kind != Kind::module || module.find(Kind::renaming) == nullptr) continue;
    const Syntax& original = *modules.get(module[1], "there is no module");
    if (original.find(Kind::renaming) != nullptr)
      throw InputError(module[1].place, "this module is itself a renaming, and must come before its copies");
    // The copy keeps the place of its original, which marks them as copies of each other.
    module = Renamer(module, formulas, watchdog).copy_of(original);
  }
  std::ranges::move(formulas.copies, std::back_inserter(file.children));
}

}  // namespace peps::text
