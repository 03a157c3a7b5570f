#include "input/law_text.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include "input/parameters.hpp"

namespace peps {

Law parse_law(std::string_view text, const Place& place) {
  const std::string plain = boost::to_lower_copy(boost::trim_copy(std::string(text)));
  if (const std::optional<double> mean = number_in(plain))
    return make_law("fixed", std::array{LawArgument{"", *mean}}, place);
  const std::size_t open = plain.find('(');
  std::vector<LawArgument> arguments;
  if (open != std::string::npos) {
    if (!plain.ends_with(')')) throw InputError(place, fmt::format("the law '{}' does not end with ')'", text));
    std::string inside = boost::trim_copy(plain.substr(open + 1, plain.size() - open - 2));
    if (inside.find(';') != std::string::npos) std::ranges::replace(inside, ',', '.');
    std::vector<std::string> parts;
    if (!inside.empty()) boost::split(parts, inside, boost::is_any_of(",;"));
    for (const std::string& part : parts) {
      const std::size_t value_at = part.find('=') + 1;
      const std::optional<double> value = number_in(boost::trim_copy(part.substr(value_at)));
      if (!value)
        throw InputError(
            place, fmt::format("in the law '{}', '{}' is not a number", text, boost::trim_copy(part.substr(value_at))));
      arguments.push_back({value_at == 0 ? "" : boost::trim_copy(part.substr(0, value_at - 1)), *value});
    }
  }
  return make_law(boost::trim_copy(plain.substr(0, open)), arguments, place);
}

}  // namespace peps
