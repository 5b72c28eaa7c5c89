#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "augmill/error.hpp"
#include "labels/formats.hpp"
#include "labels/indexes.hpp"
#include "labels/names.hpp"
#include "labels/text.hpp"
#include "labels/voc/annotation.hpp"
#include "util/unicode.hpp"

namespace augmill::labels {
namespace {

// "val" or "test", for a folder or an image set that is named for one; otherwise empty.
std::string held_out_split(std::string_view name) {
  const std::string split = lowered(name);
  if (split == "val" || split == "valid" || split == "validation") return "val";
  return split == "test" ? split : "";
}

// The last two are those of older versions of labelme.
constexpr std::array mask_folders{"SegmentationClass", "SegmentationObject", "SegmentationClassPNG",
                                  "SegmentationObjectPNG"};

bool in_folder(std::string_view name, std::string_view folder) { return with_folder(name, folder, "").has_value(); }

// A file in ImageSets: a line for each image, with its id and perhaps a flag.
struct ImageSet {
  std::string path;
  std::multimap<std::size_t, std::string> lines;  // What follows the id, by item.
};

class VocDataset final : public LabelledDataset {
 public:
  explicit VocDataset(Request request) : LabelledDataset(std::move(request)), root_(request_.input.path) {
    if (!is_folder(root_)) throw UsageError{fmt::format("{}: with VOC labels, INPUT is a folder", root_.native())};
    find_items("");
    keep_photographs();
    const auto has_labels = [this](const Sample& item) {
      return is_there(object_file(item)->file) || !mask_files(item).empty();
    };
    if (!items_.empty() && std::ranges::none_of(items_, has_labels))
      throw UsageError{
          fmt::format("{}: has no VOC labels, such as {}\n  INPUT is the folder that holds JPEGImages and Annotations",
                      root_.native(), object_file(items_.front())->name)};

    std::map<std::string, std::map<std::string, std::size_t, std::less<>>> ids_by_root;
    for (std::size_t item = 0; item < items_.size(); ++item) {
      const std::string& name = items_[item].name;
      const auto [root, id] = root_and_id(name);
      ids_by_root[root].emplace(id, item);
      for (const auto& folder : std::filesystem::path{name}.parent_path())
        if (const std::string split = held_out_split(folder.native()); !split.empty()) hold_out(item, split);
    }
    for (const auto& [root, ids] : ids_by_root) {
      read_sets(root + "ImageSets/", ids);
      for (const std::string& name : {root + "labelmap.txt", root + "class_names.txt"})
        if (is_there(root_ / name)) legends_[name] = as_text(read_named(root_ / name, name));
    }
    if (!items_.empty() && std::ranges::none_of(items_, &Sample::augment))
      warnings_.emplace_back("every image is in a val or test split, so none is augmented");
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> all = warnings_;
    const auto [missing, orphans] = pairing();
    if (orphans) all.push_back(*orphans);
    if (missing > 0 && missing < items_.size())
      all.push_back(fmt::format("{} images have no XML file, and get none", missing));
    return all;
  }

  [[nodiscard]] std::vector<std::string> index_paths() const override {
    std::vector<std::string> paths;
    paths.reserve(legends_.size() + sets_.size());
    for (const auto& [path, text] : legends_) paths.push_back(path);
    for (const ImageSet& set : sets_) paths.push_back(shard_path(set.path, request_.shard));
    return paths;
  }

  [[nodiscard]] std::vector<std::string> finish(std::span<const CompletedOutput> outputs, int jobs,
                                                const WriteFile& write) const override {
    for (const auto& legend : legends_) write(legend.first, [&](const Append& append) { append(legend.second); });
    for (const ImageSet& set : sets_) {
      std::vector<std::string> lines;
      for (const CompletedOutput& output : outputs)
        for (auto [line, end] = set.lines.equal_range(output.item); line != end; ++line)
          lines.push_back(root_and_id(output.output).second + line->second);
      write_list(write, shard_path(set.path, request_.shard), std::move(lines));
    }
    return LabelledDataset::finish(outputs, jobs, write);
  }

 private:
  void hold_out(std::size_t item, const std::string& split) {
    items_[item].augment = false;
    held_out_in_.emplace(items_[item].output, split);
  }

