#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>
#include <limits>

#include "augmill/error.hpp"
#include "batch/find.hpp"
#include "labels/coco/document.hpp"
#include "labels/coco/records.hpp"
#include "labels/formats.hpp"
#include "labels/indexes.hpp"
#include "labels/masks/mask_labels.hpp"
#include "labels/names.hpp"
#include "labels/text.hpp"
#include "util/hash.hpp"
#include "util/paths.hpp"

namespace augmill::labels {
namespace {

constexpr std::string_view images_folder = "images/";
constexpr std::int64_t any_size = std::numeric_limits<std::int64_t>::max();  // The run has applied its limit.

// Counts and checks as the images are made. The records themselves are written at the end, into one file.
class CocoLabels final : public ObjectLabels {
 public:
  CocoLabels(Scene scene, const LabelRules& rules, std::uint64_t hash) : ObjectLabels(std::move(scene), rules, hash) {}

 private:
  void write(const PlannedOutput& /*variant*/, Followed& /*followed*/) const override {}
};

class CocoDataset final : public LabelledDataset {
 public:
  explicit CocoDataset(Request request) : LabelledDataset(std::move(request)), file_(annotations_file()) {
    text_ = as_text(read_named(file_, file_.native()));
    catalogue_ = parse_coco(text_, file_.filename().native());
    warnings_ = catalogue_.warnings;
    add_items();
    for (const auto& [id, category] : catalogue_.categories) {
      if (category.keypoints > 1 && category.flip_index.empty() && may_mirror(request_.recipe))
        throw UsageError{
            fmt::format("the recipe mirrors images, but a left or right keypoint of \"{}\" has no partner\n"
                        "  give the category a flip_idx, or take the flips and transposes out of the recipe",
                        category.name)};
    }
    settings_ = hash_of(member(catalogue_.rest, "categories").text());
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> all = warnings_, unlisted = find_images(request_.input.path, request_.output).names;
    if (!request_.input.masks.empty()) leave_out_masks(request_.input.path, request_.input.masks, unlisted);
    std::erase_if(unlisted,
                  [&](const std::string& name) { return std::ranges::binary_search(items_, name, {}, &Sample::name); });
    if (!unlisted.empty())
      all.push_back(fmt::format("left out {} images that {} does not list, such as {}", unlisted.size(),
                                catalogue_.origin, unlisted.front()));
    return all;
  }

  [[nodiscard]] std::vector<std::filesystem::path> label_sources(std::size_t item) const override {
    auto files = LabelledDataset::label_sources(item);
    if (item == 0) files.push_back(file_);
    return files;
  }

  [[nodiscard]] std::vector<std::string> index_paths() const override {
    return {shard_path("annotations.json", request_.shard)};
  }

  // Follows the labels again, which is quicker than keeping them, and also serves outputs that an earlier run made.
  [[nodiscard]] std::vector<std::string> finish(std::span<const CompletedOutput> outputs, int jobs,
                                                const WriteFile& write) const override {
    const auto images = [&](const Append& add) {
      for (const CompletedOutput& output : outputs)
        add(format_coco_image(catalogue_.images[output.item], image_id(output),
                              output.output.substr(images_folder.size()), output_shape(plan_of(output).plan).size));
    };
    const auto annotations = [&](const Append& add) { add_annotations(outputs, jobs, add); };
    write(index_paths().front(),
          [&](const Append& append) { write_coco_document(catalogue_.rest, images, annotations, append); });
    return {};
  }

 private:
  [[nodiscard]] std::filesystem::path annotations_file() const {
    const Input& input = request_.input;
    if (!is_folder(input.path))
      throw UsageError{fmt::format("{}: with COCO labels, INPUT is the folder of the images", input.path.native())};
    if (!input.annotations.empty()) return input.annotations;
    if (const auto files = files_in(input.path, {".json"}); files.size() == 1) return files.front();
    throw UsageError{"--labels coco needs --annotations FILE, unless INPUT holds exactly one JSON file"};
  }

  // Always a name inside INPUT, whatever file_name says. If there is no such image, it fails when it is read.
  [[nodiscard]] std::string name_of(const CocoImage& image) const {
    std::string path = std::filesystem::path{with_slashes(image.file_name)}.lexically_normal();
    const std::string last{last_part(path)};
    if (!stays_inside(last) || path.find('\0') != std::string::npos)
      throw InputError{catalogue_.place_of(image.json, "image") + ": its file_name names no file"};
    if (path == last) return path;
    return find_by_end(request_.input.path, path).value_or(stays_inside(path) ? path : last);
  }

