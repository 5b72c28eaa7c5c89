#pragma once

#include <atomic>
#include <csignal>
#include <optional>
#include <stop_token>
#include <thread>

#include "commands.hpp"

namespace augmill::app {

// While it lives, the first SIGINT or SIGTERM asks for a clean stop, and a second ends the program at once.
// Make it before any other thread: those inherit the mask that keeps the signals from them.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }

  // The exit code for the signal that came, if one did.
  [[nodiscard]] std::optional<Exit> received() const;

 private:
  void watch();

  sigset_t signals_{};
  std::stop_source stop_;
  std::atomic<Exit> received_ = Exit::done;
  std::atomic<bool> closing_ = false;
  std::thread watcher_;
};

}  // namespace augmill::app
