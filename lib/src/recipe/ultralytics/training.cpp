#include "recipe/ultralytics/training.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/geometry.hpp"
#include "recipe/ultralytics/keys.hpp"

namespace augmill::ultralytics {
namespace {

using namespace importing;  // NOLINT(*-using-namespace): the vocabulary of every converter.

constexpr int gray_fill = 114;

Span either_way(double most) { return {-most, most}; }
Span about_one(double most) { return {std::max(0.0, 1 - most), 1 + most}; }

void add_step(Json& steps, const Json& step, double p = 1) {
  if (p > 0) append_step(steps, with_chance(step, p));
}

// A term of the projective row, about the centre of the canvas. Three levels have the variance of a uniform draw.
Json tilt(double most, int canvas, Point axis) {
  const double centre = (canvas - 1) / 2.0;
  Json steps = Json::array({sequence({})});
  for (const double term : {-most / std::sqrt(2), most / std::sqrt(2)}) {
    const Homography map = Homography::translation(centre, centre) *
                           Homography{{1, 0, 0, 0, 1, 0, term * axis.x, term * axis.y, 1}} *
                           Homography::translation(-centre, -centre);
    Json& step = steps.emplace_back(Json{{"op", "affine"}, {"fill_value", gray_fill}});
    for (std::size_t entry = 0; entry < 8; ++entry) step["matrix"].push_back(tidy(map.m.at(entry) / map.m[8]));
  }
  return one_of(steps);
}

class TrainingConverter {
 public:
  TrainingConverter(const Json& document, Location at) : document_(&document), at_(std::move(at)) {}

  Draft convert() && {
    for (const auto& item : document_->items())
      if (!is_augmentation_key(item.key()) && !is_trainer_key(item.key())) omit(item.key(), "is not known");
    if (!value("augmentations").empty())
      omit("augmentations", "has no equivalent here; import that Albumentations pipeline separately");
    draft_.settings = {{"seed", value("seed").is_null() ? Json(0) : value("seed")}, {"input", {{"mode", "rgb"}}}};
    if (task() == "classify")
      add_classification();
    else
      add_detection();
    return std::move(draft_);
  }

 private:
  [[nodiscard]] Json value(const std::string& key) const { return document_->value(key, Json()); }

  [[noreturn]] void refuse_value(const std::string& key, std::string_view expected) const {
    throw(at_ / key).error(fmt::format("expected {}, but found {}", expected, brief(value(key))));
  }

  [[nodiscard]] double number(const std::string& key, double usual = 0, double most = 1) const {
    const Json given = value(key);
    if (given.is_null()) return usual;
    if (!given.is_number() || given < 0 || given > most) refuse_value(key, fmt::format("a number from 0 to {}", most));
    return given.get<double>();
  }

  void notice(const std::string& key, std::string_view words) { draft_.notices.push_back((at_ / key).say(words)); }
  void omit(const std::string& key, std::string_view words) {
    draft_.omissions.push_back((at_ / key).say(fmt::format("{} {}", in_quotes(key), words)));
  }

  // Empty for a hyp.yaml, which does not say.
  [[nodiscard]] std::string task() const {
    if (value("task").is_null()) return {};
    for (const char* name : {"detect", "segment", "semantic", "depth", "pose", "obb", "classify"})
      if (value("task") == name) return name;
    refuse_value("task", "detect, segment, semantic, depth, pose, obb or classify");
  }

  // Ultralytics mixes no images that have depth maps, whatever its settings say.
  [[nodiscard]] double mixing(const std::string& key, double usual = 0) const {
    return task() == "depth" ? 0 : number(key, usual);
  }

  // Training takes the larger of two sides.
  [[nodiscard]] int side() const {
    const Json given = value("imgsz");
    const Json larger = given.is_null()        ? Json(task() == "classify" ? 224 : 640)
                        : is_numbers(given, 2) ? std::max(given[0], given[1])
                                               : given;
    if (!larger.is_number_integer() || larger < 1 || larger > 16384) refuse_value("imgsz", "a size from 1 to 16384");
    return larger.get<int>();
  }

  // A pair is the range itself.
  [[nodiscard]] Span scale() const {
    const Json given = value("scale");
    return (is_numbers(given, 2) ? Span::between(given[0], given[1]) : about_one(number("scale", 0.5)))
        .clamped(0.001, 1000);
  }

  // The epochs before close_mosaic ends all mixing, or 0 if the settings name none.
  [[nodiscard]] int open_epochs() const {
    const double closed = number("close_mosaic", 0, 1e9);
    if (closed == 0 || number("time", 0, 1e9) > 0) return 0;
    return static_cast<int>(std::max(0.0, number("epochs", 0, 1e9) - closed));
  }

  void add_mixing(Json& steps, Json step, double p) const {
    if (open_epochs() > 0) step["epochs"] = {0, open_epochs() - 1};
    add_step(steps, step, p);
  }

  void add_flips() {
    add_step(draft_.steps, {{"op", "flip"}, {"direction", "vertical"}}, number("flipud"));
    add_step(draft_.steps, plain_step("flip"), number("fliplr", 0.5));
  }

