#include <fmt/core.h>

#include <algorithm>

#include "augmill/error.hpp"
#include "dataset/coco/format.hpp"
#include "dataset/coco/records.hpp"
#include "dataset/coco/writer.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"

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

class CocoOpener {
 public:
  explicit CocoOpener(const ReadRequest& request) : request_(request), root_(request.input.path) {}

  Dataset open() && {
    dataset_.info = {
        .format = "coco", .kind = LabelKind::objects, .lists_categories = true, .has_index = true, .holds_out = false};
    read_file(annotations_file());
    sort_samples();
    warn_of_unlisted();
    const auto source = std::make_shared<const CocoSource>(std::move(source_));
    dataset_.info.native = source;
    dataset_.reader = std::make_unique<CocoReader>(source, request_);
    return std::move(dataset_);
  }

 private:
  [[nodiscard]] std::filesystem::path annotations_file() const {
    if (!is_folder(root_))
      throw UsageError{fmt::format("{}: with COCO labels, INPUT is the folder of the images", root_.native())};
    if (!request_.input.annotations.empty()) return request_.input.annotations;
    if (const auto files = files_in(root_, {".json"}); files.size() == 1) return files.front();
    throw UsageError{"--labels coco needs --annotations FILE, unless INPUT holds exactly one JSON file"};
  }

  // Always a name inside INPUT, whatever file_name says. If there is no such image, it fails when it is read.
  [[nodiscard]] std::string name_of(const CocoImage& image, const CocoCatalogue& catalogue) const {
    std::string path = std::filesystem::path{with_slashes(image.file_name)}.lexically_normal();
    const std::string last{last_part(path)};
    if (!stays_inside(last) || path.find('\0') != std::string::npos)
      throw InputError{catalogue.place_of(image.json, "image") + ": its file_name names no file"};
    if (path == last) return path;
    return find_by_end(root_, path).value_or(stays_inside(path) ? path : last);
  }

  void read_file(const std::filesystem::path& file) {
    dataset_.files.push_back(file);
    const std::shared_ptr<const CocoCatalogue> catalogue =
        parse_coco(read_text(file, file.native()), file.filename().native(), dataset_.info.categories);
    source_.first = catalogue;
    std::ranges::copy(catalogue->warnings, std::back_inserter(dataset_.warnings));

    std::size_t shortened = 0;
    for (const CocoImage& image : catalogue->images) {
      const std::string name = name_of(image, *catalogue);
      if (!with_slashes(image.file_name).ends_with(name) || image.file_name.size() > name.size() + 2) ++shortened;
      Sample& sample = dataset_.samples.emplace_back(sample_at(root_.native(), name));
      sample.output.insert(0, "images/");
      sample.record = source_.records.size();
      source_.records.push_back({catalogue, &image});
    }
    if (shortened > 0)
      dataset_.warnings.push_back(fmt::format(
          "{} file_names are not paths inside INPUT, and are taken without their first folders", shortened));
    if (!dataset_.samples.empty() && std::ranges::none_of(dataset_.samples, is_there, &Sample::file))
      throw UsageError{fmt::format(
          "{}: has none of the images of {}, such as {}\n  INPUT is the folder that each file_name starts from",
          root_.native(), catalogue->origin, dataset_.samples.front().name)};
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
                                              source_.first->origin, unlisted.front()));
  }

  const ReadRequest& request_;
  const std::filesystem::path& root_;
  Dataset dataset_;
  CocoSource source_;
};

}  // namespace

Dataset open_coco(const ReadRequest& request) { return CocoOpener{request}.open(); }

}  // namespace augmill
