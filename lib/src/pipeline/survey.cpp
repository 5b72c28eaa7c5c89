#include "pipeline/survey.hpp"

#include <algorithm>
#include <set>

#include "annotation/mask_areas.hpp"
#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "ops/pasteable.hpp"
#include "pipeline/output_maker.hpp"
#include "pipeline/sample_labels.hpp"
#include "pipeline/tiles.hpp"
#include "util/hash.hpp"
#include "util/parallel.hpp"

namespace augmill {
namespace {

void for_each_class(const Annotations& annotations, const std::function<void(const CategoryRef&)>& visit) {
  std::ranges::for_each(annotations.classes, visit);
  for (const Object& object : annotations.objects)
    if (!object.parent) visit(object.category);
}

bool has_mask_pixels(const Annotations& annotations) {
  return std::ranges::any_of(annotations.masks, [](const MaskLayer& layer) {
    for (std::int64_t pixel = 0; pixel < layer.mask->size.area(); ++pixel)
      if (value_at(*layer.mask, pixel) != 0) return true;
    return false;
  });
}

class Surveyor {
 public:
  Surveyor(const DatasetPlan& plan, std::int64_t max_pixels)
      : plan_(plan),
        recipe_(plan.recipe()),
        new_name_(recipe_.classes.value_or(ClassRules{})),
        max_pixels_(max_pixels) {}

  SurveyedSample look_at(const Sample& sample, CategorySet& categories) const {
    SurveyedSample surveyed{.hash = hash_of(sample.name)};
    try {
      const InputImage image{sample.name, sample.file, recipe_.input, max_pixels_};
      surveyed.hash = image.hash();
      const bool needs_masks = (recipe_.tile && recipe_.tile->keep_empty < 1) ||
                               (plan_.dataset().info.kind == LabelKind::masks && !plan_.needs().pasted.empty());
      const Annotations annotations =
          needs_masks ? SampleLabels{plan_, sample, image.header()}.annotations() : plan_.read(sample, image.header());
      std::map<std::string, std::int64_t> counts;
      for_each_class(annotations, [&](const CategoryRef& category) {
        if (counts[category->name]++ == 0 || category->id) categories.try_emplace(key_of(*category), category);
      });
      surveyed.counts = {counts.begin(), counts.end()};
      surveyed.classes = classes_of(annotations);
      surveyed.items =
          recipe_.tile ? tile(image, annotations, surveyed.empty_tiles) : std::vector{item_of(annotations)};
    } catch (const InputError& error) {
      surveyed.error = error.what();
      surveyed.classes = classes_of({.classes = sample.classes});
    }
    return surveyed;
  }

 private:
  [[nodiscard]] std::vector<std::string> classes_of(const Annotations& annotations) const {
    std::set<std::string> before, after;
    for_each_class(annotations, [&](const CategoryRef& category) { before.insert(category->name); });
    for (const std::string& name : before)
      if (auto renamed = new_name_(name)) after.insert(std::move(*renamed));
    return {after.begin(), after.end()};
  }

  [[nodiscard]] ImageOrTile item_of(const Annotations& annotations, std::optional<Rect> tile = std::nullopt) const {
    std::set<std::pair<std::string, bool>> pasteable;
    if (!plan_.needs().pasted.empty())
      for (const Object& object : objects_or_areas(annotations))
        if (const auto name = new_name_(object.category->name); name && can_be_pasted(object))
          pasteable.emplace(*name, std::holds_alternative<Box>(object.region));
    return {tile,
            classes_of(annotations),
            static_cast<std::uint32_t>(annotations.objects.size() + annotations.other_records),
            {pasteable.begin(), pasteable.end()}};
  }

  std::vector<ImageOrTile> tile(const InputImage& image, const Annotations& annotations, int& empty_tiles) const {
    const Shape shape = image.header().oriented();
    std::vector<ImageOrTile> items;
    for (const Rect tile : tiles_of(shape.size, *recipe_.tile)) {
      const PlannedOutput cropped{{.tile = tile}, {.plan = {shape, {Crop{tile}}}}};
      const Annotations inside = annotate_output(recipe_, cropped, annotations);
      ImageOrTile item = item_of(inside, tile);
      const bool is_lucky = key_of(recipe_, image.name(), tile).with("keep_empty").uniform() < recipe_.tile->keep_empty;
      if (is_lucky || !item.classes.empty() || has_mask_pixels(inside))
        items.push_back(std::move(item));
      else
        ++empty_tiles;
    }
    return items;
  }

  const DatasetPlan& plan_;
  const Recipe& recipe_;
  ClassRenamer new_name_;
  std::int64_t max_pixels_;
};

}  // namespace

Survey survey(const DatasetPlan& plan, int jobs, std::int64_t max_pixels, const std::stop_token& stop) {
  const Surveyor surveyor{plan, max_pixels};
  Survey result{.samples = std::vector<SurveyedSample>(plan.samples().size())};
  std::vector<CategorySet> seen(jobs);
  for_each_index(result.samples.size(), jobs, [&](std::size_t index, int worker) {
    if (stop.stop_requested()) throw Interrupted{};
    result.samples[index] = surveyor.look_at(plan.samples()[index], seen[worker]);
  });
  for (CategorySet& categories : seen) result.categories.merge(categories);
  return result;
}

}  // namespace augmill
