#include "sim/online/swf.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <map>
#include <set>

#include "input/lines.hpp"
#include "input/parameters.hpp"
#include "input/source.hpp"
#include "peps/base/watchdog.hpp"
#include "sim/workflow/platform.hpp"

namespace peps {
namespace {

enum Field : std::uint8_t {
  number = 0,
  submitted = 1,
  runtime = 3,
  allocated = 4,
  asked = 7,
  requested = 8,
  status = 10,
  queue = 14,
  partition = 15,
  preceding = 16,
  fields = 18
};

// A line of the trace, or the sum of the lines of a job that is recorded in parts.
struct Entry {
  std::size_t offset;
  double number;
  double submitted;
  double runtime;
  double size;
  double requested;
  double queue;
};

// What is done to some jobs, with one warning for all.
struct Fate {
  const char* words;
  std::size_t count = 0;
  std::size_t first_offset = 0;

  void befall(const Entry& entry) {
    if (count++ == 0) first_offset = entry.offset;
  }
};

class Reader {
 public:
  Reader(Source source, const Resources& resources)
      : text_(std::make_shared<const Source>(std::move(source))),
        watchdog_(resources, "reading the trace", static_cast<double>(text_->text.size())) {}

  Log read(std::optional<int> processors) && {
    LineReader lines(text_, '\0');
    while (const std::optional<Line> line = lines.next()) {
      watchdog_.tick();
      const std::string_view job = line->text.substr(0, line->text.find(';'));
      job.find_first_not_of(" \t") == std::string_view::npos ? read_comment(*line) : read_job({line->place, job});
    }
    // A job that was stopped and resumed has a line for each part, and may have one for the whole too.
    for (const Entry& whole : entries_) parts_.erase(whole.number);
    for (const auto& [job, parts] : parts_) entries_.push_back(parts);
    std::ranges::sort(entries_, {}, [](const Entry& entry) { return std::pair(entry.submitted, entry.offset); });
    return log_for(processors ? *processors : stated_processors());
  }

 private:
  // A header is `; Label: value`. A label further on in a line is only part of a note.
  void read_comment(const Line& line) {
    const std::size_t colon = line.text.find(':');
    if (colon == std::string_view::npos) return;
    const std::string label =
        boost::to_lower_copy(boost::trim_copy_if(std::string(line.text.substr(0, colon)), boost::is_any_of("; \t")));
    if (label != "maxprocs" && label != "maxnodes" && label != "allowoveruse") return;
    std::string value = boost::to_lower_copy(boost::trim_copy(std::string(line.text.substr(colon + 1))));
    value = value.substr(0, value.find_first_of(" \t("));
    if (headers_[label].empty() || headers_[label].back().second != value)
      headers_[label].emplace_back(line.place, value);
  }

  [[nodiscard]] int stated_processors() const {
    constexpr std::string_view fix = "give 'processors' in the scenario";
    for (const char* const label : {"maxprocs", "maxnodes"}) {
      if (!headers_.contains(label)) continue;
      const auto& stated = headers_.at(label);
      const auto& [place, value] = stated.back();
      if (stated.size() > 1)
        throw InputError(place, "this is another number of processors than was stated before", fix);
      if (value.empty() || value == "-1") continue;
      if (!number_in(value)) throw InputError(place, fmt::format("'{}' is not a number of processors", value), fix);
      return static_cast<int>(Platform::alike(*number_in(value)).processors.size());
    }
    throw InputError({text_}, "this trace does not say how many processors it had", fix);
  }

  [[nodiscard]] bool allows_overuse() const {
    const auto stated = headers_.find("allowoveruse");
    return stated != headers_.end() && (stated->second[0].second == "yes" || stated->second[0].second == "true");
  }

  void read_job(const Line& line) {
    const std::vector<double> row = numbers_on(line);
    if (row.size() != fields)
      throw InputError(line.place, fmt::format("a job has {} fields, and this has {}", +fields, row.size()),
                       row.size() > fields ? "remove the extra columns, which could stand anywhere" : "");
    if (row[preceding] > 0)
      throw InputError(line.place,
                       fmt::format("this job waits for a preceding job, {}, which is not modelled", row[preceding]),
                       "set field 17 to -1, to submit each job at its recorded time");
    const double size = row[allocated] > 0 ? row[allocated] : row[runtime] > 0 ? row[asked] : 0;
    if (size != std::trunc(size)) throw InputError(line.place, fmt::format("a job cannot have {} processors", size));
    if (row[partition] >= 0) partitions_.insert(row[partition]);
    const Entry entry{line.place.offset, row[number], row[submitted], row[runtime], size, row[requested], row[queue]};
    const bool is_part = row[status] >= 2 && row[status] <= 4;
    is_part ? add_part(entry) : entries_.push_back(entry);
  }

  // The parts run as one, submitted with the first. An undefined size marks parts whose sizes differ.
  void add_part(const Entry& part) {
    const auto [found, is_first] = parts_.emplace(part.number, part);
    Entry& whole = found->second;
    if (is_first || part.runtime <= 0) return;
    whole.size = whole.runtime <= 0 || whole.size == part.size ? part.size : undefined;
    whole.runtime = std::max(whole.runtime, 0.0) + part.runtime;
    whole.requested = std::max(whole.requested, part.requested);
  }

  Log log_for(int processors) {
    Log log{{}, processors};
    Fate never_ran{"never ran, and are left out"};
    Fate too_wide{"need more processors than there are, and are left out"};
    const bool may_overrun = allows_overuse();
    Fate overran{may_overrun ? "overran their request, and are planned on their whole run"
                             : "overran their request, and are cut off there"};
    for (const Entry& job : entries_) {
      if (std::isnan(job.size))
        throw InputError({text_, job.offset}, "the parts of this job have different numbers of processors");
      if (job.size < 1 || job.runtime < 0 || job.submitted < 0 || job.size > processors) {
        (job.size > processors ? too_wide : never_ran).befall(job);
        continue;
      }
      double limit = job.requested > 0 ? job.requested : job.runtime;
      if (job.runtime > limit) overran.befall(job);
      if (may_overrun) limit = std::max(limit, job.runtime);
      log.jobs.push_back({job.submitted + 0.0, std::min(job.runtime, limit), limit, static_cast<int>(job.size),
                          static_cast<int>(std::clamp(job.queue, -1.0, 1e9))});
    }
    if (log.jobs.empty()) throw InputError({text_}, "this trace has no job that can run");
    for (const Fate& fate : {never_ran, too_wide, overran}) {
      if (fate.count > 0)
        log.warnings.push_back(diagnostic({text_, fate.first_offset}, "warning",
                                          fmt::format("{} of the jobs, such as this, {}", fate.count, fate.words)));
    }
    if (partitions_.size() > 1)
      log.warnings.push_back(diagnostic(
          {text_}, "warning",
          fmt::format("the jobs ran in {} partitions, and here share all the processors", partitions_.size())));
    return log;
  }

  std::shared_ptr<const Source> text_;
  Watchdog watchdog_;
  std::map<std::string, std::vector<std::pair<Place, std::string>>> headers_;  // The values of each label.
  std::vector<Entry> entries_;
  std::map<double, Entry> parts_;  // By job.
  std::set<double> partitions_;
};

}  // namespace

Log read_swf(Source source, std::optional<int> processors, const Resources& resources) {
  require_text(source);
  return Reader(std::move(source), resources).read(processors);
}

}  // namespace peps
