#include "util/machine.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace augmill {
namespace {

template <class Number>
void tighten(std::optional<Number>& limit, Number value) {
  limit = std::min(limit.value_or(value), value);
}

// The number after `key`, in a file of lines that each start with a key and a number.
std::optional<std::int64_t> read_counter(const std::filesystem::path& file, std::string_view key) {
  std::ifstream lines{file};
  std::int64_t value = 0;
  for (std::string name, rest; lines >> name >> value && std::getline(lines, rest);)
    if (name == key) return value;
  return std::nullopt;
}

void read_group_memory(const std::filesystem::path& group, const char* limit_file, const char* usage_file,
                       const std::string& counter_prefix, GroupLimits& limits) {
  constexpr std::int64_t unlimited = std::int64_t{1} << 62;  // Version 1 gives a larger number.
  std::int64_t limit = 0, used = 0;
  if (!(std::ifstream{group / limit_file} >> limit) || limit <= 0 || limit > unlimited) return;
  tighten(limits.memory, limit);
  std::ifstream{group / usage_file} >> used;
  for (const char* counter : {"active_file", "inactive_file"})
    used -= read_counter(group / "memory.stat", counter_prefix + counter).value_or(0);
  tighten(limits.free_memory, limit - std::clamp<std::int64_t>(used, 0, limit));
}

// Where there is no limit, these files say "max" or -1.
void read_group(const std::filesystem::path& group, GroupLimits& limits) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream{group / "cpu.max"} >> quota >> period) && std::ifstream{group / "cpu.cfs_quota_us"} >> quota)
    std::ifstream{group / "cpu.cfs_period_us"} >> period;
  if (quota > 0 && period > 0) tighten(limits.cpus, static_cast<int>((quota + period - 1) / period));

  read_group_memory(group, "memory.max", "memory.current", "", limits);
  read_group_memory(group, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_", limits);
}

// A mounted hierarchy of control groups.
struct Hierarchy {
  std::filesystem::path root, folder;  // `folder` shows the group `root`.
  std::string options;  // In version 1, its controllers among others, between commas. Empty in version 2.
};

std::vector<Hierarchy> mounted_hierarchies(const std::filesystem::path& mounts) {
  std::vector<Hierarchy> found;
  std::ifstream lines{mounts};
  // Each line is "id parent device root folder options... - type source options".
  for (std::string line; std::getline(lines, line);) {
    const std::size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string skipped, root, folder, type, options;
    std::istringstream{line} >> skipped >> skipped >> skipped >> root >> folder;
    std::istringstream{line.substr(dash)} >> skipped >> type >> skipped >> options;
    found.push_back({root, folder, type == "cgroup2" ? "" : ',' + options + ','});
  }
  return found;
}

}  // namespace

GroupLimits group_limits(const std::filesystem::path& membership, const std::filesystem::path& mounts) {
  GroupLimits limits;
  const std::vector<Hierarchy> hierarchies = mounted_hierarchies(mounts);
  std::ifstream lines{membership};
  // Each line is "number:controllers:/group"; version 2 names no controllers.
  for (std::string number, controllers, group;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    if (!controllers.empty() && controllers.find("cpu") == std::string::npos && controllers != "memory") continue;
    const std::string first = ',' + controllers.substr(0, controllers.find(',')) + ',';
    for (const Hierarchy& hierarchy : hierarchies) {
      if (controllers.empty() ? !hierarchy.options.empty() : hierarchy.options.find(first) == std::string::npos)
        continue;
      std::filesystem::path folder = hierarchy.folder;
      read_group(folder, limits);
      for (const auto& part : std::filesystem::path{group}.lexically_relative(hierarchy.root)) {
        if (part == "..") break;  // The group lies outside what is mounted.
        read_group(folder /= part, limits);
      }
    }
  }
  return limits;
}

int usable_cpus(const GroupLimits& limits) {
  cpu_set_t allowed;
  const int cpus = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : static_cast<int>(std::thread::hardware_concurrency());
  return std::max(1, std::min(cpus, limits.cpus.value_or(cpus)));
}

std::int64_t usable_memory(const GroupLimits& limits) {
  std::int64_t bytes = std::int64_t{::sysconf(_SC_PHYS_PAGES)} * ::sysconf(_SC_PAGESIZE);
  if (rlimit cap{}; ::getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur < static_cast<rlim_t>(bytes))
    bytes = static_cast<std::int64_t>(cap.rlim_cur);
  return std::min(bytes, limits.memory.value_or(bytes));
}

std::int64_t free_memory(const GroupLimits& limits) {
  std::int64_t bytes = usable_memory(limits);
  if (const auto kilobytes = read_counter("/proc/meminfo", "MemAvailable:")) bytes = std::min(bytes, *kilobytes * 1024);
  if (rlimit cap{}; ::getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY) {
    std::int64_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    bytes = std::min(bytes, static_cast<std::int64_t>(cap.rlim_cur) - pages * ::sysconf(_SC_PAGESIZE));
  }
  return std::max<std::int64_t>(std::min(bytes, limits.free_memory.value_or(bytes)), 0);
}

}  // namespace augmill
