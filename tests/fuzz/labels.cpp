#include <string>

#include "annotation/mask.hpp"
#include "augmill/error.hpp"
#include "fuzz.hpp"
#include "labels/coco/records.hpp"
#include "labels/voc/annotation.hpp"
#include "labels/yolo/rows.hpp"
#include "recipe/sample_plan.hpp"

using namespace augmill;
using namespace augmill::labels;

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
  rewrite_yolo_config(yaml, config.splits);

  Scene scene(Frame{image_size});
  const auto rows = parse_yolo_rows(text.substr(std::min(rule + 5, text.size())), "a.txt", config, scene);
  Followed followed = scene.follow(moves(), {});
  format_yolo_rows(rows, config, followed);
}

void follow_coco(const std::string& text) {
  const CocoCatalogue catalogue = parse_coco(text, "annotations.json");
  for (const CocoImage& image : catalogue.images) {
    declared_size(image);
    format_coco_image(image, 1, "a.jpg", image_size);
    for (const Object& object : read_coco_scene(catalogue, image, Frame{image_size}).follow(moves(), {}).objects) {
      format_coco_annotation(image.annotations.at(object.record), &object, 1, 1);
    }
  }
}

void follow_voc(ByteView xml) {
  const LabelOutput output = parse_voc(xml, {}, {.stored = image_size}, {}, {})->follow({"a.jpg", 0, moves()});
  require(!output.files.empty(), "a VOC file gives a VOC file");
}

void copy_mask(ByteView png) {
  read_header(png, {}, 256L * 256);
  const Mask mask = decode_mask(png);
  require(decode_mask(encode_mask(mask)).samples == mask.samples, "a mask reads back as itself");
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const std::string_view text = as_text(data, size);
  if (text.starts_with('{')) {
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
