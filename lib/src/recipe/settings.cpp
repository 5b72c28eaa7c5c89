#include "recipe/settings.hpp"

#include <array>

namespace augmill {
namespace {

template <std::size_t Count>
using Names = std::array<std::string_view, Count>;

Section input_section(ReadOptions& input) {
  static constexpr Names<3> modes{"unchanged", "rgb", "gray"};
  return {{
      {"mode", Choice{&input.mode, modes}, "With `unchanged`, gray stays gray and all else becomes RGB."},
      {"exif_orientation", &input.exif_orientation, "Apply the EXIF orientation first."},
  }};
}

Section output_section(WriteOptions& output) {
  static constexpr Names<5> formats{"same", "jpeg", "png", "webp", "npy"};
  static constexpr Names<3> subsamplings{"4:2:0", "4:2:2", "4:4:4"};
  static constexpr Names<2> layouts{"channels_last", "channels_first"}, types{"uint8", "float32"};
  return {{
      {"format", Choice{&output.format, formats}, "With `same`, the input's extension picks the encoder."},
      {"quality", &output.quality, "For JPEG and WebP.", Limits::whole(1, 100)},
      {"subsampling", Choice{&output.subsampling, subsamplings}, "Of a JPEG's colour."},
      {"layout", Choice{&output.layout, layouts}, "For `npy`."},
      {"dtype", Choice{&output.dtype, types}, "For `npy`; `float32` runs from 0 to 1."},
  }};
}

Section labels_section(LabelRules& labels) {
  static constexpr Names<2> rules{"corners", "ellipse"};
  return {{
      {"min_visibility", &labels.min_visibility, "An object that keeps less of its area is dropped.", {0, 1}},
      {"min_size", &labels.min_size, "An object narrower or lower than this many pixels is dropped.", {0, 1e6}},
      {"box_rule", Choice{&labels.box_rule, rules}, "The shape assumed for a box that has no polygon."},
      {"mask_fill", &labels.mask_fill, "What a mask holds where the image has a constant fill.",
       Limits::whole(0, 65535)},
  }};
}

}  // namespace

Declaration declare(RecipeFile& file) {
  Recipe& recipe = file.recipe;
  return {.summary = "What augmill does to each image.",
          .parameters =
              {
                  {"$schema", &file.schema, "Where an editor finds the schema. augmill ignores it."},
                  {"version", &file.version, "Of the recipe format, and of the draws.", Limits::whole(1, 1)},
                  {"seed", &recipe.seed, "Another seed draws other values."},
                  {"copies", &recipe.copies, "Outputs for each input.", Limits::whole(1, 1e6)},
                  {"exact", &recipe.exact, "Run each step alone, on the whole image."},
                  {"keep_original", &recipe.keep_original, "Also write each input, unaugmented, under its own name."},
                  {"input", input_section(recipe.input), "How images are read."},
                  {"output", output_section(recipe.output), "How images are written."},
                  {"labels", labels_section(recipe.labels), "How labels follow the images."},
                  {"pipeline", StepList{&file.pipeline.steps}, "The steps, in order."},
              },
          .required = {{"pipeline"}}};
}

std::vector<Parameter> declare(StepOptions& options) {
  return {{"p", &options.p, "The chance that the step runs.", {0, 1}},
          {"id", &options.id, "A name that keeps the step's draws the same wherever it is moved."}};
}

}  // namespace augmill
