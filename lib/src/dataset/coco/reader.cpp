#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "augmill/error.hpp"
#include "dataset/coco/find_files.hpp"
#include "dataset/coco/format.hpp"
#include "dataset/coco/records.hpp"
#include "dataset/coco/writer.hpp"
#include "dataset/names.hpp"
#include "dataset/pairing.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

class CocoReader final : public Reader {
 public:
  CocoReader(std::shared_ptr<const CocoSource> source, const ReadRequest& request)
      : source_(std::move(source)),
        stored_frame_(request.input.labels_in_stored_frame),
        settings_(hash_of(member(source_->first->rest, "categories").text())) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const CocoSource::Record& record = source_->records[sample.record];
    Annotations annotations = read_coco_annotations(record.catalogue, *record.image, frame_for(record, image));
    annotations.hash = settings_;
    for (const JsonView json : record.image->annotations) annotations.hash = hash_of(json.text(), annotations.hash);
    return annotations;
  }

  [[nodiscard]] std::optional<std::size_t> count_records(const Sample& sample) const override {
    return source_->records[sample.record].image->annotations.size();
  }

  [[nodiscard]] std::unique_ptr<Writer> mirror(const WriteRequest& request) const override {
    return make_coco_mirror(request);
  }

 private:
  [[nodiscard]] Frame frame_for(const CocoSource::Record& record, const EncodedImage& image) const {
    const auto declared = declared_size(*record.image);
    if (!declared) return frame_of(image, stored_frame_);
    if (const auto frame = frame_of(image, stored_frame_, *declared)) return *frame;
    const Size size = image.oriented().size;
    throw InputError{fmt::format("{}: its size is given as {}x{}, but the image is {}x{}",
                                 record.catalogue->place_of(record.image->json, "image"), declared->width,
                                 declared->height, size.width, size.height)};
  }

  std::shared_ptr<const CocoSource> source_;
  bool stored_frame_;
  std::uint64_t settings_;
};

std::vector<PairedFile> own_file(const Sample& sample) { return {{sample.file, sample.name}}; }

class CocoOpener {
 public:
  explicit CocoOpener(const ReadRequest& request) : request_(request), root_(request.input.path) {}

  Dataset open() && {
    dataset_.info = {
        .format = "coco", .kind = LabelKind::objects, .lists_categories = true, .has_index = true, .holds_out = false};
    read_files();
    sort_samples();
    warn_of_unlisted();
    const auto source = std::make_shared<const CocoSource>(std::move(source_));
    dataset_.info.native = source;
    dataset_.reader = std::make_unique<CocoReader>(source, request_);
    return std::move(dataset_);
  }

 private:
  void read_files() {
    if (!is_folder(root_))
      throw UsageError{fmt::format("{}: with COCO labels, INPUT is the folder of the images", root_.native())};
    if (const std::filesystem::path& file = request_.input.annotations; !file.empty()) {
      const std::string name = spelled_out(file).lexically_relative(spelled_out(root_));
      read_file(file, stays_inside(name) ? name : file.filename().native(), std::nullopt);
      return;
    }
    std::vector<std::string> names = find_coco_files(root_, request_.listing);
    if (const auto files = files_in(root_, {".json"});
        files.size() == 1 && (names.size() < 2 || !request_.follows_layout))
      if (names.empty() || looks_like_coco(files.front())) names = {files.front().filename()};
    if (names.empty()) throw UsageError{"--labels coco needs --annotations FILE, as INPUT holds no COCO file"};

    // Those of train first, as the first gives the categories their ids.
    std::ranges::stable_sort(names, {}, split_of_coco_file);
    const bool is_per_split =
        names.size() > 1 || (names.front().find('/') != std::string::npos && split_of_coco_file(names.front()));
    if (is_per_split && !split_of_coco_file(names.front()))
      throw UsageError{
          fmt::format("{}: holds several COCO files, and {} is named for no split\n  give --annotations {} or another",
                      root_.native(), names.front(), shell_word((root_ / names.front()).native()))};
    dataset_.info.holds_out = is_per_split;
    dataset_.info.can_mirror = !is_per_split;
    for (const std::string& name : names)
      read_file(root_ / name, name, is_per_split ? split_of_coco_file(name) : std::nullopt);
  }

  // Always a name inside `folder`, whatever file_name says. If there is no such image, it fails when it is read.
  [[nodiscard]] std::string name_of(const CocoImage& image, const CocoCatalogue& catalogue,
                                    const std::string& folder) const {
    std::string path = std::filesystem::path{with_slashes(image.file_name)}.lexically_normal();
    const std::string last{last_part(path)};
    if (!stays_inside(last) || path.find('\0') != std::string::npos)
      throw InputError{catalogue.place_of(image.json, "image") + ": its file_name names no file"};
    if (path == last) return path;
    return find_by_end(root_ / folder, path).value_or(stays_inside(path) ? path : last);
  }