  // Masks are images too, and so are the renderings that labelme puts beside them.
  void keep_photographs() {
    const auto in_place = [](const Sample& item) { return in_folder(item.name, "JPEGImages"); };
    const bool standard = std::ranges::any_of(items_, in_place);
    std::vector<std::string> others;
    std::erase_if(items_, [&](const Sample& item) {
      if (std::ranges::any_of(mask_folders, [&](const char* folder) { return in_folder(item.name, folder); }))
        return true;
      if (standard && !in_place(item)) others.push_back(item.name);
      return standard && !in_place(item);
    });
    if (!others.empty())
      warnings_.push_back(
          fmt::format("left out {} images outside JPEGImages, such as {}", others.size(), others.front()));
  }

  // "VOC2012/" and "2007_000032" of "VOC2012/JPEGImages/2007_000032.jpg".
  static std::pair<std::string, std::string> root_and_id(std::string_view image) {
    const std::string stem{without_extension(image)};
    for (const std::string folder : {"/JPEGImages/", "/images/"})
      if (const std::size_t at = ('/' + stem).rfind(folder); at != std::string::npos)
        return {stem.substr(0, at), stem.substr(at + folder.size() - 1)};
    return {"", stem};
  }

  void read_sets(const std::string& folder, const std::map<std::string, std::size_t, std::less<>>& ids) {
    std::set<std::string> places{folder};
    std::error_code error;
    for (std::filesystem::directory_iterator entry{root_ / folder, error}, end; !error && entry != end;
         entry.increment(error))
      if (is_folder(*entry)) places.insert(folder + entry->path().filename().native() + '/');

    for (const std::string& place : places) {
      std::set<std::size_t> trained, held_out;
      for (const auto& file : files_in(root_ / place, {".txt"})) {
        const std::string split = held_out_split(file.stem().native());
        for (const auto& [item, rest] : read_set(place + file.filename().native(), ids).lines) {
          if (lowered(file.stem().native()) == "train") trained.insert(item);
          if (split.empty()) continue;
          held_out.insert(item);
          hold_out(item, split);
        }
      }
      std::erase_if(trained, [&](std::size_t item) { return !held_out.contains(item); });
      if (!trained.empty())
        warnings_.push_back(fmt::format("{} images are in two splits of {}, such as {}; they are not augmented",
                                        trained.size(), place, items_[*trained.begin()].name));
    }
  }

  const ImageSet& read_set(const std::string& path, const std::map<std::string, std::size_t, std::less<>>& ids) {
    ImageSet& set = sets_.emplace_back(ImageSet{path});
    const std::string text = as_text(read_named(root_ / path, path));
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
      warnings_.push_back(
          fmt::format("left out {} lines of {} that name no image, such as {}", unknown.size(), path, unknown.front()));
    return set;
  }

  [[nodiscard]] Sidecar sidecar_at(const std::string& image, const char* extension) const {
    const std::string name = fmt::format("{}{}", without_extension(image), extension);
    return {root_ / name, name, folder_prefix(name), extension, true};
  }

  // In Annotations, or as the tools that only borrow VOC's XML lay it out.
  [[nodiscard]] std::optional<Sidecar> object_file(const Sample& item) const override {
    std::optional<Sidecar> first;
    for (const auto& place :
         {with_folder(item.name, "JPEGImages", "Annotations"), with_folder(item.name, "images", "annotations"),
          with_folder(item.name, "images", "Annotations"), with_folder(item.name, "images", "labels"),
          std::optional{item.name}, std::optional{"Annotations/" + item.name}}) {
      if (!place) continue;
      Sidecar sidecar = sidecar_at(*place, ".xml");
      if (is_there(sidecar.file)) return sidecar;
      if (!first) first = std::move(sidecar);
    }
    return first;
  }

  [[nodiscard]] std::vector<Sidecar> mask_files(const Sample& item) const override {
    std::vector<Sidecar> masks = LabelledDataset::mask_files(item);
    for (const char* folder : mask_folders)
      if (const auto place = with_folder(item.name, "JPEGImages", folder))
        if (Sidecar sidecar = sidecar_at(*place, ".png"); is_there(sidecar.file)) masks.push_back(std::move(sidecar));
    return masks;
  }

  [[nodiscard]] std::unique_ptr<ImageLabels> objects(std::size_t item, const EncodedImage& source) const override {
    const Sidecar sidecar = *object_file(items_[item]);
    if (!is_there(sidecar.file)) return nullptr;
    return parse_voc(read_named(sidecar.file, sidecar.name), sidecar, source, request_.input, request_.recipe.labels);
  }

  std::filesystem::path root_;
  std::vector<ImageSet> sets_;
  std::map<std::string, std::string> legends_;  // What the values of the masks mean, as CVAT and labelme write it.
};

}  // namespace

std::unique_ptr<LabelledDataset> open_voc(Request request) { return std::make_unique<VocDataset>(std::move(request)); }

}  // namespace augmill::labels
