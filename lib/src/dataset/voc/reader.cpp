#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "augmill/error.hpp"
#include "dataset/masks/legend.hpp"
#include "dataset/names.hpp"
#include "dataset/pairing.hpp"
#include "dataset/probe.hpp"
#include "dataset/text.hpp"
#include "dataset/voc/format.hpp"
#include "dataset/voc/writer.hpp"
#include "dataset/voc/xml.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// The last two are those of older versions of labelme.
constexpr std::array voc_mask_folders{"SegmentationClass", "SegmentationObject", "SegmentationClassPNG",
                                      "SegmentationObjectPNG"};

bool in_folder(std::string_view name, std::string_view folder) { return with_folder(name, folder, "").has_value(); }

std::optional<Split> held_out_split(std::string_view name) {
  const auto split = split_named(name);
  return split == Split::train ? std::nullopt : split;
}

class VocReader final : public Reader {
 public:
  explicit VocReader(Input input) : input_(std::move(input)) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const Sidecar* xml = sample.object_file();
    if (xml == nullptr || xml->file.empty()) return Reader::read(sample, image);
    return parse_voc(read_named(xml->file, xml->name, max_label_file_bytes), xml->name, image, input_);
  }

  [[nodiscard]] std::unique_ptr<Writer> mirror(const WriteRequest& request) const override {
    return make_voc_mirror(request);
  }

 private:
  Input input_;
};

class VocOpener {
 public:
  explicit VocOpener(const ReadRequest& request)
      : request_(request), root_(request.input.path), dataset_(listed_dataset(request)), samples_(dataset_.samples) {}

  Dataset open() && {
    if (!is_folder(root_)) throw UsageError{fmt::format("{}: with VOC labels, INPUT is a folder", root_.native())};
    keep_photographs();
    for (const char* folder : voc_mask_folders) pair_masks(folder);
    const bool has_xml = pair_xml();
    read_splits();
    dataset_.info.format = "voc";
    dataset_.info.kind = has_xml ? LabelKind::objects : LabelKind::masks;
    dataset_.info.native = std::make_shared<const VocSource>(std::move(source_));
    dataset_.reader = std::make_unique<VocReader>(request_.input);
    return std::move(dataset_);
  }

 private:
  using Ids = std::map<std::string, std::uint32_t, std::less<>>;

  void warn(std::string warning) { dataset_.warnings.push_back(std::move(warning)); }

  // Masks are images too, and so are the renderings that labelme puts beside them.
  void keep_photographs() {
    const auto in_place = [](const Sample& sample) { return in_folder(sample.name, "JPEGImages"); };
    const bool standard = std::ranges::any_of(samples_, in_place);
    std::vector<std::string> others;
    std::erase_if(samples_, [&](const Sample& sample) {
      if (std::ranges::any_of(voc_mask_folders, [&](const char* folder) { return in_folder(sample.name, folder); }))
        return true;
      if (standard && !in_place(sample)) others.push_back(sample.name);
      return standard && !in_place(sample);
    });
    if (!others.empty())
      warn(fmt::format("left out {} images outside JPEGImages, such as {}", others.size(), others.front()));
  }

  [[nodiscard]] std::vector<PairedFile> candidates(std::initializer_list<std::optional<std::string>> places,
                                                   std::string_view extension) const {
    std::vector<PairedFile> files;
    for (const auto& place : places)
      if (place) {
        const std::string name = fmt::format("{}{}", without_extension(*place), extension);
        files.push_back({root_ / name, name});
      }
    return files;
  }

  // Returns how many were found. OUTPUT has only those.
  std::size_t add_sidecars(std::span<const PairedFile> paired, std::string_view layer, const char* extension) {
    std::size_t found = 0;
    for (std::size_t index = 0; index < paired.size(); ++index)
      if (const auto& [file, name] = paired[index]; !file.empty()) {
        samples_[index].sidecars.push_back({layer, file, name, folder_prefix(name), extension});
        ++found;
      }
    return found;
  }

  void pair_masks(const char* folder) {
    const auto is_mask = [&](const std::string& name) { return in_folder(name, folder); };
    if (std::ranges::none_of(request_.listing.images, is_mask)) return;
    const auto candidates_of = [&](const Sample& sample) {
      return candidates({with_folder(sample.name, "JPEGImages", folder)}, ".png");
    };
    const std::size_t found = add_sidecars(pair_files(samples_, candidates_of), folder, ".png");
    dataset_.info.has_masks |= found > 0 && std::string_view{folder}.starts_with("SegmentationClass");
  }

  // In Annotations, or as the tools that only borrow VOC's XML lay it out. Returns whether there is any.
  bool pair_xml() {
    const std::vector<PairedFile> paired = pair_files(samples_, [&](const Sample& sample) {
      const std::string& name = sample.name;
      return candidates({with_folder(name, "JPEGImages", "Annotations"), with_folder(name, "images", "annotations"),
                         with_folder(name, "images", "Annotations"), with_folder(name, "images", "labels"), name,
                         "Annotations/" + name},
                        ".xml");
    });
    const std::size_t found = add_sidecars(paired, {}, ".xml");
    const auto has_labels = [](const Sample& sample) { return !sample.sidecars.empty(); };
    if (!samples_.empty() && request_.input.masks.empty() && std::ranges::none_of(samples_, has_labels))
      throw UsageError{
          fmt::format("{}: has no VOC labels, such as {}\n  INPUT is the folder that holds JPEGImages and Annotations",
                      root_.native(), paired.front().name)};
    if (found > 0 && found < samples_.size())
      warn(fmt::format("{} images have no XML file, and get none", samples_.size() - found));
    return found > 0;
  }

