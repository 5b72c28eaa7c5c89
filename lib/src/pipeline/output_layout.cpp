#include "pipeline/output_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "annotation/mirror.hpp"
#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "dataset/imagefolder/record_tables.hpp"
#include "dataset/masks/legend.hpp"
#include "dataset/names.hpp"
#include "dataset/webdataset/writer.hpp"
#include "pipeline/output_format.hpp"
#include "util/hash.hpp"
#include "util/parallel.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// For label files that name their images. A line of text or a JSON string cannot hold a control character, a byte that
// is not UTF-8, or a space at either end, and readers take a backslash for a slash. Each is written as in a URL: %5C.
std::string portable_name(std::string_view name) {
  const std::size_t stem_end = without_extension(name).size();
  std::size_t invalid = first_invalid_utf8(name).value_or(name.size());
  std::string portable;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const auto byte = static_cast<unsigned char>(name[at]);
    const bool is_outer_space = byte == ' ' && (at == 0 || at + 1 == stem_end);
    if (at == invalid || byte < 0x20 || byte == '\\' || is_outer_space)
      portable += fmt::format("%{:02X}", byte);
    else
      portable += name[at];
    if (at == invalid) invalid = at + 1 + first_invalid_utf8(name.substr(at + 1)).value_or(name.size());
  }
  return portable;
}

// Ultralytics and ImageFolder skip .jfif and .jpe files, and readers of VOC open only ID.jpg.
void rename_to_jpg(std::span<Sample> samples, bool is_for_voc) {
  std::unordered_set<std::string> taken;
  for (Sample& sample : samples) {
    const std::string_view extension = extension_of(sample.output);
    if (extension == ".jpg" || !is_listed(to_lower(extension), is_for_voc ? ".jfif .jpe .jpeg .jpg" : ".jfif .jpe"))
      continue;
    if (taken.empty())
      for (const Sample& other : samples) taken.insert(other.output);
    std::string renamed = fmt::format("{}.jpg", without_extension(sample.output));
    sample.output = taken.insert(renamed).second ? std::move(renamed) : sample.output + ".jpg";
  }
}

// Has the writer place each sample by its name without INPUT's own folders. Where two would then meet, as
// train/1.jpg and val/1.jpg do in one folder, they keep those folders in their names: train_1.jpg and val_1.jpg.
void place_samples(std::span<Sample> samples, const Writer& writer, const DatasetFormat& format) {
  const auto stem_of = [](const Sample& sample) { return hash_of(without_extension(sample.output)); };
  const auto place = [&](Sample& sample, std::string_view name) {
    writer.place(sample, format.has_index || format.names_images ? portable_name(name) : std::string{name});
  };
  std::unordered_map<std::uint64_t, int> uses;
  for (Sample& sample : samples) {
    place(sample, std::string_view{sample.name}.substr(sample.layout_length));
    ++uses[stem_of(sample)];
  }
  for (Sample& sample : samples) {
    if (uses[stem_of(sample)] == 1) continue;
    if (format.has_tars) {
      add_key_prefix(sample);
      continue;
    }
    std::string name = sample.name;
    std::replace(name.begin(), name.begin() + sample.layout_length, '/', '_');
    place(sample, name);
  }
}

std::string_view extension_for(OutputFormat format, std::string_view of_input) {
  switch (format) {
    case OutputFormat::jpeg: return ".jpg";
    case OutputFormat::png: return ".png";
    case OutputFormat::webp: return ".webp";
    case OutputFormat::tiff: return ".tif";
    case OutputFormat::bmp: return ".bmp";
    case OutputFormat::npy: return ".npy";
    case OutputFormat::automatic:
    case OutputFormat::same: break;
  }
  return of_input;
}

// Inputs of several formats are planned as for "auto", which finds the formats that can hold each image.
Recipe recipe_for_tars(Recipe recipe, std::span<const Sample> samples) {
  const auto is_like_first = [&](const Sample& sample) {
    return format_by_name(sample.name) == format_by_name(samples.front().name) && !is_read_only_format(sample.name);
  };
  if (recipe.output.format == OutputFormat::same && !std::ranges::all_of(samples, is_like_first))
    recipe.output.format = OutputFormat::automatic;
  return recipe;
}

}  // namespace

