#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace augmill {

// The tightest limits on a process's control group and those above it, in version 1 or 2.
struct GroupLimits {
  std::optional<int> cpus;  // Rounded up.
  std::optional<std::int64_t> memory;
};

// `membership` is laid out as /proc/self/cgroup, and `mount` as /sys/fs/cgroup.
GroupLimits group_limits(const std::filesystem::path& membership = "/proc/self/cgroup",
                         const std::filesystem::path& mount = "/sys/fs/cgroup");

// What this process may use, by its affinity, its resource limits and its control group.
int usable_cpus(const GroupLimits& limits);
std::int64_t usable_memory(const GroupLimits& limits);

}  // namespace augmill
