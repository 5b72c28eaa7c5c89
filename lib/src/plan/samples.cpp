#include "plan/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "augmill/error.hpp"

namespace augmill {
namespace {

bool can_recolor(const ColorMap& map, Shape input) {
  const auto* lookup = std::get_if<Lookup>(&map);
  const bool is_gray_or_rgb = input.channels == 1 || input.channels == 3;
  return lookup == nullptr ? is_gray_or_rgb : !lookup->curves.empty();
}

}  // namespace

double range_of(SampleType type) {
  if (type == SampleType::f32) return 1;
  return type == SampleType::u8 || type == SampleType::i8 ? 255 : 65535;
}

std::string describe_samples(Shape shape) {
  constexpr std::array types{"8-bit", "signed 8-bit", "16-bit", "signed 16-bit", "32-bit integer", "float32"};
  const char* type = types.at(static_cast<std::size_t>(shape.type));
  const char* alpha = shape.alpha ? " with alpha" : "";
  if (shape.channels == 1 || shape.channels == 3)
    return fmt::format("{} {}{}", type, shape.channels == 1 ? "gray" : "RGB", alpha);
  return fmt::format("{} channels of {} samples{}", shape.channels, type, alpha);
}

void require_eight_bits(Shape shape) {
  if (shape.is_deep())
    throw InputError{
        fmt::format("the image is {}, but only 8-bit gray or RGB can be used here", describe_samples(shape))};
}

bool can_run(const Stage& stage, Shape input) {
  if (!input.without_alpha().is_deep()) return true;
  if (const auto* recolor = std::get_if<Recolor>(&stage))
    return std::ranges::all_of(recolor->maps, [&](const ColorMap& map) { return can_recolor(map, input); });
  const auto* effect = std::get_if<Effect>(&stage);
  return effect == nullptr || std::visit([]<class One>(const One&) { return DeepEffect<One>; }, *effect);
}

}  // namespace augmill
