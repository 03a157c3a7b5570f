#include "peps/base/resources.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <vector>

#include "peps/base/error.hpp"
#include "peps/base/numbers.hpp"
#include "peps/base/watchdog.hpp"

namespace peps {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr std::string_view prefixes = "KMGTPE";

// The number that is word `index` of a system file. A missing file, "max" and -1 all mean no limit.
double read_number(const fs::path& path, int index = 0) {
  std::ifstream file(path);
  double value = 0;
  for (int i = 0; i <= index; ++i) file >> value;
  return file && value > 0 ? value : unlimited;
}

// The least `limit` over this process's cgroups for `controller`, v1 or v2, and all their ancestors.
double cgroup_limit(const std::string& controller, double (*limit)(const fs::path&)) {
  double least = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    std::vector<std::string> fields;
    boost::split(fields, line, boost::is_any_of(":"));
    if (fields.size() < 3) continue;
    if (!fields[1].empty() && !boost::contains(fmt::format(",{},", fields[1]), fmt::format(",{},", controller)))
      continue;
    fs::path folder = fs::path("/sys/fs/cgroup") / fields[1];
    least = std::min(least, limit(folder));
    for (const fs::path& part : fs::path(fields[2]).relative_path()) least = std::min(least, limit(folder /= part));
  }
  return least;
}

double processor_quota(const fs::path& folder) {
  const auto ratio = [](double quota, double period) { return quota < unlimited ? quota / period : unlimited; };
  return std::min(ratio(read_number(folder / "cpu.max"), read_number(folder / "cpu.max", 1)),
                  ratio(read_number(folder / "cpu.cfs_quota_us"), read_number(folder / "cpu.cfs_period_us")));
}

double memory_quota(const fs::path& folder) {
  // Past `memory.high` a process is not killed, but is slowed to a crawl.
  return std::min({read_number(folder / "memory.max"), read_number(folder / "memory.high"),
                   read_number(folder / "memory.limit_in_bytes")});
}

double resident_memory() {
  const double pages = read_number("/proc/self/statm", 1);
  return pages < unlimited ? pages * static_cast<double>(sysconf(_SC_PAGESIZE)) : 0;
}

// What the process may still take. Its libraries, threads and page tables need a little too.
double unused_memory() { return 0.98 * available_memory() - resident_memory(); }

}  // namespace

int available_threads() {
  static const double quota = cgroup_limit("cpu", processor_quota);
  return static_cast<int>(
      std::clamp<double>(std::ceil(quota), 1, std::min(tbb::info::default_concurrency(), Resources::max_threads)));
}

double available_memory() {
  static const double quota = cgroup_limit("memory", memory_quota);
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({quota, static_cast<double>(address_space.rlim_cur),
                   static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE))});
}

void Resources::report(std::string_view stage, std::optional<double> fraction) const {
  if (progress && !progress({stage, fraction})) throw Interrupted();
}

void Resources::require(double bytes, std::string_view what, std::string_view fix) const {
  if (bytes <= memory) return;
  throw LimitError(
      fmt::format("{} would need {} of memory, and the limit is {}", what, format_bytes(bytes), format_bytes(memory)),
      fix);
}

void Resources::require_growing(double bytes, std::string_view what, std::string_view fix) const {
  require(bytes, what, fix);
  if (bytes / 2 > unused_memory()) {
    throw LimitError(
        fmt::format("{} would need more than is left of the {} of memory", what, format_bytes(available_memory())),
        fix);
  }
}

// The allocator keeps the holes that vectors of up to 32 MiB leave, and larger ones go back to the system.
double Resources::spare(double held) const {
  const double unused = unused_memory();
  return std::min(memory - held, unused - std::min(0.15 * unused, 0x1p27));
}

void Watchdog::require(double more) const { resources_.require_growing(bytes() + more, stage_); }

void Watchdog::check() {
  resources_.report(stage_);
  const double resident = resident_memory();
  if (!resident_at_first_) resident_at_first_ = resident;
  grown_ = std::max(0.0, resident - *resident_at_first_);
  if (bytes() > resources_.memory)
    throw LimitError(fmt::format("{} would need more than the {} of memory", stage_, format_bytes(resources_.memory)));
  require(0);
}

double parse_bytes(std::string_view text) {
  std::string_view rest = text;
  double bytes = take_number(rest).value_or(0);
  std::string unit = boost::to_upper_copy(boost::trim_copy(std::string(rest)));
  if (const std::size_t power = unit.empty() ? std::string::npos : prefixes.find(unit[0]); power != std::string::npos) {
    bytes *= std::pow(1024.0, static_cast<double>(power + 1));
    unit.erase(0, unit.substr(1) == "IB" ? 2 : 1);
  }
  if (!(bytes > 0) || !(unit.empty() || unit == "B")) {
    throw InputError(fmt::format("'{}' is not a size", text), "write it as 512M or 8G");
  }
  return bytes;
}

std::string format_bytes(double bytes) {
  if (!std::isfinite(bytes)) return "more than 1e308 B";
  std::size_t power = 0;
  for (; bytes >= 1000 && power < prefixes.size(); ++power) bytes /= 1024;
  return power == 0 ? fmt::format("{:.0f} B", bytes) : fmt::format("{:.3g} {}iB", bytes, prefixes[power - 1]);
}

std::string format_count(double count) {
  if (!std::isfinite(count)) return "more than 1e308";
  if (count > 0x1p53) return fmt::format("{:.6g}", count);
  std::string digits = fmt::format("{:.0f}", count);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, 1, ',');
  return digits;
}

}  // namespace peps
