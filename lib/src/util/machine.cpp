#include "util/machine.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

namespace augmill {
namespace {

template <class Number>
void tighten(std::optional<Number>& limit, Number value) {
  limit = std::min(limit.value_or(value), value);
}

// Where there is no limit, these files say "max" or -1.
void read_group(const std::filesystem::path& group, GroupLimits& limits) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream{group / "cpu.max"} >> quota >> period) && std::ifstream{group / "cpu.cfs_quota_us"} >> quota)
    std::ifstream{group / "cpu.cfs_period_us"} >> period;
  if (quota > 0 && period > 0) tighten(limits.cpus, static_cast<int>((quota + period - 1) / period));

  for (const char* name : {"memory.max", "memory.limit_in_bytes"})
    if (std::int64_t bytes = 0; std::ifstream{group / name} >> bytes && bytes > 0) tighten(limits.memory, bytes);
}

}  // namespace

GroupLimits group_limits(const std::filesystem::path& membership, const std::filesystem::path& mount) {
  GroupLimits limits;
  std::ifstream lines{membership};
  // Each line is "number:controllers:/group"; version 2 names no controllers.
  for (std::string number, controllers, group;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    if (!controllers.empty() && controllers.find("cpu") == std::string::npos && controllers != "memory") continue;
    std::filesystem::path folder = mount / controllers;
    read_group(folder, limits);
    for (const auto& part : std::filesystem::path{group}.relative_path()) read_group(folder /= part, limits);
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

}  // namespace augmill