  void read_splits() {
    std::map<std::string, Ids> ids_by_root;
    for (std::uint32_t record = 0; Sample & sample : samples_) {
      sample.record = record++;
      const auto [root, id] = voc_root_and_id(sample.name);
      ids_by_root[root].emplace(id, sample.record);
      for (const auto& folder : std::filesystem::path{sample.name}.parent_path())
        if (const auto split = held_out_split(folder.native())) hold_out(sample, *split);
    }
    for (const auto& [root, ids] : ids_by_root) {
      read_sets(root + "ImageSets/", ids);
      for (const std::string& name : {root + "labelmap.txt", root + "class_names.txt"})
        if (is_there(root_ / name)) parse_legend(source_.legends[name] = read_whole(name), name, dataset_.info);
    }
    if (!samples_.empty() && std::ranges::count(samples_, Split::train, &Sample::split) == 0)
      warn("every image is in a val or test split, so none is augmented");
  }

  static void hold_out(Sample& sample, Split split) {
    if (sample.split == Split::train) sample.split = split;
  }

  std::string read_whole(const std::string& name) {
    dataset_.files.push_back(root_ / name);
    return read_text(root_ / name, name);
  }

  void read_sets(const std::string& folder, const Ids& ids) {
    std::set<std::string> places{folder};
    std::error_code error;
    for (std::filesystem::directory_iterator entry{root_ / folder, error}, end; !error && entry != end;
         entry.increment(error))
      if (is_folder(*entry) || (!entry->path().has_extension() && !entry->exists()))
        places.insert(folder + entry->path().filename().native() + '/');
    for (const std::string& place : places)
      if (std::filesystem::directory_iterator{root_ / place, error}; error && is_there((root_ / place).parent_path()))
        throw InputError{fmt::format("{}: cannot be read, so the splits are not known: {}", place, error.message())};

    for (const std::string& place : places) {
      std::set<std::uint32_t> trained, held_out;
      for (const auto& file : files_in(root_ / place, {".txt"})) {
        const auto split = split_named(file.stem().native());
        for (const auto& [record, rest] : read_set(place + file.filename().native(), ids).lines) {
          if (!split) break;
          (split == Split::train ? trained : held_out).insert(record);
          hold_out(samples_[record], *split);
        }
      }
      std::erase_if(trained, [&](std::uint32_t record) { return !held_out.contains(record); });
      if (!trained.empty())
        warn(fmt::format("{} images are in two splits of {}, such as {}; they are not augmented", trained.size(), place,
                         samples_[*trained.begin()].name));
    }
  }

  const VocImageSet& read_set(const std::string& path, const Ids& ids) {
    VocImageSet& set = source_.sets.emplace_back(VocImageSet{path});
    const std::string text = read_whole(path);
    std::vector<std::string_view> unknown;
    for (const std::string_view line : lines_of(text)) {
      if (line.empty()) continue;
      // An id may have spaces in it, and some tools write it with its extension.
      const std::string_view word = ids.contains(line) ? line : words_of(line).front();
      const auto id = ids.contains(word) ? ids.find(word) : ids.find(without_extension(word));
      if (id == ids.end())
        unknown.push_back(word);
      else
        set.lines.emplace(id->second, line.substr(word.size()));
    }
    if (!unknown.empty())
      warn(
          fmt::format("left out {} lines of {} that name no image, such as {}", unknown.size(), path, unknown.front()));
    return set;
  }

  const ReadRequest& request_;
  const std::filesystem::path& root_;
  Dataset dataset_;
  std::vector<Sample>& samples_;
  VocSource source_;
};

}  // namespace

std::optional<Detection> detect_voc(const Input& input, const Listing& listing) {
  const auto is_voc = [&](const std::string& name) {
    const std::string text = beginning_of(input.path / name);
    return text.find("<annotation") != std::string::npos && text.find("<annotations") == std::string::npos;
  };
  if (const auto xml = probe(listing.others, ".xml", is_voc)) return detected(input, "voc", *xml);
  const auto is_mask = [](const std::string& name) { return in_folder(name, "SegmentationClass"); };
  if (const auto mask = std::ranges::find_if(listing.images, is_mask); mask != listing.images.end())
    return detected(input, "voc", *mask);

  // INPUT may be JPEGImages itself.
  for (const std::string folder : {"../Annotations/", "../annotations/"}) {
    const auto xml_of = [&](const std::string& image) {
      return fmt::format("{}{}.xml", folder, without_extension(image));
    };
    if (const auto image = probe(listing.images, "", [&](const std::string& name) { return is_voc(xml_of(name)); }))
      return Detection{xml_of(*image),
                       shell_word(spelled_out(input.path).parent_path().native()) + " as INPUT, with --labels voc"};
  }
  return std::nullopt;
}

Dataset open_voc(const ReadRequest& request) { return VocOpener{request}.open(); }

}  // namespace augmill
