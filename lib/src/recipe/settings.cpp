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
                          "The percentiles of each image that become 0 and 255.",
                          {0, 100}},
                         {"range",
                          NumberList{.values = &window.range, .length = 2, .rising = true},
                          "The samples that become 0 and 255, in the file's own units.",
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
       "With `unchanged`, an image keeps its channels; a palette or CMYK becomes RGB."},
      {"exif_orientation", &input.exif_orientation, "Apply the EXIF orientation first."},
      {"depth", Choice{&input.depth, depths}, "Reduce samples of more than 8 bits to 8, or keep their depth."},
      {"alpha",
       Choice{&input.alpha, alphas},
       "By default (`auto`), alpha is kept where the output holds it. `white` lays the image on white, `keep` always "
       "keeps alpha, and `data` keeps it as a band, such as infrared.",
       {},
       input.alpha == Alpha::automatic},
      {"intensities",
       Choice{&input.intensities, ranges},
       "In an image of more than 8 bits, the recipe's 0 to 255 spans the range of the `type`, as by default, or of the "
       "`image`'s own samples.",
       {},
       input.intensities == IntensityRange::type},
      {"window",
       window_section(input.window),
       "Stretches the samples to 8 bits on reading.",
       {},
       input.window == IntensityWindow{}},
      {"pages",
       Choice{&input.pages, pages},
       "Refuse a TIFF of several pages, as by default, or read them as channels.",
       {},
       input.pages == Pages::single},
      {"layout",
       Choice{&input.layout, layouts},
       "The axes of an array. By default (`auto`), they are detected from its shape.",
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
       "With `same`, the input's extension picks the encoder. `auto` is the first of JPEG, PNG and TIFF that holds the "
       "image."},
      {"quality", &output.quality, "For JPEG and WebP.", Limits::whole(1, 100)},
      {"subsampling", Choice{&output.subsampling, subsamplings}, "Of a JPEG's colour."},
      {"layout", Choice{&output.layout, layouts}, "For `npy`, and for arrays in Python."},
      {"dtype", Choice{&output.dtype, types},
       "For `npy`; `float32` runs from 0 to 1. With `uint8`, deeper samples keep their type."},
      {"mean",
       NumberList{&output.mean},
       "Subtracted from `float32` samples: one value, or one for each channel.",
       {-1e9, 1e9}},
      {"std", NumberList{&output.std}, "What they are then divided by.", {1e-9, 1e9}},
      {"keep_unchanged", &recipe.keep_unchanged, "An image that no step changes keeps its bytes."},
  }};
}

Section labels_section(Recipe& recipe) {
  LabelRules& labels = recipe.labels;
  static constexpr Names<2> rules{"corners", "ellipse"};
  return {{
      {"min_visibility", &labels.min_visibility, "An object that keeps less of its area is dropped.", {0, 1}},
      {"min_size", &labels.min_size, "An object narrower or lower than this many pixels is dropped.", {0, 1e6}},
      {"min_area",
       &labels.min_area,
       "So is one whose box has fewer pixels than this.",
       {0, 1e12},
       labels.min_area == 0},
      {"box_rule", Choice{&labels.box_rule, rules}, "The shape assumed for a box that has no polygon."},
      {"mask_fill", &labels.mask_fill,
       "What a mask holds where the image has a constant fill. By default, the void or the background of the dataset's "
       "masks.",
       Limits::whole(0, 65535)},
      {"mirror_pairs", &labels.mirror_pairs,
       "Classes that swap under a mirror. By default, those whose names differ only in the words left and right; `[]` "
       "turns that off."},
      {"instance_masks",
       &labels.instance_masks,
       "Masks number objects, so objects that a border repeats or a step mixes in get new numbers.",
       {},
       !labels.instance_masks},
      {"require_names", &recipe.require_class_names, "An image fails if one of its class ids has no name."},
  }};
}

Section classes_section(ClassRules& classes) {
  return {.parameters = {{"rename", &classes.rename, "Two classes that get the same name merge."},
                         {"keep", &classes.keep, "The only classes that stay, by their new names."},
                         {"drop", &classes.drop, "The classes that go, by their new names."}},
          .alternatives = {{{{"keep"}, {"drop"}}}}};
}