  void add_items() {
    std::size_t shortened = 0;
    for (CocoImage& image : catalogue_.images) {
      std::string name = name_of(image);
      if (!with_slashes(image.file_name).ends_with(name) || image.file_name.size() > name.size() + 2) ++shortened;
      image.file_name = std::move(name);
    }
    if (shortened > 0)
      warnings_.push_back(fmt::format(
          "{} file_names are not paths inside INPUT, and are taken without their first folders", shortened));

    std::ranges::sort(catalogue_.images, {}, &CocoImage::file_name);
    for (std::int64_t annotations = 0; const CocoImage& image : catalogue_.images) {
      if (!items_.empty() && items_.back().name == image.file_name)
        throw InputError{
            fmt::format("{}: another image is also {}", catalogue_.place_of(image.json, "image"), image.file_name)};
      items_.push_back({image.file_name, request_.input.path / image.file_name,
                        fmt::format("{}{}", images_folder, image.file_name)});
      annotations_before_.push_back(std::exchange(annotations, annotations + std::ssize(image.annotations)));
    }
    if (!items_.empty() && std::ranges::none_of(items_, is_there, &Sample::file))
      throw UsageError{fmt::format(
          "{}: has none of the images of {}, such as {}\n  INPUT is the folder that each file_name starts from",
          request_.input.path.native(), catalogue_.origin, items_.front().name)};
  }

  [[nodiscard]] Frame frame_for(const CocoImage& image, const EncodedImage& source) const {
    const bool stored = request_.input.labels_in_stored_frame;
    const auto declared = declared_size(image);
    if (!declared) return frame_of(source, stored);
    if (const auto frame = frame_of(source, stored, *declared)) return *frame;
    const Size size = source.oriented().size;
    throw InputError{fmt::format("{}: its size is given as {}x{}, but the image is {}x{}",
                                 catalogue_.place_of(image.json, "image"), declared->width, declared->height,
                                 size.width, size.height)};
  }

  [[nodiscard]] std::unique_ptr<ImageLabels> objects(std::size_t item, const EncodedImage& source) const override {
    const CocoImage& image = catalogue_.images[item];
    std::uint64_t hash = settings_;
    for (const JsonView annotation : image.annotations) hash = hash_of(annotation.text(), hash);
    return std::make_unique<CocoLabels>(read_coco_scene(catalogue_, image, frame_for(image, source)),
                                        request_.recipe.labels, hash);
  }

  // Ids are counted as if every image and object were written, so no output's ids depend on what became of another.
  [[nodiscard]] std::int64_t slots() const { return request_.recipe.copies + (request_.recipe.keep_original ? 1 : 0); }
  [[nodiscard]] std::int64_t slot_of(const CompletedOutput& output) const {
    return output.copy + (request_.recipe.keep_original ? 1 : 0);
  }
  [[nodiscard]] std::int64_t image_id(const CompletedOutput& output) const {
    return 1 + static_cast<std::int64_t>(output.item) * slots() + slot_of(output);
  }

  [[nodiscard]] SampledPlan plan_of(const CompletedOutput& output) const {
    if (output.copy < 0) return {.plan = {.input = output.input}};
    return sample_plan(request_.recipe, items_[output.item].name, output.copy, output.input, any_size);
  }

  // Only labels of the stored frame need the image's header again, for its orientation.
  [[nodiscard]] Frame frame_for(const CompletedOutput& output) const {
    const CocoImage& image = catalogue_.images[output.item];
    const Size oriented = output.input.size;
    if (!request_.input.labels_in_stored_frame && declared_size(image).value_or(oriented) == oriented)
      return {oriented};
    const Bytes bytes = read_named(items_[output.item].file, image.file_name);
    return frame_for(image, read_header(bytes, request_.recipe.input, any_size));
  }

  // In order, though `jobs` batches are under way at once.
  void add_annotations(std::span<const CompletedOutput> outputs, int jobs, const Append& add) const {
    constexpr std::size_t batch_size = 128;
    std::deque<std::future<std::vector<std::string>>> batches;
    while (!outputs.empty() || !batches.empty()) {
      while (!outputs.empty() && std::ssize(batches) < jobs) {
        const auto batch = outputs.first(std::min(batch_size, outputs.size()));
        outputs = outputs.subspan(batch.size());
        batches.push_back(std::async([this, batch] {
          std::vector<std::string> records;
          for (const CompletedOutput& output : batch) format_annotations(output, records);
          return records;
        }));
      }
      for (const std::string& record : batches.front().get()) add(record);
      batches.pop_front();
    }
  }

  void format_annotations(const CompletedOutput& output, std::vector<std::string>& records) const {
    const CocoImage& image = catalogue_.images[output.item];
    const Followed followed =
        read_coco_scene(catalogue_, image, frame_for(output)).follow(plan_of(output), request_.recipe.labels);
    std::int64_t id = annotations_before_[output.item] * slots() + slot_of(output) * std::ssize(image.annotations);
    auto object = followed.objects.begin();
    for (std::size_t record = 0; record < image.annotations.size(); ++record) {
      const JsonView json = image.annotations[record];
      if (object != followed.objects.end() && object->record == record)
        records.push_back(format_coco_annotation(json, &*object++, ++id, image_id(output)));
      else if (is_image_level(json))
        records.push_back(format_coco_annotation(json, nullptr, ++id, image_id(output)));
    }
  }

  std::filesystem::path file_;
  std::string text_;
  CocoCatalogue catalogue_;                       // Its images are in the order of the items.
  std::vector<std::int64_t> annotations_before_;  // Each item's.
  std::uint64_t settings_ = 0;
};

}  // namespace

std::unique_ptr<LabelledDataset> open_coco(Request request) {
  return std::make_unique<CocoDataset>(std::move(request));
}

}  // namespace augmill::labels
