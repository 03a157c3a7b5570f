// What the names of a SAN file stand for.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "parser/syntax/syntax.hpp"
#include "peps/base/watchdog.hpp"
#include "peps/model/network.hpp"

namespace peps::text {

constexpr int max_states = 100'000'000;  ///< Of one automaton; also the largest index.
constexpr int max_automata = 1'000'000;

/// The indices of a group of replicas, states or events, in order. An index's *offset* is its place in that order.
class Domain {
 public:
  /// Throws if an index is there already.
  void add(Range span, const Place& place);

  [[nodiscard]] const std::vector<Range>& spans() const { return spans_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] std::optional<int> offset_of(int index) const;
  /// The offsets of those of `indices` that are in the domain.
  [[nodiscard]] std::vector<Range> offsets_of(Range indices) const;
  /// The same for an index that is computed from the state; -1 where it is outside.
  Expr offset_of(Expr index, Expressions& pool) const;
  [[nodiscard]] std::vector<int> indices() const;
  [[nodiscard]] std::string describe() const;

 private:
  struct Run {
    int last;
    int offset;
  };

  std::vector<Range> spans_;
  std::map<int, Run> runs_;  // By first index.
  int size_ = 0;
};

/// Consecutive states or automata under one name: a single one, or one for each index.
struct Group {
  std::string_view name;
  int first = 0;  ///< The position of the first.
  std::optional<Domain> domain = {};

  [[nodiscard]] int size() const { return domain ? domain->size() : 1; }
  [[nodiscard]] Range positions() const { return {first, first + size() - 1}; }
  /// Throws, pointing at `reference`, if there is no such member.
  [[nodiscard]] int position_of(int index, const Syntax& reference) const;
};

/// Things by name, in order of declaration.
template <class Item>
class Table {
 public:
  /// False if the name is taken.
  bool add(std::string_view name, Item item) {
    if (!index_.emplace(name, items_.size()).second) return false;
    items_.push_back(std::move(item));
    return true;
  }
  [[nodiscard]] const Item* find(std::string_view name) const {
    const auto found = index_.find(name);
    return found == index_.end() ? nullptr : &items_[found->second];
  }
  Item* find(std::string_view name) { return const_cast<Item*>(std::as_const(*this).find(name)); }
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  void list_names(std::vector<std::string>& names) const {
    const std::size_t first = names.size();
    names.resize(first + items_.size());
    for (const auto& [name, index] : index_) names[first + index] = name;
  }

  /// Throws, with the nearest name, if there is none such. `what` is as in "there is no event".
  [[nodiscard]] const Item& get(const Syntax& name, std::string_view what) const {
    if (const Item* item = find(name.text)) return *item;
    std::vector<std::string> names;
    list_names(names);
    throw InputError(name.place, std::string(what) + " '" + std::string(name.text) + "'", suggestion(name.text, names));
  }

 private:
  std::vector<Item> items_;
  std::unordered_map<std::string_view, std::size_t> index_;
};

/// The states of an automaton. Replicas share one.
struct Layout {
  Table<Group> groups;
  int size = 0;
};

/// An automaton's place in its `aut` block.
struct Member {
  const Syntax* block;
  int at;
  std::shared_ptr<const Layout> layout;
};

struct EventFamily {
  const Syntax* declaration;
  std::vector<Domain> dimensions = {};
  std::map<std::vector<int>, std::vector<int>> events = {};  ///< By indices: the network's events that stand for it.
};

struct Scope {
  Watchdog& watchdog;
  std::optional<Dialect> dialect;
  bool is_prism = false;
  Table<const Syntax*> identifiers;  ///< Their right-hand sides.
  Table<Expr> variables;             ///< PRISM's.
  Table<Group> automata;
  std::vector<Member> members;  ///< By automaton.
  Table<EventFamily> events;

  [[nodiscard]] bool is_peps() const { return dialect && dialect != Dialect::modern; }

  /// Takes in the file's definitions and formulas, and then the values that replace some of the definitions.
  void declare_identifiers(const Syntax& file, std::span<const Syntax> overrides);
};

/// `what` is as in "an event".
InputError repeated(std::string_view what, const Syntax& name);

}  // namespace peps::text
