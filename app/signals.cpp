#include "signals.hpp"

#include <pthread.h>

#include <chrono>
#include <cstdlib>

namespace augmill::app {
namespace {

std::atomic<pthread_t> watching_thread;  // A signal handler has no other way to find it.

// Runs only on a thread that began before the mask was set, as those of OpenBLAS do where OpenCV loads it.
void pass_on(int signal) { pthread_kill(watching_thread, signal); }

}  // namespace

StopSignals::StopSignals() {
  std::signal(SIGPIPE, SIG_IGN);  // The work matters more than a reader of its log who has left.
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  watcher_ = std::thread{[this] { watch(); }};
  watching_thread = watcher_.native_handle();
  std::signal(SIGINT, pass_on);
  std::signal(SIGTERM, pass_on);
}

StopSignals::~StopSignals() {
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  closing_ = true;
  pthread_kill(watcher_.native_handle(), SIGINT);
  watcher_.join();
}

// A thread, since a signal handler may not request a stop.
void StopSignals::watch() {
  std::chrono::steady_clock::time_point first;
  for (int signal = 0; sigwait(&signals_, &signal) == 0 && !closing_;) {
    const Exit code = signal == SIGINT ? Exit::interrupted : Exit::terminated;
    const auto now = std::chrono::steady_clock::now();
    if (!stop_.stop_requested()) {
      first = now;
      received_ = code;
      stop_.request_stop();
    } else if (now - first > std::chrono::milliseconds{200}) {  // timeout(1) and its like send each signal twice.
      std::_Exit(static_cast<int>(code));
    }
  }
}

std::optional<Exit> StopSignals::received() const {
  return stop_.stop_requested() ? std::optional{received_.load()} : std::nullopt;
}

}  // namespace augmill::app