OutputLayout::OutputLayout(const Recipe& recipe, const Input& input, Dataset dataset, const std::string& to,
                           const PlanOptions& options)
    : standard_(choose_standard_layout(recipe, input, dataset, to)),
      target_(file_target(dataset.info, standard_, !to.empty())),
      given_recipe_(recipe),
      recipe_(has_tars() ? recipe_for_tars(recipe, dataset.samples) : recipe),
      plan_(plan_dataset(recipe_, input, std::move(dataset), target_, options)),
      shard_(options.shard),
      hash_(plan_.reader().hash) {
  Dataset& planned = plan_.dataset();
  const WriteRequest request{.info = planned.info,
                             .format = format().name,
                             .shard = shard_,
                             .converts = !to.empty(),
                             .changes_classes = recipe.classes.has_value()};
  writer_ = standard_ != nullptr ? standard_->make_writer(request) : planned.reader->same_layout_writer(request);
  capacity_ = writer_->capacity();
  if (standard_ != nullptr) hash_ = hash_of(fmt::format("{} {}", request.format, request.converts), hash_);
  if (standard_ != nullptr || recipe.classes) {
    place_samples(planned.samples, *writer_, format());
    choose_carried_files();
  }
  if (has_tars()) {
    hash_ = hash_of(writer_->describe_form(), hash_);
    choose_one_image_format();
    return;
  }
  if (standard_ != nullptr || format().ids_are_indices || format().has_class_folders)
    rename_to_jpg(planned.samples, standard_ == &voc_format);
  for (Sample& sample : planned.samples) make_room_for_pairs(sample);
  if (plan_.reader().mirror_pairs && planned.info.kind == LabelKind::classes) find_mirrored_outputs(options.jobs);
  if (format().has_class_folders) add_missing_class_folders();
  warn_of_consumers();
}

const DatasetFormat& OutputLayout::format() const {
  return standard_ != nullptr ? *standard_ : *find_format(plan_.dataset().info.format);
}

// An image's extension names its field, and readers expect the same fields in every sample.
void OutputLayout::choose_one_image_format() {
  Dataset& dataset = plan_.dataset();
  OutputFormat& format = recipe_.output.format;
  if (format == OutputFormat::same)
    for (Sample& sample : dataset.samples)
      sample.output =
          fmt::format("{}{}", without_extension(sample.output),
                      extension_for(format_by_name(sample.name).value_or(format), extension_of(sample.name)));
  if (format != OutputFormat::automatic) return;

  const bool keeps_formats = given_recipe_.output.format == OutputFormat::same;
  const auto jpegs = std::ranges::count_if(dataset.samples, [](const Sample& sample) {
    const auto own = format_by_name(sample.name);
    return own == OutputFormat::jpeg || own == OutputFormat::automatic;
  });
  format = keeps_formats && 2 * jpegs <= std::ssize(dataset.samples) ? OutputFormat::png : OutputFormat::jpeg;
  std::string reason;
  for (const Sample& sample : dataset.samples) {
    const auto needed = plan_.reader().formats.find(sample.name);
    if (needed == plan_.reader().formats.end() || needed->second == format || format == OutputFormat::tiff) continue;
    format = needed->second;
    reason = fmt::format(", which can hold {}", sample.name);
  }
  if (keeps_formats || !reason.empty())
    dataset.notices.push_back(fmt::format("tars have one image format, so all images are written as {}{}",
                                          extension_for(format, ""), reason));
}

// Where no labels say where the images are, they go to a folder of their own, beside those of their pairs.
void OutputLayout::make_room_for_pairs(Sample& sample) const {
  const DatasetInfo& info = plan_.dataset().info;
  if (info.pairs.empty() || info.has_index || (info.kind != LabelKind::none && info.kind != LabelKind::classes)) return;
  if (sample.label_files.empty() && !with_folder(sample.output, "images", "")) sample.output.insert(0, "images/");
}

// For an OUTPUT with another layout or other classes than INPUT.
void OutputLayout::choose_carried_files() {
  Dataset& dataset = plan_.dataset();
  if (standard_ != nullptr) dataset.lists.clear();
  for (const auto& [path, text] : std::exchange(dataset.carried, {}))
    dataset.warnings.push_back(
        fmt::format("{} is not copied, because OUTPUT has a different layout or different classes", path));
  rewrite_legend(dataset, format());
}

// Where a class has a folder, the place of an output depends on its draws, and so on the shape of its image.
void OutputLayout::find_mirrored_outputs(int jobs) {
  std::mutex mutex;
  std::unordered_map<std::string, std::string> mirrored;
  for_each_index(plan_.outputs().size(), jobs, [&](std::size_t index, int /*worker*/) {
    const OutputRange& range = plan_.outputs()[index];
    const Sample& sample = plan_.samples()[range.first.sample];
    Annotations swapped{.classes = sample.classes, .mirror_pairs = plan_.reader().mirror_pairs};
    mirror_classes(swapped);
    Sample own = sample, other = sample;
    other.classes = swapped.classes;
    for (Sample* one : {&own, &other}) writer_->place(*one, std::string_view{sample.name}.substr(sample.layout_length));
    if (own.output == other.output) return;

    std::optional<Shape> shape;
    for (int offset = 0; offset < range.size(); ++offset) try {
        if (!shape) shape = LoadedSample{plan_.reader(), sample, LoadedSample::Extent::header}.header().oriented();
        if (!mirrors(chain_of({shape->size}, plan_.plan(range.id(offset), *shape).sampled))) continue;
        const std::string path = image_path(range.id(offset));
        const std::scoped_lock lock{mutex};
        mirrored[path] = fmt::format("{}{}_mirrored{}", folder_prefix(other.output), without_extension(base_name(path)),
                                     extension_of(path));
      } catch (const InputError&) {
        continue;  // It fails by name when it is made.
      }
  });
  mirrored_ = std::move(mirrored);
}

