#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/coco/catalogue.hpp"
#include "dataset/coco/document.hpp"
#include "dataset/coco/records.hpp"
#include "dataset/coco/writer.hpp"
#include "dataset/formats.hpp"
#include "dataset/layout/infer.hpp"
#include "dataset/layout/pattern.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

class CocoReader final : public Reader {
 public:
  CocoReader(std::shared_ptr<const CocoSource> source, bool stored_frame)
      : source_(std::move(source)),
        stored_frame_(stored_frame),
        settings_(hash_of(member(source_->first->rest, "categories").text())) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    if (sample.record == Sample::no_record) return Annotations::of_objects(frame_of(image, stored_frame_));
    const CocoSource::Record& record = source_->records[sample.record];
    Annotations annotations = read_coco_annotations(record.catalogue, *record.image, frame_for(record, image));
    annotations.hash = settings_;
    for (const JsonView json : record.image->annotations) annotations.hash = hash_of(json.text(), annotations.hash);
    return annotations;
  }

  [[nodiscard]] std::optional<std::size_t> count_records(const Sample& sample) const override {
    return sample.record == Sample::no_record ? 0 : source_->records[sample.record].image->annotations.size();
  }

  [[nodiscard]] std::vector<UnmovableField> unmovable_fields(std::span<const Sample> /*samples*/) const override {
    std::vector<UnmovableField> fields;
    for (const auto& catalogue : source_->all)
      std::ranges::copy(catalogue->unmovable_fields, std::back_inserter(fields));
    return fields;
  }

  [[nodiscard]] std::unique_ptr<Writer> same_layout_writer(const WriteRequest& request) const override {
    return make_coco_mirror(request);
  }

 private:
  [[nodiscard]] Frame frame_for(const CocoSource::Record& record, const EncodedImage& image) const {
    const auto declared = declared_size(*record.image);
    if (!declared) return frame_of(image, stored_frame_);
    if (const auto frame = frame_of(image, stored_frame_, *declared)) return *frame;
    const Size size = image.oriented().size;
    throw record.catalogue->error(record.image->json, "image",
                                  fmt::format("its size is given as {}x{}, but the image is {}x{}", declared->width,
                                              declared->height, size.width, size.height));
  }

  std::shared_ptr<const CocoSource> source_;
  bool stored_frame_;
  std::uint64_t settings_;
};

class CocoOpener {
 public:
  explicit CocoOpener(Reading& reading) : reading_(reading), dataset_(reading.dataset), images_(reading.images) {}

  void open(std::vector<File> files) && {
    prefer_instances(files);
    // Those of train first, as the first gives the categories their ids.
    std::ranges::stable_sort(files, {}, [&](File file) { return split_of(file); });
    std::vector<File> without_images;
    for (const File file : files)
      if (!read_file(file)) without_images.push_back(file);
    if (source_.all.empty())
      throw UsageError{
          Diagnostic{.file = files.front().name(),
                     .message = "INPUT has none of the images that the file lists, such as " + first_missing_,
                     .hint = "Give the folder that holds the images as INPUT, and this file as --annotations."}};
    reading_.note_left_out(without_images, "COCO file", "whose images are not in INPUT");
    std::ranges::stable_sort(dataset_.samples, {}, &Sample::name);

    DatasetInfo& info = dataset_.info;
    info.kind = LabelKind::objects;
    info.lists_categories = true;
    const bool is_per_split = reading_.input.annotations.empty() && is_under(files[0].name(), "") &&
                              !folder_of(files[0].name()).empty() && split_of(files[0]);
    info.keeps_layout = source_.all.size() == 1 && !is_per_split;
    const auto source = std::make_shared<const CocoSource>(std::move(source_));
    info.native = source;
    dataset_.reader = std::make_unique<CocoReader>(source, reading_.input.labels_in_stored_frame);
  }

