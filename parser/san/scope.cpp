#include "parser/san/scope.hpp"

#include <fmt/format.h>

namespace peps::text {

void Domain::add(Range span, const Place& place) {
  if (span.size() == 0) return;
  if (const std::vector<Range> known = offsets_of(span); !known.empty()) {
    throw InputError(place, "this repeats an index that the domain already has");
  }
  if (span.size() > max_states - size_)
    throw InputError(place, fmt::format("a domain has at most {} indices", max_states));
  if (!spans_.empty() && spans_.back().last + 1 == span.first) {
    runs_[spans_.back().first].last = spans_.back().last = span.last;
  } else {
    spans_.push_back(span);
    runs_[span.first] = {span.last, size_};
  }
  size_ += span.size();
}

std::vector<Range> Domain::offsets_of(Range indices) const {
  std::vector<Range> offsets;
  auto run = runs_.upper_bound(indices.first);
  if (run != runs_.begin()) --run;
  for (; run != runs_.end() && run->first <= indices.last; ++run) {
    const int shift = run->second.offset - run->first;
    const Range common{std::max(indices.first, run->first) + shift, std::min(indices.last, run->second.last) + shift};
    if (common.size() > 0) offsets.push_back(common);
  }
  return offsets;
}

std::optional<int> Domain::offset_of(int index) const {
  const std::vector<Range> offsets = offsets_of({index, index});
  return offsets.empty() ? std::nullopt : std::optional(offsets[0].first);
}

Expr Domain::offset_of(Expr index, Expressions& pool) const {
  if (pool.is_constant(index) && pool[index].whole && std::abs(pool.value(index)) < INT_MAX)
    return pool.constant(offset_of(static_cast<int>(pool.value(index))).value_or(-1));
  std::vector<Expressions::Piece> pieces{{INT_MIN, pool.constant(-1)}};
  for (const auto& [first, run] : runs_) {
    if (pieces.back().first == first) pieces.pop_back();
    pieces.push_back({first, pool.plus(index, run.offset - first)});
    pieces.push_back({run.last + 1, pool.constant(-1)});
  }
  return pool.piecewise(index, pieces);
}

std::vector<int> Domain::indices() const {
  std::vector<int> all;
  for (const Range span : spans_) {
    for (int index = span.first; index <= span.last; ++index) all.push_back(index);
  }
  return all;
}

std::string Domain::describe() const {
  std::string text;
  for (const Range span : spans_) {
    text += text.empty() ? "" : ", ";
    text += span.size() == 1 ? std::to_string(span.first) : fmt::format("{}..{}", span.first, span.last);
  }
  return "[" + text + "]";
}

int Group::position_of(int index, const Syntax& reference) const {
  if (!domain) throw InputError(reference.place, fmt::format("'{}' takes no index", name));
  if (const std::optional<int> offset = domain->offset_of(index)) return first + *offset;
  throw InputError(reference.place,
                   fmt::format("there is no {}[{}]: its indices are {}", name, index, domain->describe()));
}

InputError repeated(std::string_view what, const Syntax& name) {
  return {name.place, fmt::format("there is already {} called '{}'", what, name.text)};
}

void Scope::declare_identifiers(const Syntax& file, std::span<const Syntax> overrides) {
  for (const Kind kind : {Kind::definition, Kind::formula}) {
    for (const Syntax* definition : file.all(kind)) {
      const bool added = identifiers.add((*definition)[0].text, &(*definition)[1]);
      if (!added && dialect != Dialect::peps2003) throw repeated("an identifier", (*definition)[0]);
    }
    for (const Syntax& definition : kind == Kind::definition ? overrides : std::span<const Syntax>()) {
      static_cast<void>(identifiers.get(definition[0], "the model has no identifier"));
      *identifiers.find(definition[0].text) = &definition[1];
    }
  }
}

}  // namespace peps::text
