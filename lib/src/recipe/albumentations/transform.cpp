#include "recipe/albumentations/transform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace augmill::albumentations {

Transform::Transform(const Json& node, Location at, Context& context, std::string name)
    : node_(&node), at_(std::move(at)), context_(&context), name_(std::move(name)) {}

Transform::Transform(const Json& node, Location at, Context& context) : Transform(node, std::move(at), context, {}) {
  const Json& path = value("__class_fullname__");
  if (!path.is_string())
    throw at_.error(R"(expected a transform, which is an object with "__class_fullname__", but found )" + brief(node));
  name_ = path.get<std::string>();
  name_.erase(0, name_.rfind('.') + 1);  // Old files name the module too.
}

Transform Transform::section(std::string_view key) {
  if (!value(key).is_object()) refuse_value(key, "an object");
  return {value(key), at_ / key, *context_, name_};
}

std::string Transform::saved_name(std::string_view key) const {
  std::string name{key}, later = spelling_in_x(name_, key);
  return !node_->contains(name) && node_->contains(later) ? later : name;
}

const Json& Transform::value(std::string_view key) {
  static const Json missing;
  const auto found = node_->find(*read_.insert(saved_name(key)).first);
  return found == node_->end() ? missing : *found;
}

std::string_view Transform::whichever(std::initializer_list<std::string_view> names) {
  std::string_view found;
  for (const std::string_view name : names)
    if (has(name) && found.empty()) found = name;
  return found.empty() ? *names.begin() : found;
}

double Transform::number(std::string_view key, std::optional<double> usual) {
  if (!has(key) && usual) return *usual;
  if (!value(key).is_number()) refuse_value(key, "a number");
  return value(key).get<double>();
}

int Transform::whole(std::string_view key, std::optional<int> usual) {
  const double found = number(key, usual);
  if (found != std::floor(found) || std::abs(found) > 1e9) refuse_value(key, "a whole number");
  return static_cast<int>(found);
}

bool Transform::flag(std::string_view key, bool usual) {
  if (!has(key)) return usual;
  if (!value(key).is_boolean() && value(key) != 0 && value(key) != 1) refuse_value(key, "true or false");
  return value(key) == true || value(key) == 1;
}

std::string Transform::text(std::string_view key, std::string_view usual) {
  if (!has(key)) return std::string{usual};
  if (!value(key).is_string()) refuse_value(key, "a name");
  return value(key).get<std::string>();
}

Span Transform::span(std::string_view key, std::optional<Span> usual, Lone lone) {
  return !has(key) && usual ? *usual : as_span(value(key), key, lone);
}

std::array<double, 2> Transform::pair(std::string_view key, std::optional<std::array<double, 2>> usual) {
  if (!has(key) && usual) return *usual;
  if (!is_numbers(value(key), 2)) refuse_value(key, "two numbers");
  return {value(key)[0].get<double>(), value(key)[1].get<double>()};
}

Span Transform::as_span(const Json& part, std::string_view key, Lone lone) const {
  if (is_numbers(part, 2)) return Span::between(part[0].get<double>(), part[1].get<double>());
  if (!part.is_number()) refuse_value(key, "a number or a pair");
  const auto x = part.get<double>();
  const std::array other_end{x, -x, 0.0, 1.0, 3.0};
  return Span::between(other_end.at(static_cast<std::size_t>(lone)), x);
}

Json Transform::color(std::string_view key) {
  const Json& given = value(key);
  if (!given.is_null() && !given.is_number() && !is_numbers(given, 1) && !is_numbers(given, 3))
    refuse_value(key, "an intensity, or three");
  Json levels;
  for (std::size_t c = 0; c < 3; ++c) {
    const auto of_channel = [&](const std::vector<double>& values) { return values[c % values.size()]; };
    const double own = given.is_null() ? 0 : (given.is_array() ? given[c % given.size()] : given).get<double>();
    const double level = context_->mean.empty() ? own * (255 / context_->white)
                                                : 255 * (own * of_channel(context_->std) + of_channel(context_->mean));
    levels.push_back(json_number(std::round(std::clamp(level, 0.0, 255.0))));
  }
  return levels[0] == levels[1] && levels[0] == levels[2] ? levels[0] : levels;
}