Section split_section(SplitRules& split) {
  return {.parameters =
              {
                  {"train", &split.train, "A fraction of the images. If it is left out, the rest.", {0, 1}},
                  {"val", &split.val, "A fraction of the images.", {0, 1}},
                  {"test", &split.test, "A fraction of the images.", {0, 1}},
                  {"stratify", &split.stratify,
                   "Give each split its fraction of each class. If false, adding files moves no other."},
                  {"group", &split.group,
                   "A regular expression. Images in whose paths it captures the same text stay together."},
                  {"near_duplicates",
                   &split.near_duplicates,
                   "Images that look the same stay together, unless this is false.",
                   {},
                   split.near_duplicates},
                  {"resplit", &split.resplit, "Allow input that has splits, and forget them."},
              },
          .required = {{"train", "val", "test"}}};
}

Section tile_section(TileRules& tile) {
  return {
      .parameters =
          {
              {"width", &tile.width, "In pixels.", side_limits, tile.width == 0},
              {"height", &tile.height, "In pixels.", side_limits, tile.height == 0},
              {"overlap", &tile.overlap, "The pixels that neighbouring tiles share.", margin_limits},
              {"keep_empty", &tile.keep_empty, "The chance of keeping a tile without objects or mask pixels.", {0, 1}},
          },
      .required = {{"width"}, {"height"}}};
}

Section balance_section(BalanceRules& balance) {
  const bool repeats = balance.repeat_threshold > 0;
  return {.parameters =
              {
                  {"per_class", CountOrWord{&balance.per_class, "max"},
                   "The outputs of each class, where an image has one class.", Limits::whole(1, 1e9)},
                  {"undersample",
                   &balance.undersample,
                   "Leave out images of a class that has more than that.",
                   {},
                   repeats},
                  {"repeat_threshold",
                   &balance.repeat_threshold,
                   "Images of a class that is in a smaller fraction of them get more copies.",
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
  return {
      .summary = "What augmill does to a dataset.",
      .parameters = {
          {"$schema", &file.schema, "Where an editor finds the schema. augmill ignores it."},
          {"version", &file.version, "Of the recipe format. 1, 2 and none mean the same.", Limits::whole(1, 2), true},
          {"seed", &recipe.seed, "Another seed draws other values."},
          {"copies", &recipe.copies, "Outputs for each input.", Limits::whole(1, 1e6)},
          {"exact", &recipe.exact, "Run each step alone, on the whole image."},
          {"keep_original", &recipe.keep_original, "Also write each input, unaugmented, under its own name."},
          {"augment", Choice{&recipe.augment, reaches}, "The splits that are augmented."},
          {"input", input_section(recipe.input), "How images are read."},
          {"output", output_section(recipe), "How images are written."},
          {"labels", labels_section(recipe), "How labels follow the images."},
          {"exclude", &recipe.exclude,
           "Leaves out the images for which `inspect` reports one of these kinds, such as `near_duplicate` or "
           "`blank`."},
          {"classes", classes_section(file.classes), "Renames, merges and removes classes.", {}, !recipe.classes},
          {"split", split_section(file.split), "Assigns the images to train, val and test.", {}, !recipe.split},
          {"tile", tile_section(file.tile), "Cuts each image into tiles, in every split.", {}, !recipe.tile},
          {"preprocess",
           StepList{&file.pipeline.preprocess},
           "Steps for every split. None may be random.",
           {},
           !preprocesses},
          {"balance", balance_section(file.balance), "Gives rare classes more copies.", {}, !recipe.balance},
          {"pipeline", StepList{&file.pipeline.steps}, "The steps that augment, in order."},
          {"loader", loader_section(file.pipeline), "What only a Loader does. A run ignores it.", {}, !validates},
      }};
}

std::vector<Parameter> declare(StepOptions& options) {
  return {{"p", &options.p, "The chance that the step runs.", {0, 1}},
          {"id", &options.id, "A name that keeps the step's draws the same wherever it is moved."},
          {"if_class", &options.if_class, "Run only if the image, or one of its objects, has one of these classes."},
          {"unless_class", &options.unless_class, "Run only if none has one of these."},
          {"epochs", &options.epochs,
           "Run only from the first of these epochs to the last, counted from 0. In a run, the copies are the epochs.",
           Limits::whole(0, std::numeric_limits<int>::max())}};
}

}  // namespace augmill
