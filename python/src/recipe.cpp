#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "augmill/augment.hpp"
#include "augmill/import.hpp"
#include "bindings.hpp"

namespace augmill::python {
namespace {

template <std::size_t Columns>
using Rows = nb::ndarray<const double, nb::shape<-1, Columns>, nb::c_contig, nb::device::cpu>;

LabelledObject make_object(int label, const std::optional<std::array<double, 4>>& corners,
                           const std::vector<Rows<2>>& polygons, const std::optional<Rows<3>>& keypoints) {
  LabelledObject object{.label = label};
  if (corners) {
    const auto [left, top, right, bottom] = *corners;
    object.box = cv::Rect2d{left, top, right - left, bottom - top};
  }
  for (const Rows<2>& rows : polygons) {
    auto& polygon = object.polygons.emplace_back();
    for (std::size_t row = 0; row < rows.shape(0); ++row) polygon.emplace_back(rows(row, 0), rows(row, 1));
  }
  for (std::size_t row = 0; keypoints && row < keypoints->shape(0); ++row)
    object.keypoints.emplace_back((*keypoints)(row, 0), (*keypoints)(row, 1), (*keypoints)(row, 2));
  return object;
}

nb::dict apply(const Recipe& recipe, const GivenArray& image, std::vector<LabelledObject> objects,
               std::vector<int> image_classes, const std::optional<GivenArray>& mask, const nb::bytes& key, int copy,
               std::vector<std::string> classes, std::vector<int> flip_index) {
  const Labels labels{std::move(objects), std::move(image_classes), {}, mask ? view_of(*mask) : cv::Mat{}};
  const std::string name{key.c_str(), key.size()};
  const Augmented result = [&] {
    const GilRelease released;
    return augment_labelled(recipe, view_of(image), labels, name, copy, {std::move(classes), std::move(flip_index)});
  }();

  nb::list indexes;
  for (const LabelledObject& object : result.labels.objects) indexes.append(object.index);
  nb::dict fields;
  fields["objects"] = to_arrays(result.labels.objects);
  fields["indexes"] = indexes;
  fields["classes"] = result.labels.classes;
  fields["mask"] = to_numpy(result.labels.mask);
  fields["image"] = to_numpy(result.image);
  fields["warnings"] = to_texts(result.warnings);
  return fields;
}

}  // namespace

void bind_recipe(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<LabelledObject>(module, "Object")
      .def(nb::new_(&make_object), "label"_a, "box"_a.none(), "polygons"_a, "keypoints"_a.none())
      .def_rw("crowd", &LabelledObject::crowd)
      .def_rw("is_oriented", &LabelledObject::is_oriented);

  module.def(
      "import_pipeline",
      [](const std::string& text, const std::string& origin, bool skip_unknown) {
        const Imported imported = import_pipeline(text, origin, {.skip_unknown = skip_unknown});
        return nb::make_tuple(to_text(imported.recipe), to_texts(imported.notices));
      },
      "text"_a, "origin"_a, "skip_unknown"_a);

  nb::class_<Recipe>(module, "Recipe")
      .def_static("parse",
                  [](const std::string& text, const std::vector<std::string>& overrides) {
                    return parse_recipe(text, "the recipe", overrides);
                  })
      .def_static("load", [](const std::filesystem::path& file,
                             const std::vector<std::string>& overrides) { return load_recipe(file, overrides); })
      .def("to_json", [](const Recipe& recipe) { return to_json(recipe); })
      .def_prop_ro("channels_first",
                   [](const Recipe& recipe) { return recipe.output.layout == ArrayLayout::channels_first; })
      .def("apply", &apply, "image"_a, "objects"_a, "image_classes"_a, "mask"_a.none(), "key"_a, "copy"_a, "classes"_a,
           "flip_index"_a);
}

}  // namespace augmill::python