  // The folder of INPUT that the file_names start from. A file for all of INPUT is tried on INPUT itself first.
  [[nodiscard]] std::string images_folder(const CocoCatalogue& catalogue, const std::string& name,
                                          bool is_of_split) const {
    std::vector<std::string> folders = image_folders_for(name);
    folders.insert(is_of_split ? folders.end() : folders.begin(), "");
    for (const std::string& folder : folders)
      if (catalogue.images.empty() ||
          (is_folder(root_ / folder) && std::ranges::any_of(catalogue.images, [&](const CocoImage& image) {
             return is_there(root_ / folder / name_of(image, catalogue, folder));
           })))
        return folder;
    for (const std::string& folder : folders) {
      const Sample first = sample_at(root_.native(), folder + name_of(catalogue.images.front(), catalogue, folder));
      if (!pair_files({&first, 1}, own_file).front().file.empty()) return folder;
    }
    throw UsageError{fmt::format(
        "{}: has none of the images of {}, such as {}\n  INPUT is the folder that each file_name starts from",
        root_.native(), catalogue.origin, name_of(catalogue.images.front(), catalogue, ""))};
  }

  void read_file(const std::filesystem::path& file, const std::string& name, std::optional<Split> split) {
    dataset_.files.push_back(file);
    Categories& categories = dataset_.info.categories;
    const std::size_t known = categories.all().size();
    const auto catalogue =
        parse_coco(read_text(file, file.native()), split ? name : file.filename().native(), categories);
    catalogue->requires_names = request_.recipe.require_class_names;
    source_.merges_categories |= source_.first && categories.all().size() > known;
    source_.all.push_back(catalogue);
    source_.first = source_.all.front();
    add_samples(catalogue, images_folder(*catalogue, name, split.has_value()), split);
  }

  void add_samples(const std::shared_ptr<const CocoCatalogue>& catalogue, const std::string& folder,
                   std::optional<Split> split) {
    std::vector<Sample> samples;
    std::size_t shortened = 0;
    for (const CocoImage& image : catalogue->images) {
      const std::string name = name_of(image, *catalogue, folder);
      if (!with_slashes(image.file_name).ends_with(name) || image.file_name.size() > name.size() + 2) ++shortened;
      samples.push_back(sample_at(root_.native(), folder + name));
      samples.back().record = source_.records.size();
      source_.records.push_back({catalogue, &image});
    }
    if (shortened > 0)
      dataset_.warnings.push_back(fmt::format(
          "{} file_names are not paths inside INPUT, and are taken without their first folders", shortened));

    for (std::size_t index = 0; const PairedFile& image : pair_files(samples, own_file)) {
      Sample& sample = dataset_.samples.emplace_back(std::move(samples[index++]));
      if (!image.file.empty()) std::tie(sample.file, sample.name) = std::tie(image.file, image.name);
      sample.output = "images/" + sample.name.substr(folder.size());
      sample.layout_length = std::max<std::size_t>(sample.layout_length, folder.size());
      if (split) sample.split = *split;
    }
  }

  void sort_samples() {
    std::ranges::stable_sort(dataset_.samples, {}, &Sample::name);
    if (const auto twin = std::ranges::adjacent_find(dataset_.samples, {}, &Sample::name);
        twin != dataset_.samples.end()) {
      const auto& [catalogue, image] = source_.records[std::next(twin)->record];
      throw InputError{
          fmt::format("{}: another image is also {}", catalogue->place_of(image->json, "image"), twin->name)};
    }
  }

  void warn_of_unlisted() {
    std::vector<std::string_view> unlisted;
    for (const std::string& name : request_.listing.images)
      if (!std::ranges::binary_search(dataset_.samples, name, {}, &Sample::name)) unlisted.push_back(name);
    if (!unlisted.empty())
      dataset_.warnings.push_back(fmt::format("left out {} images that {} does not list, such as {}", unlisted.size(),
                                              source_.all.size() == 1 ? source_.first->origin : "the COCO JSON",
                                              unlisted.front()));
  }

  const ReadRequest& request_;
  const std::filesystem::path& root_;
  Dataset dataset_;
  CocoSource source_;
};

}  // namespace

Dataset open_coco(const ReadRequest& request) { return CocoOpener{request}.open(); }

}  // namespace augmill
