#include "augmill/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "ascend/ascend.hpp"
#include "device/backend.hpp"
#include "device/self_test.hpp"

namespace augmill {
namespace {

// "0,1". Empty if that is not what `list` holds, or if a number is repeated.
std::vector<int> parse_card_numbers(std::string_view list) {
  std::vector<int> numbers;
  const char* const end = list.data() + list.size();
  for (const char* at = list.data();; ++at) {
    int number = -1;
    at = std::from_chars(at, end, number).ptr;
    if (number < 0 || std::ranges::count(numbers, number) > 0 || (at != end && *at != ',')) return {};
    numbers.push_back(number);
    if (at == end) return numbers;
  }
}

// Null for "cpu".
std::unique_ptr<Accelerator> open_accelerator(std::string_view name) {
  if (name == "cpu") return nullptr;
  if (name == "ascend") return ascend::open({0});
  if (name == "ascend:all") return ascend::open({});
  if (constexpr std::string_view prefix = "ascend:"; name.starts_with(prefix)) {
    if (const auto numbers = parse_card_numbers(name.substr(prefix.size())); !numbers.empty()) {
      return ascend::open(numbers);
    }
  }
  throw UsageError{Diagnostic{.message = fmt::format("\"{}\" is not a device", name),
                              .hint = "Use cpu, ascend or ascend:all, or list different cards, as in ascend:0,1."}};
}

}  // namespace

Device::Device(std::string_view name) {
  if (auto accelerator = open_accelerator(name)) backend_ = std::make_shared<Backend>(std::move(accelerator));
}

std::vector<std::string> Device::warnings() const {
  return backend_ ? backend_->warnings() : std::vector<std::string>{};
}

std::vector<DeviceInfo> list_cards(std::string_view name) {
  const auto accelerator = open_accelerator(name);
  return accelerator ? accelerator->cards() : std::vector<DeviceInfo>{};
}

void test_cards(std::string_view name, const std::function<void(const DeviceInfo&)>& on_card,
                const std::function<void(const RouteTest&)>& on_route) {
  const auto accelerator = open_accelerator(name);
  if (!accelerator) throw UsageError("the test compares a device with the CPU, so the device cannot be cpu");
  for (std::size_t card = 0; card < accelerator->cards().size(); ++card) {
    on_card(accelerator->cards()[card]);
    for (const auto& [route, probes, difference, failure] : test_routes(*accelerator, card, Depth::thorough))
      on_route({std::string{route->name}, std::string{route->calls}, probes, difference, route->tolerance, failure});
  }
}

}  // namespace augmill
