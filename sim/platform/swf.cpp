#include "swf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/find.hpp>

#include "../../input/csv.hpp"
#include "../../input/source.hpp"
#include "../graphs/platform.hpp"

namespace peps {
namespace {

int stated_processors(const std::shared_ptr<const Source>& source) {
  for (const std::string_view key : {"MaxProcs:", "MaxNodes:"}) {
    const auto found = boost::ifind_first(source->text, key);
    const long stated = found ? std::strtol(&*found.end(), nullptr, 10) : 0;
    if (stated > 0) return static_cast<int>(Platform::alike(static_cast<double>(stated)).processors.size());
  }
  throw InputError({source}, "this trace does not say how many processors it had", "give 'processors' in the scenario");
}

}  // namespace

Log read_swf(Source source, std::optional<int> processors) {
  enum Field : std::uint8_t {
    submitted = 1,
    runtime = 3,
    allocated = 4,
    asked = 7,
    requested = 8,
    status = 10,
    queue = 14,
    fields = 18
  };
  require_text(source);
  const auto text = std::make_shared<const Source>(std::move(source));
  Log log{{}, processors ? *processors : stated_processors(text)};
  std::array<std::vector<Place>, 3> odd;  // Those that never ran, that are too wide, and that overran.
  for (const Line& line : lines_of(text, ';')) {
    const std::vector<double> row = numbers_on(line);
    if (row.size() < fields)
      throw InputError(line.place, fmt::format("a job has {} fields, and this has {}", +fields, row.size()));
    if (row[status] >= 2 && row[status] <= 4) continue;  // A part of a job that has its own row.
    const double size = row[allocated] > 0 ? row[allocated] : row[runtime] > 0 ? row[asked] : 0;
    if (size < 1 || row[runtime] < 0 || row[submitted] < 0 || size > log.processors) {
      odd[size > log.processors ? 1 : 0].push_back(line.place);
      continue;
    }
    const double limit = row[requested] > 0 ? row[requested] : row[runtime];
    if (row[runtime] > limit) odd[2].push_back(line.place);
    log.jobs.push_back({row[submitted] + 0.0, std::min(row[runtime], limit), limit, static_cast<int>(size),
                        static_cast<int>(std::clamp(row[queue], -1.0, 1e9))});
  }
  constexpr std::array fates{"never ran, and are left out", "need more processors than there are, and are left out",
                             "overran their request, and are cut off there"};
  for (std::size_t i = 0; i < odd.size(); ++i) {
    if (!odd[i].empty())
      log.warnings.push_back(
          diagnostic(odd[i][0], "warning", fmt::format("{} of the jobs, such as this, {}", odd[i].size(), fates[i])));
  }
  if (log.jobs.empty()) throw InputError({text}, "this trace has no job that can run");
  std::ranges::stable_sort(log.jobs, {}, &RigidJob::submitted);
  return log;
}

}  // namespace peps
