#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace augmill {

// The tightest limits on a process's control group and those above it, in version 1 or 2.
struct GroupLimits {
  std::optional<int> cpus;  // Rounded up.
  std::optional<std::int64_t> memory;
  std::optional<std::int64_t> free_memory;  // Cached files count as free.
};

// `membership` is laid out as /proc/self/cgroup, and `mounts` as /proc/self/mountinfo.
GroupLimits group_limits(const std::filesystem::path& membership = "/proc/self/cgroup",
                         const std::filesystem::path& mounts = "/proc/self/mountinfo");

// What this process may use, by its affinity, its resource limits and its control group.
int usable_cpus(const GroupLimits& limits);
std::int64_t usable_memory(const GroupLimits& limits);

// How much of that memory it could still take now, without swapping.
std::int64_t free_memory(const GroupLimits& limits);

}  // namespace augmill
