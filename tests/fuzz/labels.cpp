#include <algorithm>
#include <string>

#include "annotation/mask.hpp"
#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "dataset/coco/records.hpp"
#include "dataset/dota/rows.hpp"
#include "dataset/labelme/shapes.hpp"
#include "dataset/voc/xml.hpp"
#include "dataset/yolo/rows.hpp"
#include "fuzz.hpp"
#include "recipe/sample_plan.hpp"

using namespace augmill;

namespace {

constexpr Size image_size{64, 48};

// Turns, mirrors and cuts the objects.
const SampledPlan& moves() {
  static const SampledPlan sampled =
      sample_plan(parse_recipe(R"({"pipeline": [{"op": "affine", "rotate": 20}, {"op": "flip"},
                                                                    {"op": "crop", "width": 40, "height": 30}]})"),
                  "a.jpg", 0, {image_size});
  return sampled;
}

// A data.yaml, then a line "---", then a label file.
void follow_yolo(std::string_view text) {
  const std::size_t rule = std::min(text.find("\n---\n"), text.size());
  const std::string yaml(text.substr(0, rule));
  const YoloConfig config = parse_yolo_config(yaml, "data.yaml");
  rewrite_yolo_config(yaml, config.splits, config, true);

  Annotations moved = transform(
      parse_yolo_rows(text.substr(std::min(rule + 5, text.size())), "a.txt", {image_size}, config, {}), moves(), {});
  format_yolo_rows(moved, config.keypoint_fields);
}

void follow_coco(const std::string& text) {
  Categories categories;
  const auto catalogue = parse_coco(text, "annotations.json", categories);
  const Sample sample;
  const OutputImage output{sample, "a.jpg", {image_size}};
  for (const CocoImage& image : catalogue->images) {
    declared_size(image);
    format_coco_image(image.json, output, "a.jpg");
    format_coco_annotations(output, transform(read_coco_annotations(catalogue, image, {image_size}), moves(), {}));
  }
}

void follow_voc(ByteView xml) {
  Annotations moved = transform(parse_voc(xml, "a.xml", {.stored = image_size}, {}), moves(), {});
  require(!format_voc({{}, "a.jpg", {image_size}}, moved).empty(), "a VOC file gives a VOC file");
}

void follow_labelme(std::string text) {
  const Annotations moved =
      transform(parse_labelme(std::move(text), "a.json", {.stored = image_size}, false), moves(), {});
  const std::string written = format_labelme("a.jpg", moved);
  try {
    JsonView::parse(written);
  } catch (const InputError&) {
    require(false, "a LabelMe file gives JSON");
  }
}

void follow_dota(std::string_view text) {
  const Annotations moved = transform(parse_dota(text, "a.txt", {image_size}), moves(), {});
  require(std::ranges::count(format_dota(moved), '\n') >= std::ssize(moved.objects), "each object gives a row");
}

void copy_mask(ByteView png) {
  read_header(png, {}, 256L * 256);
  const Mask mask = decode_mask(png);
  require(decode_mask(encode_mask(mask)).samples == mask.samples, "a mask reads back as itself");
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const std::string_view text = as_text({data, size});
  if (text.starts_with('{') && text.find("\"shapes\"") != std::string_view::npos) {
    follow_labelme(std::string(text));
  } else if (looks_like_dota(text)) {
    follow_dota(text);
  } else if (text.starts_with('{')) {
    follow_coco(std::string(text));
  } else if (text.starts_with('<')) {
    follow_voc({data, size});
  } else if (text.starts_with("\x89PNG")) {
    copy_mask({data, size});
  } else {
    follow_yolo(text);
  }
  return 0;
} catch (const InputError&) {
  return 0;
}
