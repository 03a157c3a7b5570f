#include "input/settings.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string.hpp>
#include <set>

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "input/law_text.hpp"
#include "input/source.hpp"

namespace peps {

// A source, with where each line starts.
struct LinedSource {
  explicit LinedSource(Source whole) : source(std::make_shared<const Source>(std::move(whole))) {
    const std::string_view text = source->text;
    starts = {text.starts_with("\uFEFF") ? 3U : 0U};
    for (std::size_t end = 0; (end = text.find('\n', end)) != std::string_view::npos;) starts.push_back(++end);
  }

  [[nodiscard]] Place place(toml::source_position position) const {
    if (!position) return {};
    return {source, starts[std::min<std::size_t>(position.line, starts.size()) - 1] + position.column - 1};
  }

  std::shared_ptr<const Source> source;
  std::vector<std::size_t> starts;
};

namespace {

// The library limits the nesting of values, but not that of dotted keys, for which it would run out of stack.
// A key stays on one line, and a dot that ends a value with its digits is not part of one.
void require_shallow(const std::shared_ptr<const Source>& source) {
  constexpr int most_parts = 256;
  constexpr std::string_view ends_of_values = ",;)]}";
  const std::string& text = source->text;
  int parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n') parts = 1;
    if (text[at] != '.' || (at > 0 && text[at - 1] == '.')) continue;
    const std::size_t next = text.find_first_not_of("0123456789eE+-_ \t", at + 1);
    if (next < text.size() && ends_of_values.find(text[next]) == std::string_view::npos && ++parts > most_parts)
      throw InputError({source, at}, fmt::format("this line has keys of more than {} parts", most_parts));
  }
}

void assign(toml::node& node, std::string_view path, const Parameter& parameter) {
  const std::string_view key = path.substr(0, path.find('.'));
  const std::string_view rest = path.substr(std::min(key.size() + 1, path.size()));
  toml::array* const array = node.as_array();
  const std::optional<double> index = number_in(key);
  if (array != nullptr && !index) {
    for (toml::node& each : *array) assign(each, path, parameter);
  } else if (array != nullptr && *index >= 1 && *index <= static_cast<double>(array->size()) && !rest.empty()) {
    assign((*array)[static_cast<std::size_t>(*index) - 1], rest, parameter);
  } else if (node.is_table() && rest.empty()) {
    node.as_table()->erase(key);
    if (const std::string text = parameter.text(); text.find_first_of("[{") == 0) {
      toml::array numbers;
      for (const double number : parse_numbers(boost::trim_copy_if(text, boost::is_any_of("[]{}")), "entry"))
        numbers.push_back(number);
      node.as_table()->insert(key, std::move(numbers));
    } else {
      std::visit([&](const auto& value) { node.as_table()->insert(key, value); }, parameter.value);
    }
  } else if (node.is_table()) {
    assign(node.as_table()->emplace<toml::table>(key).first->second, rest, parameter);
  } else {
    throw InputError(fmt::format("the file has no place for '{}'", parameter.name),
                     "tables of one name are counted from 1");
  }
}

}  // namespace

struct Settings::Table {
  std::shared_ptr<const LinedSource> text;
  std::shared_ptr<const toml::table> root;
  const toml::table* table;
  std::shared_ptr<std::set<std::string>> allowed = std::make_shared<std::set<std::string>>();
  std::vector<std::string> prefixes = {""};  // Of the parameters that name its keys.

  // A path in the file is from its folder, and one in a parameter from the working folder.
  [[nodiscard]] std::filesystem::path beside(std::string_view key, const std::string& path) const {
    return std::filesystem::path(place(key).source ? text->source->name : "").parent_path() / path;
  }

  [[nodiscard]] Place place(std::string_view key) const {
    const toml::node* const node = table->get(key);
    return text->place((node != nullptr ? node : table)->source().begin);
  }
};

Settings::Settings(Source source, const Parameters& parameters) {
  require_text(source);
  const auto text = std::make_shared<const LinedSource>(std::move(source));
  require_shallow(text->source);
  try {
    const auto root = std::make_shared<toml::table>(toml::parse(text->source->text));
    Parameters in_order = parameters;
    std::ranges::stable_sort(in_order, {}, [](const Parameter& each) { return std::ranges::count(each.name, '.'); });
    for (const Parameter& parameter : in_order) assign(*root, parameter.name, parameter);
    table_ = std::make_shared<Table>(Table{text, root, root.get()});
  } catch (const toml::parse_error& error) {
    throw InputError(text->place(error.source().begin), error.description(),
                     "this is TOML: text goes in quotes, and numbers have a decimal point");
  }
}

