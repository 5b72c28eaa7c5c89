#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "recipe/import/draft.hpp"

namespace augmill::albumentations {

using namespace importing;  // NOLINT(*-using-namespace): the vocabulary of every converter.

using Version = std::array<int, 3>;

// What the transforms of one pipeline share.
struct Context : Draft {
  Version version{2, 0, 8};
  bool has_boxes = false;
  double side = 512;  // A guess at the image's shorter side, which the last fixed size improves.
  std::vector<int> mask_fills;
  double white = 255;             // Its value in the array, which ToFloat changes.
  std::vector<double> mean, std;  // Of Normalize, on 0 to 1. Empty before it.
};

// A transform that is well formed, but that augmill lacks.
class NoEquivalent : public UsageError {
 public:
  using UsageError::UsageError;
};

// What a lone number x means where a pair is expected.
enum class Lone : std::uint8_t { fixed, either_sign, from_zero, from_one, from_three };

// One node of a saved pipeline. It knows which keys were read, so that none is ignored in silence.
// A key is also found by its name in AlbumentationsX, and one that is null counts as missing. Each reader throws
// UsageError for a value of the wrong kind.
class Transform {
 public:
  Transform(const Json& node, Location at, Context& context);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Location& at() const { return at_; }
  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] bool saved_before(Version version) const { return context_->version < version; }
  // AlbumentationsX went on from the last release of Albumentations.
  [[nodiscard]] bool saved_by_x() const { return !saved_before({2, 0, 9}); }

  bool has(std::string_view key) { return !value(key).is_null(); }
  // The first of a key's names that is there, or else the first.
  std::string_view whichever(std::initializer_list<std::string_view> names);
  void ignore(std::initializer_list<std::string_view> keys) { whichever(keys); }

  const Json& value(std::string_view key);
  // Without a default, the key must be there.
  double number(std::string_view key, std::optional<double> usual = {});
  int whole(std::string_view key, std::optional<int> usual = {});
  bool flag(std::string_view key, bool usual);
  std::string text(std::string_view key, std::string_view usual);
  Span span(std::string_view key, std::optional<Span> usual = {}, Lone lone = Lone::fixed);
  // In the order given.
  std::array<double, 2> pair(std::string_view key, std::optional<std::array<double, 2>> usual = {});
  // Of a value inside `key`.
  [[nodiscard]] Span as_span(const Json& part, std::string_view key, Lone lone = Lone::fixed) const;
  // An intensity, or red, green and blue; 0 if it is missing. After Normalize, the colour that becomes this value.
  Json color(std::string_view key);

  // The object at `key`, to be read in the same way.
  Transform section(std::string_view key);

  void notice(std::string_view words) const;               // Something is approximated.
  void omit(std::string_view words) const;                 // An argument that matters is left out.
  [[noreturn]] void refuse(std::string_view words) const;  // The whole transform is; throws NoEquivalent.
  [[noreturn]] void refuse_value(std::string_view key, std::string_view expected) const;
  void report_unread_keys() const;

 private:
  Transform(const Json& node, Location at, Context& context, std::string name);
  [[nodiscard]] std::string saved_name(std::string_view key) const;

  const Json* node_;
  Location at_;
  Context* context_;
  std::string name_;
  std::set<std::string, std::less<>> read_;
};

// Makes a step that always runs.
struct Conversion {
  std::string_view name;
  Json (*convert)(Transform&);
};

std::span<const Conversion> size_conversions();  // These always run, unless told otherwise.
std::span<const Conversion> warp_conversions();
std::span<const Conversion> color_conversions();
std::span<const Conversion> filter_conversions();
std::span<const Conversion> weather_conversions();

// Normalize, ToTensorV2 and the like are no steps. The last function is called after all transforms.
bool is_array_transform(std::string_view name);
void read_array_transform(Transform& t);
void settle_array_type(Context& context);

// The seed of a Compose, and its rules for labels.
void read_compose_settings(Transform& t);

// What AlbumentationsX calls a key of 2.0.8.
std::string spelling_in_x(std::string_view transform, std::string_view key);

struct Kernel {
  std::string_view name;
  bool averages;
};
Kernel read_kernel(Transform& transform, std::string_view key, int usual);

// Each adds the keys for how `step` continues the image past its edge, or samples it. A `fill_value` that it has
// stays.
Json with_border(Json step, Transform& transform, int usual_mode = 0);
Json with_kernel(Json step, Transform& transform);

}  // namespace augmill::albumentations
