#include "model.hpp"

#include <fmt/core.h>

#include <algorithm>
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

Model::Model(Source source, const ReadOptions& options) {
  if (source.text.size() > max_bytes) {
    throw InputError(fmt::format("{} is larger than {}, the limit for a model", source.name, format_bytes(max_bytes)));
  }
  if (source.text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not UTF-8 text", source.name), "if it was saved as UTF-16, save it as UTF-8");
  }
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
  std::vector<san::Syntax> overrides;
  for (const Parameter& parameter : parameters) {
    overrides.push_back(modern_definition("-D", parameter.name + "=" + parameter.text()));
  }
  Network network = san::build_network(parsed_->file, parsed_->dialect, overrides, parsed_->results);
  if (parsed_->marginals) add_marginals(network);
  return network;
}

bool Model::reports_marginals() const { return parsed_->marginals; }

Model read(std::istream& stream, std::string name, const ReadOptions& options) {
  std::string text;
  for (std::vector<char> buffer(1U << 16U); stream && text.size() <= Model::max_bytes;) {
    stream.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    text.append(buffer.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.fail() && !stream.eof()) {
    throw InputError(fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
  }
  return Model({std::move(name), std::move(text)}, options);
}

Model load(const std::filesystem::path& path, const ReadOptions& options) {
  std::ifstream file(path, std::ios::binary);
  return read(file, path.string(), options);
}

Model parse(std::string text, const ReadOptions& options) { return Model({"<text>", std::move(text)}, options); }

}  // namespace peps
