#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace augmill {

// What one thread has done so far, for the summary.
struct StageStats {
  std::map<std::string, std::chrono::nanoseconds, std::less<>> time;  // By kind of stage: "decode", "warp", ...
  std::map<std::string, std::int64_t, std::less<>> on_device;         // Stages, by kind. Empty on the CPU.
  std::map<std::string, std::int64_t, std::less<>> on_cpu;            // Stages that a device left, by reason.

  StageStats& operator+=(const StageStats& other) {
    for (const auto& [kind, spent] : other.time) time[kind] += spent;
    for (const auto& [kind, count] : other.on_device) on_device[kind] += count;
    for (const auto& [reason, count] : other.on_cpu) on_cpu[reason] += count;
    return *this;
  }
};

// Adds its own lifetime to the time of one kind of stage.
class Stopwatch {
 public:
  Stopwatch(StageStats& stats, const char* kind) : total_(stats.time[kind]) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::nanoseconds& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace augmill