void Transform::notice(std::string_view words) const {
  context_->notices.push_back(at_.say(fmt::format("{}: {}", name_, words)));
}

void Transform::omit(std::string_view words) const {
  context_->omissions.push_back(at_.say(fmt::format("{}: {}", name_, words)));
}

void Transform::refuse(std::string_view words) const {
  throw NoEquivalent{at_.say(fmt::format("{}: {}", name_, words))};
}

void Transform::refuse_value(std::string_view key, std::string_view expected) const {
  const auto found = node_->find(saved_name(key));
  throw(at_ / saved_name(key))
      .error(fmt::format("{}: expected {}, but found {}", name_, expected,
                         found == node_->end() ? "nothing" : brief(*found)));
}

void Transform::report_unread_keys() const {
  for (const auto& item : node_->items())
    if (!item.value().empty() && !read_.contains(item.key()))
      omit(fmt::format("{} is not known", in_quotes(item.key())));
}

Json with_border(Json step, Transform& transform, int usual_mode) {
  constexpr std::array names{"constant", "nearest", "reflect", "wrap", "mirror"};  // By OpenCV's numbers.
  // Only in an old Affine is `mode` the border.
  const std::string_view key = transform.name() == "Affine" ? transform.whichever({"border_mode", "mode"})
                                                            : transform.whichever({"border_mode", "pad_mode"});
  const int mode = transform.whole(key, usual_mode);
  if (mode < 0 || mode >= static_cast<int>(names.size())) transform.refuse_value(key, "a border mode from 0 to 4");
  step["fill_mode"] = names.at(mode);
  const auto fill = transform.whichever({"fill", "value", "cval", "pad_val", "pad_cval"});
  const auto mask_fill = transform.whichever({"fill_mask", "mask_value", "cval_mask", "mask_pad_val", "pad_cval_mask"});
  if (mode == 0) {
    if (!step.contains("fill_value")) step["fill_value"] = transform.color(fill);
    const Json& given = transform.value(mask_fill);
    const double id = transform.as_span(given.empty() ? Json(0) : given.is_array() ? given[0] : given, mask_fill).low;
    if (id < 0) transform.notice("the mask's fill is negative, which a file cannot hold, so it becomes 255");
    transform.context().mask_fills.push_back(id < 0 ? 255 : static_cast<int>(std::min(id, 65535.0)));
  } else if (mode > 1 && transform.context().has_boxes) {
    transform.notice("objects that the border repeats get no boxes of their own");
  }
  return step;
}

// OpenCV's kernels do not widen, but for INTER_AREA.
Kernel read_kernel(Transform& transform, std::string_view key, int usual) {
  constexpr std::array names{"nearest", "bilinear", "bicubic", "bilinear", "lanczos3", "bilinear", "nearest"};
  constexpr int area = 3, lanczos4 = 4;
  const int kernel = transform.whole(key, usual);
  if (kernel < 0 || kernel >= static_cast<int>(names.size())) transform.refuse_value(key, "a number from 0 to 6");
  const bool averages = transform.has("area_for_downscale") || kernel == area;
  if (averages) transform.notice("area interpolation is approximated by an antialiased kernel");
  if (kernel == lanczos4) transform.notice("Lanczos with 4 lobes is approximated by one with 3");
  return {names.at(kernel), averages};
}

Json with_kernel(Json step, Transform& transform) {
  const Kernel kernel = read_kernel(transform, "interpolation", 1);
  step.update({{"interpolation", kernel.name}, {"antialias", kernel.averages}});
  return step;
}

}  // namespace augmill::albumentations