// ImageFolder numbers the folders of each split by itself, so every split needs the folder of every class.
// A hidden file holds an empty folder's place: the manifest lists it, and archives and buckets keep it.
void OutputLayout::add_missing_class_folders() {
  Dataset& dataset = plan_.dataset();
  std::map<std::string_view, CategoryRef> all;
  std::map<Split, std::pair<const Sample*, std::set<std::string_view>>> splits;  // A sample, and the classes.
  for (const Sample& sample : dataset.samples)
    for (const CategoryRef& category : sample.classes) {
      all.emplace(category->name, category);
      splits[sample.split].first = &sample;
      splits[sample.split].second.insert(category->name);
    }
  for (const auto& [split, contents] : splits) {
    const auto& [sample, names] = contents;
    std::vector<std::string_view> missing;
    for (const auto& [name, category] : all) {
      if (names.contains(name)) continue;
      Sample placeholder = *sample;
      placeholder.classes = {category};
      writer_->place(placeholder, ".keep");
      make_room_for_pairs(placeholder);
      dataset.carried[placeholder.output] = "";
      missing.push_back(name);
    }
    if (missing.empty()) continue;
    dataset.warnings.push_back(
        to_string({.message = fmt::format("{} has no image of {} of the classes, such as \"{}\"; their folders are "
                                          "written empty, so that class ids are the same in every split",
                                          name_of(split), missing.size(), missing.front()),
                   .hint = "With torchvision's ImageFolder, pass allow_empty=True."}));
  }
}

// Where OUTPUT will be as asked, and still may surprise a trainer.
void OutputLayout::warn_of_consumers() {
  Dataset& dataset = plan_.dataset();
  const DatasetInfo& info = dataset.info;
  const bool is_for_datasets = &format() == &imagefolder_format;
  for (const auto& [split, contents] : info.contents) {
    if (is_for_datasets && info.kind == LabelKind::objects && !contents.objects)
      dataset.warnings.push_back(fmt::format(
          "{} has no objects, so its first row has one of no size and no class, from which datasets infers the types",
          name_of(split)));
    if (is_for_datasets && split == Split::minival)
      dataset.warnings.emplace_back(
          "datasets has no split called minival, and loads it only from data_dir=OUTPUT/minival");
  }
  if (!format().ids_are_indices && !is_for_datasets) return;
  for (const OutputRange& range : plan_.outputs()) {
    if (!has_extension(image_path(range.first), ".npy")) continue;
    dataset.warnings.push_back(
        fmt::format("{} does not read .npy images, such as the output of {}; set output.format to jpeg, png or tiff",
                    is_for_datasets ? "datasets" : "Ultralytics", plan_.samples()[range.first.sample].name));
    return;
  }
}

Annotations OutputLayout::annotate(const PlannedOutput& output, const Annotations& of_sample) const {
  Annotations annotations = plan_.annotate(output, of_sample);
  if (capacity_) convert(annotations, *capacity_);
  writer_->check(plan_.samples()[output.id.sample], annotations);
  return annotations;
}

std::string OutputLayout::image_path(const OutputId& id) const {
  const Recipe& recipe = plan_.recipe();
  const Sample& sample = plan_.samples()[id.sample];
  std::string path{without_extension(sample.output)};
  if (id.tile) path += fmt::format("_x{}_y{}", id.tile->x, id.tile->y);
  if (id.copy != unaugmented && (recipe.copies > 1 || recipe.keep_original || recipe.balance))
    path += "_aug" + std::to_string(id.copy);
  OutputFormat format = recipe.output.format;
  if (format != OutputFormat::same || is_read_only_format(sample.name)) format = format_of_outputs(recipe, sample.name);
  if (format == OutputFormat::automatic) {
    const auto chosen = plan_.reader().formats.find(sample.name);
    format = chosen == plan_.reader().formats.end() ? OutputFormat::jpeg : chosen->second;
  }
  path += extension_for(format, extension_of(sample.output));
  const auto moved = mirrored_.find(path);
  return moved == mirrored_.end() ? path : moved->second;
}

std::string OutputLayout::pair_path(const OutputId& id, std::size_t pair) const {
  const ImagePair& kind = plan_.dataset().info.pairs[pair];
  const std::string image = image_path(id),
                    path = paired_path(image, kind, plan_.samples()[id.sample].pairs[pair].name());
  return has_tars()
             ? fmt::format("{}.{}", without_extension(image), to_lower(kind.name + std::string{extension_of(path)}))
             : path;
}

std::vector<std::string> OutputLayout::paths(const OutputId& id) const {
  std::vector<std::string> all{image_path(id)};
  for (const LabelFile& label_file : plan_.samples()[id.sample].label_files)
    if (!label_file.output_extension.empty()) all.push_back(label_file.output_for(all.front()));
  for (std::size_t pair = 0; pair < plan_.dataset().info.pairs.size(); ++pair) all.push_back(pair_path(id, pair));
  return all;
}

}  // namespace augmill
