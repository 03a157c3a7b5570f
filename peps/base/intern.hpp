// Flat hash tables for things that are built once, shared by number and never removed.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace peps {

/// Hashes a sequence of words.
class Hasher {
 public:
  template <class... Words>
  Hasher& add(Words... words) {
    (mix(bits(words)), ...);
    return *this;
  }
  [[nodiscard]] std::uint32_t value() const { return static_cast<std::uint32_t>((state_ * odd) >> 32U); }

 private:
  static constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
  static std::uint64_t bits(double word) { return std::bit_cast<std::uint64_t>(word); }
  template <class Word>
  static std::uint64_t bits(Word word) {
    return static_cast<std::uint64_t>(word);
  }
  void mix(std::uint64_t word) {
    state_ = (state_ ^ word) * odd;
    state_ ^= state_ >> 29U;
  }

  std::uint64_t state_ = 1;
};

/// Finds the number of an item by its content. The items themselves live with the caller.
class InternTable {
 public:
  template <class Equal>
  [[nodiscard]] std::optional<std::uint32_t> find(std::uint32_t hash, const Equal& equal) const {
    for (std::size_t at = hash & mask(); slots_[at].id != vacant; at = (at + 1) & mask()) {
      if (slots_[at].hash == hash && equal(slots_[at].id)) return slots_[at].id;
    }
    return std::nullopt;
  }

  void reserve(std::size_t items) {
    if (2 * items <= slots_.size()) return;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * items)))) {
      if (slot.id != vacant) place(slot);
    }
  }

  void insert(std::uint32_t hash, std::uint32_t id) {
    reserve(++used_);
    place({hash, id});
  }

  /// The item for which `equal(id)` holds; if there is none, `add()` stores it and returns its number.
  template <class Equal, class Add>
  std::uint32_t intern(std::uint32_t hash, const Equal& equal, const Add& add) {
    if (const auto found = find(hash, equal)) return *found;
    const auto id = static_cast<std::uint32_t>(add());
    insert(hash, id);
    return id;
  }

  [[nodiscard]] std::size_t bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id = vacant;
  };

  [[nodiscard]] std::size_t mask() const { return slots_.size() - 1; }
  void place(Slot slot) {
    std::size_t at = slot.hash & mask();
    while (slots_[at].id != vacant) at = (at + 1) & mask();
    slots_[at] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::size_t used_ = 0;
};

/// Remembers a function of a few 32-bit words. The function may call the memo again.
template <std::size_t Words, class Value>
class Memo {
 public:
  using Key = std::array<std::uint32_t, Words>;

  template <class Compute>
  Value get(const Key& key, const Compute& compute) {
    Hasher hasher;
    for (const std::uint32_t word : key) hasher.add(word);
    const auto equal = [&](std::uint32_t id) { return entries_[id].first == key; };
    const auto add = [&] {
      Value value = compute();
      entries_.emplace_back(key, std::move(value));
      return entries_.size() - 1;
    };
    const std::uint32_t id = table_.intern(hasher.value(), equal, add);
    return entries_[id].second;
  }

  [[nodiscard]] std::size_t bytes() const { return table_.bytes() + entries_.capacity() * sizeof(entries_[0]); }

 private:
  InternTable table_;
  std::vector<std::pair<Key, Value>> entries_;
};

}  // namespace peps
