#include "device/backend.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "device/self_test.hpp"

namespace augmill {

Backend::Backend(std::unique_ptr<Accelerator> accelerator) : accelerator_(std::move(accelerator)) {
  // A route is off on all cards or none, so that no output depends on the worker that made it.
  for (std::size_t card = 0; card < cards().size(); ++card) {
    const std::string& name = cards()[card].name;
    const std::vector<Verdict> verdicts = test_routes(*accelerator_, card, Depth::quick);
    if (std::ranges::none_of(verdicts, &Verdict::passed)) {
      throw EnvironmentError{
          Diagnostic{.message = fmt::format("{}: no route works ({})", name, verdicts.front().failure),
                     .hint = "Run `augmill devices --test` to see the result of each route."}};
    }
    for (const Verdict& verdict : verdicts) {
      if (verdict.passed() || !off_.insert(verdict.route).second) continue;
      warnings_.push_back(fmt::format("{}: the route \"{}\" is disabled, so another route or the CPU does its work: {}",
                                      name, verdict.route->name, verdict.failure));
    }
  }
}

Placement Backend::place(const Work& work, Shape shape, bool exact) const {
  std::string_view reason = "no route on the device";
  for (const auto& [route, unsupported] : accelerator_->candidates(work, shape)) {
    if (exact && route->approximate) continue;
    if (unsupported.empty() && !off_.contains(route)) return {.route = route};
    reason = unsupported.empty() ? "its route failed the start-up test" : unsupported;
  }
  return {.reason = reason};
}

std::unique_ptr<DeviceQueue> Backend::lend_queue(std::size_t card) {
  if (const std::scoped_lock lock{mutex_}; auto node = idle_.extract(card)) return std::move(node.mapped());
  return accelerator_->open_queue(card);
}

void Backend::take_back(std::size_t card, std::unique_ptr<DeviceQueue> queue) {
  const std::scoped_lock lock{mutex_};
  idle_.emplace(card, std::move(queue));
}

std::unique_ptr<DeviceQueue> Backend::replace_queue(std::size_t card, const DeviceError& fault) const {
  try {
    return open_working_queue(*accelerator_, card);
  } catch (const DeviceError&) {
    throw lost(card, fault);  // The first failure says more than the one that follows from it.
  }
}

EnvironmentError Backend::lost(std::size_t card, const DeviceError& fault) const {
  return EnvironmentError{Diagnostic{.message = fmt::format("{} was lost: {}", cards()[card].name, fault.what()),
                                     .hint = "Check the card with `npu-smi info`."}};
}

}  // namespace augmill
