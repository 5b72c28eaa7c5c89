#include "recipe/settings.hpp"

#include <array>
#include <limits>

namespace augmill {
namespace {

template <std::size_t Count>
using Names = std::array<std::string_view, Count>;

Section window_section(IntensityWindow& window) {
  return {.parameters = {{"percentile",
                          NumberList{.values = &window.percentile, .length = 2, .rising = true},
                          "The two percentiles of each image's samples that become 0 and 255.",
                          {0, 100}},
                         {"range",
                          NumberList{.values = &window.range, .length = 2, .rising = true},
                          "The two sample values that become 0 and 255, in the file's own units.",
                          {-1e12, 1e12}}},
          .required = {{"percentile", "range"}},
          .alternatives = {{{{"percentile"}, {"range"}}}}};
}

Section input_section(ReadOptions& input) {
  static constexpr Names<2> depths{"8", "keep"}, pages{"single", "channels"}, ranges{"type", "image"};
  static constexpr Names<4> alphas{"white", "keep", "auto", "data"};
  static constexpr Names<3> layouts{"channels_last", "channels_first", "auto"};
  static constexpr Names<3> modes{"unchanged", "rgb", "gray"};
  return {{
      {"mode", Choice{&input.mode, modes},
       "The colour mode to read images in. With `unchanged`, an image keeps its channels, but palette and CMYK images "
       "become RGB."},
      {"exif_orientation", &input.exif_orientation, "Apply each image's EXIF orientation when it is read."},
      {"depth", Choice{&input.depth, depths},
       "Whether samples of more than 8 bits are reduced to 8 bits, or keep their depth."},
      {"alpha",
       Choice{&input.alpha, alphas},
       "By default (`auto`), alpha is kept if the output format can hold it. `white` puts the image on a white "
       "background, `keep` always keeps alpha, and `data` treats it as an ordinary band, such as infrared.",
       {},
       input.alpha == Alpha::automatic},
      {"intensities",
       Choice{&input.intensities, ranges},
       "What 0 to 255 in the recipe stands for in an image of more than 8 bits: the range of the sample `type` (the "
       "default), or the range of the `image`'s own samples.",
       {},
       input.intensities == IntensityRange::type},
      {"window",
       window_section(input.window),
       "Stretches the samples to 8 bits when an image is read.",
       {},
       input.window == IntensityWindow{}},
      {"pages",
       Choice{&input.pages, pages},
       "Whether a TIFF of several pages is refused (the default), or its pages are read as channels.",
       {},
       input.pages == Pages::single},
      {"layout",
       Choice{&input.layout, layouts},
       "The order of the axes in a .npy array. By default (`auto`), it is detected from the array's shape.",
       {},
       input.layout == ArrayLayout::automatic},
  }};
}

Section output_section(Recipe& recipe) {
  WriteOptions& output = recipe.output;
  static constexpr Names<8> formats{"same", "jpeg", "png", "webp", "npy", "tiff", "bmp", "auto"};
  static constexpr Names<3> subsamplings{"4:2:0", "4:2:2", "4:4:4"};
  static constexpr Names<2> layouts{"channels_last", "channels_first"}, types{"uint8", "float32"};
  return {{
      {"format", Choice{&output.format, formats},
       "The file format of the outputs. `same` follows the input's extension. `auto` picks the first of JPEG, PNG and "
       "TIFF that can hold the image."},
      {"quality", &output.quality, "The quality of JPEG and WebP outputs.", Limits::whole(1, 100)},
      {"subsampling", Choice{&output.subsampling, subsamplings}, "The chroma subsampling of JPEG outputs."},
      {"layout", Choice{&output.layout, layouts}, "The order of the axes in `npy` outputs, and in arrays in Python."},
      {"dtype", Choice{&output.dtype, types},
       "The sample type of `npy` outputs. `float32` is scaled from 0 to 1. With `uint8`, samples of more than 8 bits "
       "keep their type."},
      {"mean",
       NumberList{&output.mean},
       "The mean to subtract from `float32` samples: one value, or one per channel.",
       {-1e9, 1e9}},
      {"std",
       NumberList{&output.std},
       "The standard deviation that `float32` samples are then divided by: one value, or one per channel.",
       {1e-9, 1e9}},
      {"keep_unchanged", &recipe.keep_unchanged, "Copy the file byte for byte if no step changes its image."},
  }};
}

Section labels_section(Recipe& recipe) {
  LabelRules& labels = recipe.labels;
  static constexpr Names<2> rules{"corners", "ellipse"};
  return {{
      {"min_visibility",
       &labels.min_visibility,
       "Drops an object if less than this fraction of its area remains visible.",
       {0, 1}},
      {"min_size", &labels.min_size, "Drops an object whose width or height is below this many pixels.", {0, 1e6}},
      {"min_area",
       &labels.min_area,
       "Drops an object whose box has an area below this many pixels.",
       {0, 1e12},
       labels.min_area == 0},
      {"box_rule", Choice{&labels.box_rule, rules},
       "The shape that is assumed for an object that has only a box, when the box is transformed."},
      {"mask_fill", &labels.mask_fill,
       "The mask value for areas where the image has a constant fill. The default is the void or background value of "
       "the dataset's masks.",
       Limits::whole(0, 65535)},
      {"mirror_pairs", &labels.mirror_pairs,
       "Pairs of classes that swap when an image is mirrored. By default, classes swap if their names differ only in "
       "the words left and right. `[]` turns that off."},
      {"instance_masks",
       &labels.instance_masks,
       "Treat mask values as object numbers, so that objects which a border repeats or a step mixes in get new "
       "numbers.",
       {},
       !labels.instance_masks},
      {"require_names", &recipe.require_class_names, "Fail an image if one of its class ids has no name."},
  }};
}

Section classes_section(ClassRules& classes) {
  return {.parameters = {{"rename", &classes.rename,
                          "Maps old class names to new names. Classes that get the same name are merged."},
                         {"keep", &classes.keep, "Keeps only these classes. Use the new names of renamed classes."},
                         {"drop", &classes.drop, "Removes these classes. Use the new names of renamed classes."}},
          .alternatives = {{{{"keep"}, {"drop"}}}}};
}

Section split_section(SplitRules& split) {
  return {.parameters =
              {
                  {"train",
                   &split.train,
                   "The fraction of the images that go to train. The default is whatever val and test leave.",
                   {0, 1}},
                  {"val", &split.val, "The fraction of the images that go to val.", {0, 1}},
                  {"test", &split.test, "The fraction of the images that go to test.", {0, 1}},
                  {"stratify", &split.stratify,
                   "Give each split its fraction of every class. If false, adding images later moves no existing image "
                   "to another split."},
                  {"group", &split.group,
                   "A regular expression. Images stay in one split if it captures the same text from their paths."},
                  {"near_duplicates",
                   &split.near_duplicates,
                   "Keep images that look the same in one split. The default is true.",
                   {},
                   split.near_duplicates},
                  {"resplit", &split.resplit, "Accept an input that already has splits, and replace them."},
              },
          .required = {{"train", "val", "test"}}};
}

Section tile_section(TileRules& tile) {
  return {.parameters =
              {
                  {"width", &tile.width, "The width of a tile, in pixels.", side_limits, tile.width == 0},
                  {"height", &tile.height, "The height of a tile, in pixels.", side_limits, tile.height == 0},
                  {"overlap", &tile.overlap, "The overlap of neighbouring tiles, in pixels.", margin_limits},
                  {"keep_empty",
                   &tile.keep_empty,
                   "The probability of keeping a tile that has no objects or labelled mask pixels.",
                   {0, 1}},
              },
          .required = {{"width"}, {"height"}}};
}

Section balance_section(BalanceRules& balance) {
  const bool repeats = balance.repeat_threshold > 0;
  return {.parameters =
              {
                  {"per_class", CountOrWord{&balance.per_class, "max"},
                   "The number of outputs for each class, in a dataset where each image has one class.",
                   Limits::whole(1, 1e9)},
                  {"undersample",
                   &balance.undersample,
                   "Leave out some images of a class that has more than `per_class` images.",
                   {},
                   repeats},
                  {"repeat_threshold",
                   &balance.repeat_threshold,
                   "Images get more copies if one of their classes occurs in less than this fraction of the images.",
                   {1e-9, 1},
                   !repeats},
              },
          .required = {{"per_class", "repeat_threshold"}},
          .alternatives = {{{{"per_class", "undersample"}, {"repeat_threshold"}}}}};
}

Section loader_section(Pipeline& pipeline) {
  return {{{"validation", StepList{&pipeline.validation},
            "Steps that follow `preprocess` in a split that is not augmented, so that its images have one shape. None "
            "may be random."}}};
}

}  // namespace

Declaration declare(RecipeFile& file) {
  static constexpr Names<2> reaches{"train", "all"};
  Recipe& recipe = file.recipe;
  const bool preprocesses = recipe.pipeline && !recipe.pipeline->preprocess.empty();
  const bool validates = recipe.pipeline && !recipe.pipeline->validation.empty();
  return {.summary = "A recipe describes what augmill does to a dataset.",
          .parameters = {
              {"$schema", &file.schema, "The path of the JSON Schema, for editors. augmill ignores it."},
              {"version", &file.version,
               "The version of the recipe format. It may be 1, 2 or absent, and all mean the same.",
               Limits::whole(1, 2), true},
              {"seed", &recipe.seed, "The random seed. A different seed gives different outputs."},
              {"copies", &recipe.copies, "The number of outputs for each input.", Limits::whole(1, 1e6)},
              {"exact", &recipe.exact, "Run the steps one by one on the whole image, without merging them."},
              {"keep_original", &recipe.keep_original, "Also write each input, unaugmented, under its own name."},
              {"augment", Choice{&recipe.augment, reaches}, "The splits that are augmented."},
              {"input", input_section(recipe.input), "How images are read."},
              {"output", output_section(recipe), "How images are written."},
              {"labels", labels_section(recipe), "How labels are transformed with their images."},
              {"exclude", &recipe.exclude,
               "Leaves out the images for which `inspect` reports one of these kinds, such as `near_duplicate` or "
               "`blank`."},
              {"classes", classes_section(file.classes), "Renames, merges and removes classes.", {}, !recipe.classes},
              {"split", split_section(file.split), "Assigns the images to train, val and test.", {}, !recipe.split},
              {"tile", tile_section(file.tile), "Cuts each image into tiles, in every split.", {}, !recipe.tile},
              {"preprocess",
               StepList{&file.pipeline.preprocess},
               "Steps that are applied to every split. They cannot be random.",
               {},
               !preprocesses},
              {"balance", balance_section(file.balance), "Gives rare classes more copies.", {}, !recipe.balance},
              {"pipeline", StepList{&file.pipeline.steps}, "The augmentation steps, in order."},
              {"loader", loader_section(file.pipeline), "What only a Loader does. A run ignores it.", {}, !validates},
          }};
}

std::vector<Parameter> declare(StepOptions& options) {
  return {{"p", &options.p, "The probability that the step runs.", {0, 1}},
          {"id", &options.id,
           "A name that keeps the step's random values the same if the step is moved within the recipe."},
          {"if_class", &options.if_class,
           "Run the step only if the image, or one of its objects, has one of these classes."},
          {"unless_class", &options.unless_class,
           "Skip the step if the image, or one of its objects, has one of these classes."},
          {"epochs", &options.epochs,
           "Run only from the first of these epochs to the last, counted from 0. In a run, the copies are the epochs.",
           Limits::whole(0, std::numeric_limits<int>::max())}};
}

}  // namespace augmill
