#include "study/store.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <fcntl.h>
#include <unistd.h>
#include <fstream>

#include "input/csv.hpp"
#include "study/json.hpp"
#include "study/subject.hpp"

namespace peps {
namespace {

// In any order of the parameters.
std::string json_key(const nlohmann::json& parameters, const nlohmann::json& time) {
  return parameters.dump() + time.dump();
}

// However a number is spelt.
std::string csv_key(std::span<const std::string> cells) {
  std::string key;
  for (const std::string& cell : cells) key += (number_in(cell) ? fmt::to_string(*number_in(cell)) : cell) + '\n';
  return key;
}

std::vector<std::string> leading_as_read(const Parameters& parameters, std::optional<double> time) {
  const std::vector<Cell> cells = leading_cells(parameters, time);
  return cells.empty() ? std::vector<std::string>() : csv_cells(csv_line(csv_texts(cells)), ',');
}

std::string system_error() { return std::generic_category().message(errno); }

}  // namespace

Store::Store(const std::filesystem::path& path, const Study& study, std::optional<Columns> columns)
    : path_(path), study_(study), columns_(std::move(columns)), owner_(getpid()) {
  constexpr mode_t for_all = 0666;
  const int opened = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, for_all);
  if (opened < 0) throw InputError(fmt::format("cannot write {}: {}", path.string(), system_error()));
  file_.emplace(opened);
  if (!std::filesystem::is_regular_file(path))
    throw InputError(fmt::format("{} is not a file that can be resumed", path.string()));
  if (flock(opened, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(fmt::format("another sweep is writing {}", path.string()), "give each shard a file of its own");
  }
  std::ifstream in(path, std::ios::binary);
  const auto source = std::make_shared<const Source>(Source{path.string(), {std::istreambuf_iterator<char>(in), {}}});
  const std::string_view text = source->text;
  const std::string header = columns_ ? columns_->csv_header() : "";
  const auto is_header = [&](std::string_view line) { return csv_cells(line, ',') == csv_cells(header, ','); };
  bool has_header = false;
  std::size_t at = text.starts_with("\uFEFF") ? 3 : 0;
  for (std::size_t end = 0; (end = text.find('\n', at)) != std::string_view::npos; at = end + 1) {
    const std::string_view line = text.substr(at, end + 1 - at);
    if (line.find_first_not_of(" \t\r\n,") == std::string_view::npos) continue;
    if (columns_ && is_header(line)) {
      has_header = true;
    } else if (columns_ && !has_header) {
      throw InputError({source, at}, "this is not the header of this sweep's rows",
                       "give another file, or remove this one");
    } else {
      hold(std::string(line), {source, at});
    }
  }
  // What is left is a row that was being written, unless the whole file is something else.
  const std::string_view torn = text.substr(at);
  const std::string_view start = columns_ ? std::string_view(header) : R"({"status":)";
  if (rows_.empty() && !has_header && !start.starts_with(torn.substr(0, start.size()))) {
    throw InputError({source, at}, "this is not a row of a sweep", "give another file, or remove this one");
  }
  if (!torn.empty()) std::filesystem::resize_file(path, at);
  if (!has_header) append(header);
}

bool Store::hold(std::string line, const Place& place) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(place, cause, "give another file, or remove this one");
  };
  std::string key;
  Parameters texts;  // Those that may name files.
  const bool is_numbered = study_.subject().numbers_rows();
  std::array<double, 2> numbering{1, 1};  // Its number, and the count.
  std::vector<std::string> stamp;         // The status, the format, the model and the tolerance.
  if (columns_) {
    const std::vector<std::string> cells = csv_cells(line, ',');
    if (cells.size() < columns_->leading().size() + (is_numbered ? 6 : 4))
      throw refusal("this is not a row of a sweep");
    key = csv_key(std::span(cells).first(columns_->leading().size()));
    for (std::size_t i = 0; i < columns_->leading().size(); ++i) texts.emplace_back(columns_->leading()[i], cells[i]);
    stamp.assign(cells.end() - 4, cells.end());
    if (is_numbered) numbering = {number_in(cells.end()[-6]).value_or(0), number_in(cells.end()[-5]).value_or(0)};
  } else {
    const nlohmann::json row = nlohmann::json::parse(line, nullptr, false);
    for (const char* const name : {"status", "format", "model", "tolerance", "parameters", "time"}) {
      if (!row.is_object() || !row.contains(name)) throw refusal("this is not a row of a sweep in JSON");
      stamp.push_back(row[name].is_string() ? row[name].get<std::string>() : row[name].dump());
    }
    for (const auto& item : row["parameters"].items()) {
      if (item.value().is_string()) texts.emplace_back(item.key(), item.value().get<std::string>());
    }
    key = json_key(row["parameters"], row["time"]);
    if (is_numbered)
      numbering = {number_in(row.value("row", nlohmann::json()).dump()).value_or(0),
                   number_in(row.value("rows", nlohmann::json()).dump()).value_or(0)};
  }
  if (number_in(stamp[1]) != row_format)
    throw refusal(fmt::format("this row has format {}, which this version cannot read", stamp[1]));
  if (stamp[2] != study_.fingerprint(texts))
    throw refusal("this row was made from another model or input file, or with other results or options");
  if (number_in(stamp[3]) != study_.question().options.tolerance)
    throw refusal(fmt::format("this row was made with another tolerance, {}", stamp[3]));
  if (!(numbering[0] >= 1 && numbering[0] <= numbering[1] && numbering[1] <= Grid::max_points))
    throw refusal("this row has no number");
  const Status status = stamp[0] == name_of(Status::ok)          ? Status::ok
                        : stamp[0] == name_of(Status::bad_input) ? Status::bad_input
                                                                 : Status::no_answer;
  return rows_
      .emplace(fmt::format("{}#{}", key, numbering[0]),
               Held{std::move(line), status, static_cast<std::size_t>(numbering[1])})
      .second;
}

