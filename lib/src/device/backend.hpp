#pragma once

#include <map>
#include <mutex>
#include <set>

#include "device/accelerator.hpp"

namespace augmill {

struct Placement {
  const DeviceRoute* route = nullptr;  // Null for the CPU.
  std::string_view reason;             // Why the CPU.
};

// An Accelerator that has been through the start-up test. Safe to share between threads.
class Backend {
 public:
  // Throws EnvironmentError if a card has no route that works.
  explicit Backend(std::unique_ptr<Accelerator> accelerator);

  [[nodiscard]] std::string kind() const { return accelerator_->kind(); }
  [[nodiscard]] const std::vector<DeviceInfo>& cards() const { return accelerator_->cards(); }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  [[nodiscard]] Placement place(const Work& work, Shape shape, bool exact) const;

  // A new DeviceQueue takes milliseconds and has no pooled memory, so sound ones are handed back and lent again.
  std::unique_ptr<DeviceQueue> lend_queue(std::size_t card);
  void take_back(std::size_t card, std::unique_ptr<DeviceQueue> queue);

  // Opens a new DeviceQueue after `fault`. Throws EnvironmentError unless an image comes back from it unchanged.
  [[nodiscard]] std::unique_ptr<DeviceQueue> replace_queue(std::size_t card, const DeviceError& fault) const;
  [[nodiscard]] EnvironmentError lost(std::size_t card, const DeviceError& fault) const;

 private:
  std::unique_ptr<Accelerator> accelerator_;
  std::set<const DeviceRoute*> off_;
  std::vector<std::string> warnings_;
  std::mutex mutex_;
  std::multimap<std::size_t, std::unique_ptr<DeviceQueue>> idle_;  // By card.
};

}  // namespace augmill