 private:
  // The original's captions and keypoints are other labels of the same images.
  void prefer_instances(std::vector<File>& files) {
    const auto is_other = [&](File file) {
      const auto is_its_instances = [&](File other) {
        return base_name(other.name()).starts_with("instances_") && folder_of(other.name()) == folder_of(file.name());
      };
      return has_word(file_stem(file.name()), "captions keypoints panoptic stuff info") && !is_its_instances(file) &&
             std::ranges::any_of(files, is_its_instances);
    };
    std::vector<File> others;
    std::ranges::copy_if(files, std::back_inserter(others), is_other);
    for (const File file : files) reading_.claims.claim(file, Role::annotation);
    std::erase_if(files, [&](File file) { return std::ranges::count(others, file) > 0; });
    reading_.note_left_out(others, "COCO file", "in favour of the instances file");
  }

  // The name of the dataset's own folder says nothing.
  [[nodiscard]] std::optional<Split> split_of(File file) const {
    if (const auto split = split_in_words(file_stem(file.name()))) return split;
    const std::vector<File>& images = images_.images();
    const std::size_t shared = std::min(shared_folders_size(file.name(), images.front().name()),
                                        shared_folders_size(file.name(), images.back().name()));
    const std::string_view folder = folder_of(file.name());
    const auto split = split_of_folders(folder.substr(std::min(shared, folder.size())));
    return split ? split : split_named(base_name(folder));
  }

  // The folder that the file_names start from: where most of them lead to an image, in the file's split and near it.
  [[nodiscard]] std::string images_folder(const CocoCatalogue& catalogue, File file) const {
    constexpr std::size_t most_candidates = 256;
    std::map<std::string, int> votes;
    for (const std::size_t at : spread_positions(catalogue.images.size(), 256)) {
      const std::string path = with_slashes(catalogue.images[at].file_name);
      const ImageIndex::Found found = images_.find_by_suffix(path);
      for (const std::uint32_t image : found.first(std::min(found.size(), most_candidates))) {
        std::string_view name = images_.images()[image].name(), rest = path;
        for (name = folder_of(name), rest = folder_of(rest); !name.empty() && base_name(name) == base_name(rest);
             rest = folder_of(rest))
          name = folder_of(name);
        ++votes[name.empty() ? "" : std::string{name} + '/'];
      }
    }
    const auto rank = [&](const std::pair<const std::string, int>& vote) {
      const auto split = split_of_folders(vote.first);
      const bool agrees = split && split == split_of(file);
      return std::tuple{agrees, vote.second, shared_folders_size(vote.first, file.name()), !split,
                        -std::ssize(vote.first)};
    };
    if (votes.empty()) return "";
    const auto best = std::ranges::max_element(votes, {}, rank);
    for (const auto& other : votes)
      if (&other != &*best && rank(other) == rank(*best))
        throw UsageError{Diagnostic{
            .file = file.name(),
            .message = fmt::format("the images that the file lists could be in {} or in {}", best->first, other.first),
            .hint = "Give one of these folders with --images."}};
    return best->first;
  }

  // Returns whether any of its images is there.
  bool read_file(File file) {
    Categories categories = dataset_.info.categories;
    const auto catalogue = parse_coco(file.text(), file.name(), categories, reading_.input.ignore_columns);
    catalogue->requires_names = reading_.options.requires_class_names;
    const std::string folder = images_folder(*catalogue, file);
    const std::optional<Split> split = split_of(file);

    std::vector<std::optional<std::uint32_t>> found;
    for (const CocoImage& image : catalogue->images) {
      auto position = images_.choose(images_.find(image.file_name, folder), folder, split);
      // A missing val/1.jpg is not train/1.jpg.
      if (position && are_in_different_splits(images_.images()[*position].name(), folder)) position.reset();
      found.push_back(position);
    }
    const auto is_there = [](const auto& position) { return position.has_value(); };
    if (!found.empty() && (std::ranges::none_of(found, is_there) || is_of_other_images(file, folder, found))) {
      if (first_missing_.empty()) first_missing_ = base_name(with_slashes(catalogue->images.front().file_name));
      return false;
    }

    source_.merges_categories |= source_.first && categories.all().size() > dataset_.info.categories.all().size();
    dataset_.info.categories = std::move(categories);
    source_.all.push_back(catalogue);
    source_.first = source_.all.front();
    reading_.states_splits |= split.has_value();
    for (auto position = found.begin(); const CocoImage& image : catalogue->images) {
      const auto own = *position++;
      if (!own && !reading_.left_out.find(image.file_name, folder).empty()) continue;
      add_record(own ? dataset_.samples[*own] : add_missing(*catalogue, image, folder), {catalogue, &image}, folder,
                 split);
    }
    return true;
  }