const Store::Held* Store::held(const Parameters& parameters, std::optional<double> time, std::size_t number) const {
  const std::string key = columns_ ? csv_key(leading_as_read(parameters, time))
                                   : json_key(to_json(parameters), time ? Json(*time) : Json());
  const auto found = rows_.find(fmt::format("{}#{}", key, number));
  return found == rows_.end() ? nullptr : &found->second;
}

std::vector<const Store::Held*> Store::held(const Parameters& parameters) const {
  std::vector<const Held*> all;
  for (const std::optional<double> time : study_.times()) {
    for (std::size_t number = 1; number == 1 || number <= all.back()->count; ++number) {
      if (all.emplace_back(held(parameters, time, number)) == nullptr) return {};
    }
  }
  return all;
}

std::optional<std::vector<std::string>> Store::lines_of(const Parameters& parameters) const {
  std::vector<std::string> lines;
  for (const Held* row : held(parameters)) lines.push_back(row->line);
  return lines.empty() ? std::nullopt : std::optional(std::move(lines));
}

std::optional<Status> Store::status_of(const Parameters& parameters) const {
  const std::vector<const Held*> all = held(parameters);
  return all.empty() ? std::nullopt : std::optional(all.back()->status);
}

std::string Store::line_of(const Row& row) const {
  return columns_ ? columns_->csv_row(row) : json_line(to_json(row, study_));
}

void Store::add(std::span<const std::string> lines) {
  std::string text;
  for (const std::string& line : lines) text += hold(line, {}) ? line : "";
  append(text);
}

void Store::append(std::string_view text) {
  if (file_ && file_->sputn(text.data(), std::ssize(text)) == std::ssize(text) && file_->pubsync() == 0) return;
  throw Error(fmt::format("cannot write {}: {}", path_.string(), system_error()));
}

// A forked process shares the lock, which would last until it too had closed the file.
void Store::close() {
  if (file_ && getpid() == owner_) flock(file_->descriptor(), LOCK_UN);
  file_.reset();
}

}  // namespace peps
