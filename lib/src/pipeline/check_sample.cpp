// What is wrong with one sample, for `inspect`.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>
#include <variant>

#include "annotation/mask_legend.hpp"
#include "augmill/error.hpp"
#include "pipeline/scan.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

Box as_fractions(const Box& box, const Frame& frame) {
  Box part{box.x / frame.size.width, box.y / frame.size.height, box.width / frame.size.width,
           box.height / frame.size.height};
  if (frame.orientation.transpose) part = {part.y, part.x, part.height, part.width};
  if (frame.orientation.flip_x) part.x = 1 - part.x - part.width;
  if (frame.orientation.flip_y) part.y = 1 - part.y - part.height;
  return part;
}

// How far an object reaches along both axes and both diagonals. Two shapes that cross have one box, but differ in
// these.
struct Outline {
  const Object* object = nullptr;
  std::array<double, 4> low{}, high{};  // Of x, y, x + y and x - y.

  [[nodiscard]] double tolerance(std::size_t axis) const { return 0.04 * (high.at(axis) - low.at(axis)); }

  [[nodiscard]] bool coincides(const Outline& other) const {
    for (std::size_t axis = 0; axis < low.size(); ++axis)
      if (std::abs(low.at(axis) - other.low.at(axis)) > tolerance(axis) ||
          std::abs(high.at(axis) - other.high.at(axis)) > tolerance(axis))
        return false;
    const auto *pixels = std::get_if<RleMask>(&object->region), *others = std::get_if<RleMask>(&other.object->region);
    return pixels == nullptr || others == nullptr || pixels->runs == others->runs;
  }
};

Outline outline_of(const Object& object) {
  Outline outline{&object};
  outline.low.fill(HUGE_VAL);
  outline.high.fill(-HUGE_VAL);
  const auto add = [&](std::span<const Point> points) {
    for (const auto [x, y] : points)
      for (std::size_t axis = 0; const double reach : {x, y, x + y, x - y}) {
        outline.low.at(axis) = std::min(outline.low.at(axis), reach);
        outline.high.at(axis) = std::max(outline.high.at(axis), reach);
        ++axis;
      }
  };
  std::visit(Overloaded{[&](const OrientedBox& corners) { add(corners); },
                        [&](const MultiPolygon& rings) { std::ranges::for_each(rings, add); },
                        [&](const Polylines& lines) { std::ranges::for_each(lines.parts, add); },
                        [&](const auto&) { add(corners_of(box_of(object.region))); }},
             object.region);
  return outline;
}

// The objects that coincide with another of their class.
std::vector<const Object*> find_doubled_objects(std::span<const Object> objects) {
  constexpr std::size_t most_neighbours = 64;  // This bounds the work for a column of thousands of objects.
  std::vector<Outline> outlines;
  for (const Object& object : objects)
    if (!object.parent && !object.crowd) outlines.push_back(outline_of(object));
  const auto class_of = [](const Outline& one) {
    return std::tie(one.object->category->name, one.object->category->id);
  };
  std::ranges::sort(outlines, {}, [&](const Outline& one) {
    return std::tuple_cat(class_of(one), std::tie(one.low, one.object->record));
  });
  std::vector<const Object*> doubled;
  for (std::size_t at = 0; at < outlines.size(); ++at)
    for (std::size_t next = at + 1; next < std::min(outlines.size(), at + most_neighbours); ++next) {
      const Outline &one = outlines[at], &other = outlines[next];
      if (class_of(one) != class_of(other) || other.low[0] - one.low[0] > one.tolerance(0)) break;
      if (!one.coincides(other)) continue;
      doubled.push_back(one.object);
      break;
    }
  return doubled;
}

bool is_tiny(const Object& object) {
  const Box box = box_of(object.region);
  return !std::holds_alternative<Polylines>(object.region) &&
         (std::max(box.width, box.height) < 4 || std::min(box.width, box.height) < 1);
}

class SampleChecker {
 public:
  SampleChecker(const SampleReader& reader, const LoadedSample& loaded, SampleFacts& facts)
      : dataset_(reader.dataset), info_(dataset_.info), loaded_(loaded), facts_(facts) {}

  void check() {
    for (const CategoryRef& category : loaded_.sample().classes) ++counts_[category->name];
    attempt([&] { check_objects(); });
    const std::vector<std::string> missing = missing_files(loaded_.sample(), dataset_);
    for (const std::string& name : missing)
      report(DiagnosticKind::unpaired_label, fmt::format("the image's {} is missing", name));
    if (missing.empty()) {
      attempt([&] { check_masks(); });
      attempt([&] { check_pairs(); });
    }
    for (const auto& [name, count] : counts_) facts_.counts.push_back({{std::nullopt, name}, count});
  }