  // The images of val are not there, and those of train happen to have the same names.
  [[nodiscard]] bool is_of_other_images(File file, const std::string& folder,
                                        std::span<const std::optional<std::uint32_t>> found) const {
    const auto is_taken = [&](const auto& position) {
      return position && dataset_.samples[*position].record != Sample::no_record;
    };
    const auto split = split_of_folders(folder);
    return split && split != split_of(file) && std::ranges::any_of(found, is_taken);
  }

  // It fails by name when it is read. Its name is inside `folder`, whatever file_name says.
  Sample& add_missing(const CocoCatalogue& catalogue, const CocoImage& image, const std::string& folder) {
    const std::string path = std::filesystem::path{with_slashes(image.file_name)}.lexically_normal();
    const std::string_view last = base_name(path);
    if (!stays_inside(last) || path.find('\0') != std::string::npos)
      throw catalogue.error(image.json, "image", "its file_name is not a valid file name");
    const std::string name = folder + std::string{stays_inside(path) && path.size() < 4096 ? path : last};
    return dataset_.samples.emplace_back(Sample{.name = name, .image = reading_.files.expect(name)});
  }

  void add_record(Sample& sample, CocoSource::Record record, const std::string& folder, std::optional<Split> split) {
    if (sample.record != Sample::no_record) refuse_second_record(sample, record);
    sample.record = source_.records.size();
    source_.records.push_back(std::move(record));
    const std::size_t own = sample.name.starts_with(folder) ? folder.size() : 0;
    sample.output = "images/" + sample.name.substr(own);
    sample.layout_length = std::max<std::size_t>(sample.layout_length, own);
    if (split) sample.split = *split;
  }

  [[noreturn]] void refuse_second_record(const Sample& sample, const CocoSource::Record& record) const {
    const CocoCatalogue& first = *source_.records[sample.record].catalogue;
    if (&first == record.catalogue.get())
      throw first.error(record.image->json, "image", "another entry also refers to " + sample.name);
    Input retry = reading_.input;
    // Files for each split were made from the one that has every image.
    const bool first_has_all = split_in_words(record.catalogue->origin) && !split_in_words(first.origin);
    retry.ignore.push_back(escape_pattern(first_has_all ? first.origin : record.catalogue->origin));
    throw UsageError{Diagnostic{.file = record.catalogue->origin,
                                .other = first.origin,
                                .message = fmt::format("the file lists {}, and so does {}", sample.name, first.origin),
                                .hint = "Choose one file with --annotations, or leave one out with --ignore.",
                                .retry = std::make_shared<const Input>(std::move(retry))}};
  }

  Reading& reading_;
  Dataset& dataset_;
  const ImageIndex& images_;
  CocoSource source_;
  std::string first_missing_;
};

void open_coco(Reading& reading, std::span<const File> indexes) {
  for (Sample& sample : reading.dataset.samples) sample.output.insert(0, "images/");
  CocoOpener{reading}.open({indexes.begin(), indexes.end()});
}

// The lists may come in any order, and each may be longer than what is looked at.
bool detect_coco(const Evidence& evidence) {
  const auto has = [&](const char* key) { return evidence.head.find(key) != std::string_view::npos; };
  return trimmed(evidence.head).starts_with('{') && !has("\"imageData\"") &&
         ((has("\"images\"") && (has("\"file_name\"") || has("\"categories\""))) ||
          (has("\"annotations\"") && (has("\"image_id\"") || has("\"categories\"") || has("\"segmentation\""))) ||
          (has("\"categories\"") && has("\"supercategory\"") && evidence.head.size() > 60'000));
}

}  // namespace

const DatasetFormat coco_format{.name = "coco",
                                .title = "COCO labels",
                                .extensions = ".json",
                                .has_index = true,
                                .detect = detect_coco,
                                .open = open_coco,
                                .make_writer = make_coco_writer,
                                .merge = merge_coco_documents,
                                .first_id = 1,
                                .keeps_ids = true,
                                .needs_objects = true};

}  // namespace augmill
