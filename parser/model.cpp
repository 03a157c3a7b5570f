#include "model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/crc.hpp>

#include "prism.hpp"
#include "san_network.hpp"

namespace peps {
namespace {

text::Syntax modern_definition(std::string name, std::string text) {
  text::Syntax definition = text::parse_definition({std::move(name), std::move(text)});
  text::group_operators(definition, Dialect::modern);
  return definition;
}

// One with no name is called by its text.
text::Syntax added_result(const std::string& given) {
  const std::size_t equals = given.find_first_of("=<>!(");
  const bool is_named = equals != std::string::npos && given[equals] == '=' && given[equals + 1] != '=';
  text::Syntax result = modern_definition("--result", is_named ? given : "_=" + given);
  if (!is_named) result.children[0].text = std::string_view(result.place.source->text).substr(2);
  result.kind = text::Kind::result;
  return result;
}

void refuse_other_kinds(const std::string& name) {
  const auto has = [&](const char* extension) { return boost::iends_with(name, extension); };
  if (has(".toml")) throw InputError(name + " is not a model", "a scenario takes 'peps platform', or load_scenario");
  if (std::ranges::any_of(std::array{".csv", ".tsv", ".json", ".xml", ".dax", ".stg", ".dot"}, has))
    throw InputError(name + " is not a model", "a workflow takes 'peps makespan', or load_workflow");
}

std::vector<text::Syntax> overrides(const Parameters& parameters, bool is_prism) {
  std::vector<text::Syntax> definitions;
  for (const Parameter& parameter : parameters) {
    std::string value = parameter.text();
    if (is_prism && (value == "true" || value == "false")) value = value == "true" ? "1" : "0";
    definitions.push_back(modern_definition("-D", parameter.name + "=" + value));
  }
  return definitions;
}

bool is_prism(std::string_view name) {
  const auto has = [&](const char* extension) { return boost::iends_with(name, extension); };
  return has(".sm") || has(".prism") || has(".pm") || has(".nm");
}

}  // namespace

struct Model::Parsed {
  bool is_prism = false;
  text::Syntax file{};            // With the results and properties that were added to it.
  std::deque<std::string> names;  // Those in it that are in no source.
  std::optional<Dialect> dialect;
  std::vector<std::string> additions;
  bool marginals = false;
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
  const auto parsed = std::make_shared<Parsed>();
  text::Syntax& file = parsed->file;
  parsed->is_prism = is_prism(source.name);
  parsed->dialect = parsed->is_prism ? Dialect::modern : options.dialect;
  if (parsed->is_prism) {
    file = text::parse_prism(std::move(source));
    text::expand_renamings(file, parsed->names);
  } else {
    file = text::parse_san(std::move(source));
    if (const text::Syntax* stated = file.find(text::Kind::dialect)) {
      parsed->dialect = dialect_named((*stated)[0].text, (*stated)[0].place);
      if (options.dialect && options.dialect != parsed->dialect) {
        throw InputError(stated->place, "the file states one dialect, and another was asked for");
      }
    }
    text::group_operators(file, parsed->dialect);
  }
  parsed->additions = options.results;
  for (const std::string& result : options.results) file.children.push_back(added_result(result));
  for (const Source& properties : options.properties) {
    require_text(properties);
    parsed->additions.push_back(properties.text);
    text::add_properties(file, text::parse_properties(properties));
  }
  parsed->marginals = options.marginals || file.find(text::Kind::result) == nullptr;
  parsed_ = parsed;
}

Network Model::network(const Parameters& parameters) const {
  const std::vector<text::Syntax> values = overrides(parameters, parsed_->is_prism);
  Network network = parsed_->is_prism ? text::build_prism(parsed_->file, values)
                                      : text::build_san(parsed_->file, parsed_->dialect, values);
  if (parsed_->marginals) add_marginals(network);
  return network;
}

std::vector<std::string> Model::identifiers() const {
  std::vector<std::string> names;
  for (const text::Syntax* definition : parsed_->file.all(text::Kind::definition))
    names.emplace_back((*definition)[0].text);
  return names;
}

std::vector<std::pair<std::string, double>> Model::constants(const Parameters& parameters) const {
  return text::constants_of(parsed_->file, parsed_->dialect, overrides(parameters, parsed_->is_prism));
}

// Stored sweeps hold it, so it must never change for the same model.
std::string Model::fingerprint() const {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> hash;
  const auto add = [&](std::string_view text) {
    for (const char byte : text) {
      if (byte != '\r') hash.process_byte(byte);
    }
    hash.process_byte(0);
  };
  add(parsed_->file.place.source->text);
  add(fmt::format("{} {}", parsed_->dialect ? static_cast<int>(*parsed_->dialect) : -1, parsed_->marginals));
  for (const std::string& addition : parsed_->additions) add(addition);
  return fmt::format("m{:016x}", hash.checksum());
}

bool Model::reports_marginals() const { return parsed_->marginals; }

Model load(const std::filesystem::path& path, const ReadOptions& options) { return Model(read_source(path), options); }

Model parse(std::string text, const ReadOptions& options) { return Model({"<text>", std::move(text)}, options); }

}  // namespace peps