void Settings::refuse(std::string_view key, std::string_view cause, std::string_view fix) const {
  throw InputError(table_->place(key), fmt::format("'{}' {}", key, cause), fix);
}

bool Settings::has(std::string_view key) const { return table_->table->contains(key); }

bool Settings::has_tables(std::string_view key) const {
  return (*table_->table)[key].is_table() || (*table_->table)[key].is_array_of_tables();
}

std::vector<double> Settings::numbers(std::string_view key, Limits limits) const {
  const toml::node* const node = table_->table->get(key);
  if (node == nullptr) refuse(key, "is missing");
  std::vector<double> values;
  const auto add = [&](const toml::node& each) {
    if (!each.is_number()) refuse(key, "must be a number");
    const double value = values.emplace_back(each.is_integer() ? static_cast<double>(each.as_integer()->get())
                                                               : each.as_floating_point()->get());
    if (value >= limits.least && value <= limits.most && (!limits.is_whole || value == std::trunc(value))) return;
    refuse(key,
           fmt::format("must be {}, not {}",
                       limits.most < 1e100 ? fmt::format("a {}number from {} to {}", limits.is_whole ? "whole " : "",
                                                         limits.least, limits.most)
                       : limits.least > 0  ? "positive"
                                           : "0 or more",
                       value));
  };
  if (!node->is_array()) add(*node);
  for (std::size_t i = 0; node->is_array() && i < node->as_array()->size(); ++i) add((*node->as_array())[i]);
  if (values.empty()) refuse(key, "is empty");
  return values;
}

double Settings::number(std::string_view key, Limits limits, std::optional<double> usual) const {
  if (usual && !has(key)) return *usual;
  const std::vector<double> values = numbers(key, limits);
  if (values.size() > 1) refuse(key, "must be one number");
  return values[0];
}

int Settings::count(std::string_view key, int least, int most, std::optional<int> usual) const {
  return static_cast<int>(number(key, {1.0 * least, 1.0 * most, true}, usual));
}

std::string Settings::text(std::string_view key, std::optional<std::string> usual) const {
  if (usual && !has(key)) return *usual;
  const std::optional<std::string> value = (*table_->table)[key].value_exact<std::string>();
  if (!value) refuse(key, has(key) ? "must be text, in quotes" : "is missing");
  return *value;
}

std::size_t Settings::choice(std::string_view key, std::span<const std::string> options) const {
  return index_of_name(boost::to_lower_copy(text(key, options[0])), options, key, table_->place(key));
}

Law Settings::law(std::string_view key, std::optional<Law> usual) const {
  if (usual && !has(key)) return *usual;
  return (*table_->table)[key].is_string() ? parse_law(text(key), table_->place(key))
                                           : Law{{}, number(key, not_negative), true};
}

bool Settings::has_file(std::string_view key) const {
  std::error_code ignored;
  return (*table_->table)[key].is_string() && std::filesystem::exists(table_->beside(key, text(key)), ignored);
}

std::string Settings::path(std::string_view key) const {
  const std::filesystem::path found = table_->beside(key, text(key));
  if (!has_file(key)) refuse(key, fmt::format("names {}, which does not exist", found.string()));
  return found;
}

std::vector<Settings> Settings::tables(std::string_view key) const {
  std::vector<Settings> found;
  const auto add = [&](const toml::node& node) {
    if (!node.is_table()) refuse(key, "must be a table", fmt::format("write [[{}]] above its keys", key));
    std::vector<std::string> prefixes{fmt::format("{}.", key), fmt::format("{}.{}.", key, found.size() + 1)};
    found.push_back(Settings(std::make_shared<Table>(
        Table{table_->text, table_->root, node.as_table(), table_->allowed, std::move(prefixes)})));
  };
  const toml::node* const node = table_->table->get(key);
  if (node != nullptr && !node->is_array()) add(*node);
  for (std::size_t i = 0; node != nullptr && node->is_array() && i < node->as_array()->size(); ++i)
    add((*node->as_array())[i]);
  return found;
}

std::vector<std::string> Settings::allowed() const { return {table_->allowed->begin(), table_->allowed->end()}; }

void Settings::allow(const std::vector<std::string>& keys) const {
  for (const std::string& prefix : table_->prefixes) {
    for (const std::string& key : keys) table_->allowed->insert(prefix + key);
  }
  for (const auto& [key, value] : *table_->table)
    index_of_name(key.str(), keys, "key", table_->text->place(key.source().begin));
}

}  // namespace peps