  // From an image with one side at `imgsz` to a square of that side, by way of a canvas twice as large.
  Json geometry() {
    const int canvas = 2 * side();
    const double mosaic = mixing("mosaic", 1), tilted = number("perspective", 0, 0.001);
    const Span shear = either_way(number("shear", 0, 89)), move = either_way(number("translate", 0.1) / 2);
    Json steps = Json::array();
    add_mixing(steps, {{"op", "mosaic"}, {"width", canvas}, {"height", canvas}, {"fit", "none"}}, mosaic);
    if (mosaic < 1 || open_epochs() > 0)
      add_step(steps, {{"op", "pad"}, {"width", canvas}, {"height", canvas}, {"fill_value", gray_fill}});
    if (tilted > 0) {
      if (tilted * side() >= 1) refuse_value("perspective", "a number that keeps the horizon off the mosaic");
      notice("perspective", "each axis tilts by one of three amounts, with the same variance");
      for (const Point axis : {Point{1, 0}, Point{0, 1}}) add_step(steps, tilt(tilted, canvas, axis));
    }
    add_step(steps, {{"op", "affine"},
                     {"scale", scale()},
                     {"shear_x", shear},
                     {"shear_y", shear},
                     {"rotate", either_way(number("degrees", 0, 360))},
                     {"translate_x", move},
                     {"translate_y", move},
                     {"fill_value", gray_fill}});
    add_step(steps, {{"op", "crop"}, {"width", side()}, {"height", side()}});
    return steps;
  }

  void add_copy_paste(const Json& partner_steps) {
    constexpr double usual_objects = 7;  // In an image of COCO.
    const double fraction = mixing("copy_paste");
    if (fraction == 0) return;
    if (task() == "detect" || task() == "pose") {
      notice("copy_paste", "dropped, because Ultralytics does not paste objects that have only a box");
      return;
    }
    notice("copy_paste",
           "approximated by pasting objects from other images, as many as Ultralytics would from an image with seven "
           "objects; what they cover loses its label");
    const Span count{0, std::max(1.0, std::round(2 * usual_objects * fraction))};
    add_mixing(draft_.steps, {{"op", "copy_paste"}, {"count", count}, {"steps", partner_steps}},
               value("copy_paste_mode") == "mixup" ? fraction : 1);
  }

  void add_detection() {
    if (value("rect") == true)
      omit("rect", "has no equivalent in augmill, because it shapes each batch and turns mixing off");
    if (task() == "obb")
      notice("task", "run the recipe with --labels yolo-obb, or else rows of four points may be read as polygons");
    const bool polygons = task() == "segment" || task() == "obb";
    draft_.settings["labels"] = {{"min_visibility", polygons ? 0.01 : 0.1}, {"min_size", 2}, {"mask_fill", 255}};
    const char* const scaled_side = task() == "semantic" ? "shorter" : "longer";
    draft_.settings["preprocess"] = Json::array({{{"op", "resize"}, {scaled_side, side()}, {"antialias", false}}});
    const Json steps = draft_.steps = geometry();
    add_copy_paste(steps);
    add_mixing(draft_.steps, {{"op", "mixup"}, {"steps", steps}}, mixing("mixup"));
    add_mixing(draft_.steps, {{"op", "cutmix"}, {"steps", steps}}, mixing("cutmix"));
    if (mixing("cutmix") > 0) notice("cutmix", "the rectangle may cover objects, which then lose that area");
    if (number("close_mosaic", 0, 1e9) > 0 && mixing("mosaic", 1) > 0 && open_epochs() == 0)
      notice("close_mosaic",
             "this setting needs a larger value of epochs, and no time, so the recipe mixes in every epoch");

    const double hue = number("hsv_h", 0.015), saturation = number("hsv_s", 0.7), light = number("hsv_v", 0.4);
    if (hue + saturation + light > 0)
      add_step(draft_.steps, {{"op", "hsv"},
                              {"hue", either_way(360 * hue)},
                              {"saturation", about_one(saturation)},
                              {"value", about_one(light)}});
    add_flips();
    add_step(draft_.steps, {{"op", "channel_shuffle"}, {"order", {2, 1, 0}}}, number("bgr"));
  }

  void add_classification() {
    if (number("crop_fraction", 1) != 1) omit("crop_fraction", "has no equivalent in augmill");
    add_step(draft_.steps,
             {{"op", "random_resized_crop"}, {"width", side()}, {"height", side()}, {"area", scale().clamped(0, 1)}});
    add_flips();
    const Json policy = document_->value("auto_augment", Json("randaugment"));
    if (policy == "randaugment") {
      add_step(draft_.steps, {{"op", "rand_augment"}, {"interpolation", "bilinear"}});
    } else if (policy.is_string() && !policy.get<std::string>().empty() && policy != "None") {
      omit("auto_augment", "has an equivalent in augmill only if it is randaugment");
    } else {
      const Span light = about_one(number("hsv_v", 0.4));
      add_step(draft_.steps, {{"op", "color_jitter"},
                              {"brightness", light},
                              {"contrast", light},
                              {"saturation", about_one(number("hsv_s", 0.7))},
                              {"hue", either_way(360 * number("hsv_h", 0.015))}});
    }
    const double erasing = number("erasing", 0.4);
    if (erasing > 0)
      notice("erasing",
             "the aspect ratio is drawn uniformly from one of the two halves of its range, and a hole that does not "
             "fit is cut to the image");
    const auto hole = [](Span aspect) {
      return Json{{"op", "cutout"}, {"area", Span{0.02, 0.33}}, {"aspect", aspect}};
    };
    add_step(draft_.steps, one_of(Json::array({hole({0.3, 1}), hole({1, 3.3})})), erasing);
  }

  const Json* document_;
  Location at_;
  Draft draft_;
};

}  // namespace

bool is_training_file(const Json& document) {
  if (!document.is_object()) return false;
  for (const auto& item : document.items())
    if (is_augmentation_key(item.key())) return true;
  return false;
}

Draft convert_training_file(const Json& document, const Location& at) {
  return TrainingConverter{document, at}.convert();
}

}  // namespace augmill::ultralytics
