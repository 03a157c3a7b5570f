#include "parser/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/fingerprint.hpp"
#include "parser/prism/prism.hpp"
#include "parser/san/network.hpp"
#include "peps/base/watchdog.hpp"

namespace peps {
namespace {

constexpr std::string_view reading = "reading the model";

text::Syntax modern_definition(std::string name, std::string text, Watchdog& watchdog) {
  text::Syntax definition = text::parse_definition({std::move(name), std::move(text)}, watchdog);
  text::group_operators(definition, Dialect::modern);
  return definition;
}

// One with no name is called by its text.
text::Syntax added_result(const std::string& given, Watchdog& watchdog) {
  const std::size_t equals = given.find_first_of("=<>!(");
  const bool is_named = equals != std::string::npos && given[equals] == '=' && given[equals + 1] != '=';
  text::Syntax result = modern_definition("--result", is_named ? given : "_=" + given, watchdog);
  if (!is_named) result.children[0].text = std::string_view(result.place.source->text).substr(2);
  result.kind = text::Kind::result;
  return result;
}

void refuse_other_kinds(const std::string& name) {
  const std::string ending = format_ending(name);
  if (ending == ".toml")
    throw InputError(name + " is not a model", "a scenario takes 'peps platform', or load_scenario");
  if (std::ranges::count(std::array{".csv", ".tsv", ".json", ".xml", ".dax", ".stg", ".dot"}, ending) > 0)
    throw InputError(name + " is not a model", "a workflow takes 'peps makespan', or load_workflow");
}

std::vector<text::Syntax> overrides(const Parameters& parameters, bool is_prism, Watchdog& watchdog) {
  std::vector<text::Syntax> definitions;
  for (const Parameter& parameter : parameters) {
    std::string value = parameter.text();
    if (is_prism && (value == "true" || value == "false")) value = value == "true" ? "1" : "0";
    definitions.push_back(modern_definition("-D", parameter.name + "=" + value, watchdog));
  }
  return definitions;
}

bool is_prism(std::string_view name) {
  return std::ranges::count(std::array{".sm", ".prism", ".pm", ".nm"}, format_ending(name)) > 0;
}

}  // namespace

struct Model::Parsed {
  bool is_prism = false;
  text::Syntax file{};            // With the results and properties that were added to it.
  std::deque<std::string> names;  // Those in it that are in no source.
  std::optional<Dialect> dialect;
  std::vector<std::string> additions;
  bool marginals = false;
  double bytes = 0;

  [[nodiscard]] Network build(std::span<const text::Syntax> values, Watchdog& watchdog) const {
    Network network =
        is_prism ? text::build_prism(file, values, watchdog) : text::build_san(file, dialect, values, watchdog);
    if (marginals) add_marginals(network);
    return network;
  }
};

Dialect dialect_named(std::string_view name, const Place& place) {
  const std::vector<std::string> names{"modern", "peps2003", "peps2007"};
  if (const auto found = std::ranges::find(names, name); found != names.end()) {
    return static_cast<Dialect>(found - names.begin());
  }
  throw InputError(place, fmt::format("there is no dialect '{}'", name),
                   "the dialects are modern, peps2003 and peps2007");
}

Model::Model(Source source, const ReadOptions& options) {
  refuse_other_kinds(source.name);
  require_text(source);
  Watchdog watchdog(options.resources, reading, static_cast<double>(source.text.size()));
  const auto parsed = std::make_shared<Parsed>();
  text::Syntax& file = parsed->file;
  parsed->is_prism = is_prism(source.name);
  parsed->dialect = parsed->is_prism ? Dialect::modern : options.dialect;
  if (parsed->is_prism) {
    file = text::parse_prism(std::move(source), watchdog);
    text::expand_renamings(file, parsed->names, watchdog);
    text::translate_expressions(file);
  } else {
    file = text::parse_san(std::move(source), watchdog);
    if (const text::Syntax* stated = file.find(text::Kind::dialect)) {
      parsed->dialect = dialect_named((*stated)[0].text, (*stated)[0].place);
      if (options.dialect && options.dialect != parsed->dialect) {
        throw InputError(stated->place, "the file states one dialect, and another was asked for");
      }
    }
    text::group_operators(file, parsed->dialect);
  }
  parsed->additions = options.results;
  for (const std::string& result : options.results) file.children.push_back(added_result(result, watchdog));
  for (const Source& properties : options.properties) {
    require_text(properties);
    parsed->additions.push_back(properties.text);
    text::add_properties(file, text::parse_properties(properties, watchdog));
  }
  parsed->marginals = options.marginals || file.find(text::Kind::result) == nullptr;
  parsed->bytes = watchdog.bytes();
  parsed_ = parsed;
}

Network Model::network(const Parameters& parameters, const Resources& resources) const {
  Watchdog watchdog(resources, reading, parsed_->bytes);
  return parsed_->build(overrides(parameters, parsed_->is_prism, watchdog), watchdog);
}

Network Model::varied_network(const Parameters& parameters, const Parameter& varied, const Resources& resources) const {
  Watchdog watchdog(resources, reading, parsed_->bytes);
  Parameters all = parameters;
  all.push_back(varied);
  std::vector<text::Syntax> values = overrides(all, parsed_->is_prism, watchdog);
  text::Syntax& value = values.back().children[1];
  value = {text::Kind::varied, value.place, value.text, {value}};
  return parsed_->build(values, watchdog);
}

std::vector<std::string> Model::identifiers() const {
  std::vector<std::string> names;
  for (const text::Syntax* definition : parsed_->file.all(text::Kind::definition))
    names.emplace_back((*definition)[0].text);
  return names;
}

std::vector<std::pair<std::string, double>> Model::constants(const Parameters& parameters) const {
  const Resources resources;
  Watchdog watchdog(resources, reading);
  return text::constants_of(parsed_->file, parsed_->dialect, overrides(parameters, parsed_->is_prism, watchdog),
                            watchdog);
}

std::string Model::fingerprint() const {
  Fingerprint hash;
  hash.add(parsed_->file.place.source->text);
  hash.add(fmt::format("{} {}", parsed_->dialect ? static_cast<int>(*parsed_->dialect) : -1, parsed_->marginals));
  for (const std::string& addition : parsed_->additions) hash.add(addition);
  return hash.text('m');
}

bool Model::reports_marginals() const { return parsed_->marginals; }

Model load(const std::filesystem::path& path, const ReadOptions& options) { return Model(read_source(path), options); }

Model parse(std::string text, const ReadOptions& options) { return Model({"<text>", std::move(text)}, options); }

}  // namespace peps
