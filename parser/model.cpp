#include "model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cerrno>
#include <fstream>

#include "../peps/resources.hpp"
#include "san_network.hpp"

namespace peps {
namespace {

san::Syntax modern_definition(std::string name, std::string text) {
  san::Syntax definition = san::parse_definition({std::move(name), std::move(text)});
  san::group_operators(definition, Dialect::modern);
  return definition;
}

std::vector<san::Syntax> overrides(const Parameters& parameters) {
  std::vector<san::Syntax> definitions;
  for (const Parameter& parameter : parameters)
    definitions.push_back(modern_definition("-D", parameter.name + "=" + parameter.text()));
  return definitions;
}

}  // namespace

struct Model::Parsed {
  san::Syntax file;
  std::optional<Dialect> dialect;
  std::vector<san::Syntax> results = {};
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

void require_text(const Source& source) {
  if (source.text.size() > Model::max_bytes) {
    throw InputError(fmt::format("{} is larger than the limit of {}", source.name, format_bytes(Model::max_bytes)));
  }
  if (source.text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not UTF-8 text", source.name), "if it was saved as UTF-16, save it as UTF-8");
  }
}

Model::Model(Source source, const ReadOptions& options) {
  require_text(source);
  Parsed parsed{san::parse_file(std::move(source)), options.dialect};
  if (const san::Syntax* stated = parsed.file.find(san::Kind::dialect)) {
    parsed.dialect = dialect_named((*stated)[0].text, (*stated)[0].place);
    if (options.dialect && options.dialect != parsed.dialect) {
      throw InputError(stated->place, "the file states one dialect, and another was asked for");
    }
  }
  san::group_operators(parsed.file, parsed.dialect);
  for (const std::string& result : options.results) parsed.results.push_back(modern_definition("--result", result));
  parsed.marginals = options.marginals || (parsed.results.empty() && parsed.file.find(san::Kind::result) == nullptr);
  parsed_ = std::make_shared<const Parsed>(std::move(parsed));
}

Network Model::network(const Parameters& parameters) const {
  Network network = san::build_network(parsed_->file, parsed_->dialect, overrides(parameters), parsed_->results);
  if (parsed_->marginals) add_marginals(network);
  return network;
}

std::vector<std::string> Model::identifiers() const {
  std::vector<std::string> names;
  for (const san::Syntax* definition : parsed_->file.all(san::Kind::definition))
    names.emplace_back((*definition)[0].text);
  return names;
}

std::vector<std::pair<std::string, double>> Model::constants(const Parameters& parameters) const {
  return san::constants_of(parsed_->file, parsed_->dialect, overrides(parameters));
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
  for (const san::Syntax& result : parsed_->results) add(result.place.source->text);
  return fmt::format("m{:016x}", hash.checksum());
}

bool Model::reports_marginals() const { return parsed_->marginals; }

Source read_source(std::istream& stream, std::string name) {
  std::string text;
  for (std::vector<char> buffer(1U << 16U); stream && text.size() <= Model::max_bytes;) {
    stream.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    text.append(buffer.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.fail() && !stream.eof()) {
    throw InputError(fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
  }
  return {std::move(name), std::move(text)};
}

Source read_source(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return read_source(file, path.string());
}

Model load(const std::filesystem::path& path, const ReadOptions& options) { return Model(read_source(path), options); }

Model parse(std::string text, const ReadOptions& options) { return Model({"<text>", std::move(text)}, options); }

}  // namespace peps
