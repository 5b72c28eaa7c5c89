#include "augmill/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "ascend/ascend.hpp"
#include "device/backend.hpp"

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

}  // namespace

std::unique_ptr<Accelerator> open_accelerator(std::string_view name) {
  if (name == "cpu") return nullptr;
  if (name == "ascend") return ascend::open({0});
  if (name == "ascend:all") return ascend::open({});
  if (constexpr std::string_view prefix = "ascend:"; name.starts_with(prefix)) {
    if (const auto numbers = parse_card_numbers(name.substr(prefix.size())); !numbers.empty()) {
      return ascend::open(numbers);
    }
  }
  throw UsageError(fmt::format(
      "\"{}\" is not a device\n  use cpu, ascend, ascend:all, or ascend: and different numbers, as in ascend:0,1",
      name));
}

Device::Device(std::string_view name) {
  if (auto accelerator = open_accelerator(name)) backend_ = std::make_shared<Backend>(std::move(accelerator));
}

std::vector<std::string> Device::warnings() const {
  return backend_ ? backend_->warnings() : std::vector<std::string>{};
}

}  // namespace augmill
