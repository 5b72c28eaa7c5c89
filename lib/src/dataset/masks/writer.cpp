#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/indexes.hpp"
#include "dataset/masks/legend_file.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

// Which object shows at each pixel, from 1. Unless the format says which lies on top, a smaller one does.
std::vector<std::uint32_t> paint_objects(const Annotations& annotations, bool is_layered) {
  const Size size = annotations.frame.size;
  std::vector<std::uint32_t> order(annotations.objects.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::int64_t> areas(order.size());
  for (const std::uint32_t index : order)
    if (!is_layered)
      for_each_span(annotations.objects[index].region, size, [&](Rect span) { areas[index] += span.size().area(); });
  std::ranges::stable_sort(order, std::greater{}, [&](std::uint32_t index) { return areas[index]; });

  std::vector<std::uint32_t> shown(size.area());
  for (const std::uint32_t index : order)
    for_each_span(annotations.objects[index].region, size, [&](Rect span) {
      for (int y = span.y; y < span.bottom(); ++y)
        std::fill_n(shown.begin() + std::ptrdiff_t{y} * size.width + span.x, span.width, index + 1);
    });
  return shown;
}

class MasksWriter final : public Writer {
 public:
  explicit MasksWriter(const WriteRequest& request) : info_(request.info) {
    if (info_.has_masks) return;
    // LabelMe has shapes for the background and for pixels to ignore.
    legend_.classes[0].name = "background";
    int last = 0;
    for (const CategoryRef& category : info_.categories.all())
      if (category->name != "_background_" && category->name != "__ignore__") {
        values_[category->id.value()] = ++last;
        legend_.classes[last] = {.name = category->name, .id = last};
      }
    if (const CategoryRef ignored = info_.categories.named("__ignore__")) {
      const int value = values_[ignored->id.value()] = std::max<int>(last + 1, void_value);
      if (last + 1 > int{void_value}) legend_.classes[++last] = {ignored->name, PixelRole::ignored, value};
    }
    if (last > 0xffff) throw UsageError{"--to masks: a mask can hold at most 65,535 classes"};
  }

  // Masks that the input has are carried, with their own values; only without any are the objects painted.
  void place(Sample& sample, std::string_view name) const override {
    const std::string folder = split_folder("masks/", sample);
    place_sample(sample, name, split_folder("images/", sample), folder, info_.has_masks ? "" : ".png");
    if (!sample.label_files.empty() && sample.label_files.front().layer.starts_with("SegmentationClass"))
      sample.label_files.front().output_folder = folder + folder_prefix(name);
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override {
    if (info_.has_masks) return Capacity{};
    return Capacity{.polygons = true, .oriented_boxes = true, .rle = true, .crowds = true};
  }

  [[nodiscard]] std::string format(const OutputImage& /*image*/, Annotations& annotations) const override {
    Mask mask{.size = annotations.frame.size, .depth = legend_.classes.size() > 256 ? 16 : 8};
    std::vector<std::int64_t> values{0};
    for (const Object& object : annotations.objects) {
      const auto found = values_.find(object.category->id.value());
      values.push_back(found == values_.end() ? 0 : found->second);
    }
    std::vector<bool> is_shown(values.size());
    mask.samples.reserve(mask.size.area() * mask.pixel_bytes());
    for (const std::uint32_t object : paint_objects(annotations, info_.is_layered)) {
      is_shown[object] = true;
      if (mask.depth == 16) mask.samples.push_back(values[object] >> 8);
      mask.samples.push_back(values[object] & 0xff);
    }
    std::size_t object = 0;
    for (Object& one : std::exchange(annotations.objects, {})) {
      if (is_shown[++object])
        annotations.objects.push_back(std::move(one));
      else
        annotations.drop("covered");
    }
    const Bytes png = encode_mask(mask);
    return {png.begin(), png.end()};
  }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> /*samples*/) const override {
    return info_.has_masks ? std::vector<std::string>{} : std::vector<std::string>{"classes.txt"};
  }

  void write_indexes(std::span<const Sample> /*samples*/, const CompletedOutputs& /*outputs*/,
                     const WriteFile& write) const override {
    if (!info_.has_masks) write_text(write, "classes.txt", format_legend(legend_).text);
  }

 private:
  const DatasetInfo& info_;
  // For painted objects. Masks that are carried keep the dataset's own legend.
  MaskLegend legend_;
  std::map<std::int64_t, int> values_;  // By the id of the category.
};

std::unique_ptr<Writer> make_masks_writer(const WriteRequest& request) {
  if (!request.info.has_masks && request.info.kind != LabelKind::objects)
    throw UsageError{
        fmt::format("--to masks needs objects or class masks, but the {} labels have {}", request.info.format,
                    request.info.kind == LabelKind::masks ? "only instance masks" : "only classes of whole images")};
  return std::make_unique<MasksWriter>(request);
}

}  // namespace

// Masks go with labels of any format, so dataset/layout/companions.hpp finds them.
const DatasetFormat masks_format{.name = "masks",
                                 .title = "masks",
                                 .open = [](Reading& /*reading*/, std::span<const File> /*indexes*/) {},
                                 .make_writer = make_masks_writer,
                                 .first_id = 1,
                                 .has_mask_legend = true};

}  // namespace augmill
