#pragma once

#include <vector>

namespace peps {

/// Calls `visit` with each way to take one item from every list. `chosen` must start empty.
template <class Item, class Visit>
void for_each_combination(const std::vector<std::vector<Item>>& lists, std::vector<Item>& chosen, const Visit& visit) {
  if (chosen.size() == lists.size()) {
    visit(chosen);
    return;
  }
  for (const Item& item : lists[chosen.size()]) {
    chosen.push_back(item);
    for_each_combination(lists, chosen, visit);
    chosen.pop_back();
  }
}

}  // namespace peps
