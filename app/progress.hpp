#pragma once

#include <chrono>
#include <string>

#include "augmill/run.hpp"

namespace augmill::app {

// A bar at the foot of a terminal; in a log, a plain line every few seconds.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { clear(); }

  void show(const Progress& progress);

  // Makes room for a message. The bar comes back with the next `show`.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool is_showing_ = false;
  Clock::time_point start_ = Clock::now(), last_line_ = start_;
};

// "0.42 s", "12 s", "3 min 05 s" or "2 h 10 min".
std::string duration_words(double seconds);

}  // namespace augmill::app
