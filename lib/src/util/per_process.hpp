#pragma once

#include <unistd.h>

#include <atomic>
#include <memory>

namespace augmill {

// State that threads share, of which a forked child gets a new one. The child neither uses nor destroys the parent's:
// another thread may have been changing it, or holding its mutex, at the moment of the fork.
template <class State>
class PerProcess {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() {
    if (Owned* owned = current_; owned != nullptr && owned->process == ::getpid()) std::default_delete<Owned>{}(owned);
  }

  // May be called from many threads at once.
  [[nodiscard]] State& get() const {
    Owned* owned = current_;
    if (owned != nullptr && owned->process == ::getpid()) return owned->state;
    auto fresh = std::make_unique<Owned>();
    return current_.compare_exchange_strong(owned, fresh.get()) ? fresh.release()->state : owned->state;
  }

 private:
  struct Owned {
    pid_t process = ::getpid();
    State state;
  };

  mutable std::atomic<Owned*> current_ = nullptr;
};

}  // namespace augmill