 private:
  void report(DiagnosticKind kind, std::string message) {
    facts_.problems.push_back({.kind = kind, .message = std::move(message)});
  }

  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const InputError& error) {
      DiagnosticKind& kind = facts_.problems.emplace_back(error.diagnostic()).kind;
      if (kind != DiagnosticKind::unnamed_class) kind = DiagnosticKind::malformed_label;
    }
  }

  static void decode(const InputImage& image) { std::ignore = image.crop({0, 0, 1, 1}); }

  [[nodiscard]] bool is_unnamed(const Category& category) const {
    if (category.name.empty()) return true;
    return info_.lists_categories &&
           !(category.id ? info_.categories.with_id(*category.id) : info_.categories.named(category.name));
  }

  // One finding for all such objects of the image.
  void report_objects(DiagnosticKind kind, std::span<const Object* const> objects, const Frame& frame,
                      const char* words) {
    if (objects.empty()) return;
    for (const Object* object : objects.first(std::min<std::size_t>(objects.size(), 8)))
      facts_.places.emplace_back(kind, as_fractions(box_of(object->region), frame));
    const Box box = box_of(objects.front()->region);
    report(kind,
           fmt::format("the \"{}\" of {:.4g}x{:.4g} pixels at {:.0f}, {:.0f} {}{}", objects.front()->category->name,
                       std::round(box.width * 10) / 10, std::round(box.height * 10) / 10, box.x, box.y, words,
                       objects.size() > 1 ? fmt::format(", and {} more", objects.size() - 1) : ""));
  }

  void check_objects() {
    const Annotations annotations = loaded_.read_objects();
    std::set<std::string> unnamed;
    std::vector<const Object*> tiny;
    for (const Object& object : annotations.objects) {
      if (object.parent) continue;
      const Category& category = *object.category;
      const std::string name = counted_name(category);
      ++counts_[name];
      facts_.boxes.push_back(as_fractions(box_of(object.region), annotations.frame));
      if (is_unnamed(category)) unnamed.insert(name);
      if (is_tiny(object)) tiny.push_back(&object);
    }
    report_objects(DiagnosticKind::doubled_object, find_doubled_objects(annotations.objects), annotations.frame,
                   "is labelled twice");
    report_objects(DiagnosticKind::tiny_object, tiny, annotations.frame, "is too small to learn from");
    for (const std::string& id : unnamed)
      report(DiagnosticKind::unnamed_class,
             id.empty() ? "an object has no class" : fmt::format("class {} has no name", id));

    const auto dropped = [&](const char* reason, const char* words) {
      if (const auto count = annotations.counts.find(reason); count != annotations.counts.end())
        report(DiagnosticKind::malformed_label, fmt::format("{} of the image's objects {}", count->second, words));
    };
    dropped("dropped_no_area", "had no area");
    dropped("dropped_outside_picture", "lay outside the image");
    if (annotations.counts.contains("repaired_clipped_to_picture"))
      facts_.warnings.emplace_back("an object extends past the edge of its image, and a run will clip it");
    if (annotations.counts.contains("repaired_keypoint_outside_picture"))
      facts_.warnings.emplace_back("a keypoint lies outside its image, and a run will mark it as absent");
    std::ranges::copy(annotations.warnings, std::back_inserter(facts_.warnings));
  }

  void check_masks() {
    const MaskLegend& legend = *info_.legend;
    // The masks come first among the label files.
    for (auto label = loaded_.sample().label_files.begin(); const MaskFile& mask : loaded_.read_masks()) {
      const bool has_classes = label++->is_class_mask();
      try {
        count_classes(mask.decode({.legend = info_.legend, .checks_values = true}), has_classes, legend);
      } catch (const InputError& error) {
        if (error.diagnostic().kind != DiagnosticKind::unnamed_class) throw;
        facts_.problems.push_back(error.diagnostic());
        count_classes(mask.decode({info_.legend}), has_classes, legend);
      }
    }
  }

  void count_classes(const MaskLayer& layer, bool has_classes, const MaskLegend& legend) {
    constexpr std::size_t most_classes = 4096;
    if (!has_classes || info_.kind != LabelKind::masks) return;
    const std::set<MaskValue> values = values_in(*layer.mask);
    if (values.size() > most_classes) {
      facts_.warnings.emplace_back("a mask has thousands of values, so they are not counted as classes");
      return;
    }
    for (const MaskValue value : values)
      if (const MaskClass found = legend.class_of(value); found.role == PixelRole::object) counts_[found.name] = 1;
  }

  void check_pairs() const {
    for (const PairedImage& pair : loaded_.read_pairs()) try {
        decode(pair.image());
      } catch (const InputError& error) {
        throw InputError{error.about(pair.image().name())};
      }
  }

  const Dataset& dataset_;
  const DatasetInfo& info_;
  const LoadedSample& loaded_;
  SampleFacts& facts_;
  std::map<std::string, std::int64_t> counts_;
};

}  // namespace

std::string counted_name(const Category& category) {
  return category.name.empty() && category.id ? std::to_string(*category.id) : category.name;
}

void check_sample(const SampleReader& reader, const LoadedSample& loaded, SampleFacts& facts) {
  SampleChecker{reader, loaded, facts}.check();
}

}  // namespace augmill
