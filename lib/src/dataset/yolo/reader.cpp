#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "augmill/error.hpp"
#include "dataset/masks/find_masks.hpp"
#include "dataset/names.hpp"
#include "dataset/pairing.hpp"
#include "dataset/text.hpp"
#include "dataset/yolo/format.hpp"
#include "dataset/yolo/rows.hpp"
#include "dataset/yolo/splits.hpp"
#include "dataset/yolo/writer.hpp"
#include "util/hash.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

class YoloReader final : public Reader {
 public:
  YoloReader(std::shared_ptr<const YoloSource> source, Categories categories, const ReadRequest& request)
      : source_(std::move(source)),
        categories_(std::move(categories)),
        stored_frame_(request.input.labels_in_stored_frame) {
    const YoloConfig& config = source_->config;
    settings_ = hash_of(fmt::format("{} {} {} {}", config.task, config.keypoints, config.keypoint_fields,
                                    fmt::join(config.flip_index, " ")));
  }

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const Sidecar& sidecar = *sample.object_file();
    const std::string text = sidecar.file.empty() ? "" : read_text(sidecar.file, sidecar.name);
    Annotations annotations =
        parse_yolo_rows(text, sidecar.name, frame_of(image, stored_frame_), source_->config, categories_);
    annotations.hash = hash_of(text, settings_);
    return annotations;
  }

  [[nodiscard]] std::unique_ptr<Writer> mirror(const WriteRequest& request) const override {
    return make_yolo_mirror(request);
  }

 private:
  std::shared_ptr<const YoloSource> source_;
  Categories categories_;
  bool stored_frame_;
  std::uint64_t settings_ = 0;
};

// Under labels/ for an image under images/, even if INPUT is that folder or in it; beside the image; or as Darknet has
// it.
std::vector<PairedFile> row_file_candidates(const Sample& sample) {
  const std::string file = fmt::format("{}.txt", without_extension(spelled_out(sample.file).native()));
  const std::string name = fmt::format("{}.txt", without_extension(sample.name));
  std::vector<PairedFile> candidates;
  const auto add_under_labels = [&](std::string_view folder) {
    if (auto moved = with_folder(file, folder, "labels"))
      candidates.push_back({std::move(*moved), with_folder(name, folder, "labels").value_or(name)});
  };
  add_under_labels("images");
  candidates.push_back({file, name});
  add_under_labels("JPEGImages");
  return candidates;
}

// Ultralytics looks under labels/ for an image under images/, wherever the input had the file.
std::string row_folder_for(const Sample& sample, const PairedFile& rows) {
  const bool is_usual = ('/' + sample.output).find("/images/") != std::string::npos;
  if (is_usual) return folder_prefix(*with_folder(sample.output, "images", "labels"));
  const std::string_view moved_by =
      std::string_view{sample.output}.substr(0, sample.output.size() - sample.name.size());
  return rows.file.empty() ? folder_prefix(sample.output) : fmt::format("{}{}", moved_by, folder_prefix(rows.name));
}

class YoloOpener {
 public:
  explicit YoloOpener(const ReadRequest& request) : request_(request) {}

  Dataset open() && {
    const std::filesystem::path& path = request_.input.path;
    if (is_yaml(path)) {
      read_config(path);
      add_splits(find_splits(path, source_.config, [this](const auto& folder) { return images_in(folder); }));
    } else {
      dataset_ = listed_dataset(request_);
      dataset_.info.holds_out = false;
      borrow_config();
    }
    if (request_.input.format == "yolo-obb") source_.config.task = "obb";
    pair_rows();
    describe();
    const auto source = std::make_shared<const YoloSource>(std::move(source_));
    dataset_.info.native = source;
    dataset_.reader = std::make_unique<YoloReader>(source, dataset_.info.categories, request_);
    return std::move(dataset_);
  }

 private:
  void warn(std::string warning) { dataset_.warnings.push_back(std::move(warning)); }

  std::vector<std::string> images_in(const std::filesystem::path& folder) {
    Listing listing = list_folder(folder, request_.output);
    std::ranges::move(listing.warnings, std::back_inserter(dataset_.warnings));
    if (!request_.input.masks.empty()) leave_out_masks(folder, request_.input, listing.images);
    return std::move(listing.images);
  }

  void read_config(const std::filesystem::path& file) {
    dataset_.files.push_back(file);
    source_.yaml = read_text(file, file.native());
    source_.config = parse_yolo_config(source_.yaml, file.native());
    if (const auto& names = source_.config.names; !names.empty() && names.rbegin()->first >= std::ssize(names))
      warn(file.native() + ": the ids in names have gaps; they are kept, but Ultralytics refuses gaps");
  }

  // A folder's own data.yaml still says what its rows mean.
  void borrow_config() {
    for (const auto& file : files_in(request_.input.path, {".yaml", ".yml"})) {
      if (lowered(read_text(file, file.native())).find("train:") == std::string::npos) continue;
      read_config(file);
      warn(fmt::format("every image in the folder is augmented\n  give {} as INPUT for train alone", file.native()));
      return;
    }
  }

  void add_splits(const FoundSplits& found) {
    for (const auto& folder : {found.root, request_.input.path.parent_path() / "."})
      if (!request_.output.empty() && resolved(request_.output) == resolved(folder))
        throw UsageError{fmt::format("{}: OUTPUT is the folder of the dataset itself", request_.output.native())};
    std::ranges::copy(found.warnings, std::back_inserter(dataset_.warnings));

    const FoundSplit& train = found.splits.front();
    const std::set<std::string_view> listed{train.listed.begin(), train.listed.end()};
    const auto in_train = [&](const std::string& name) {
      return listed.contains(name) ||
             std::ranges::any_of(train.folders, [&](const std::string& folder) { return name.starts_with(folder); });
    };
    for (const FoundSplit& split : found.splits) {
      // A split that shares files with train moves to a folder of its own, or it would hold the augmented images.
      const bool moves = &split != &train && (std::ranges::any_of(split.in_folders, in_train) ||
                                              std::ranges::any_of(split.listed, in_train));
      add_split(found.root, split, moves ? split.key + '/' : "");
    }
    auto& samples = dataset_.samples;
    std::ranges::sort(samples, {}, [](const Sample& one) {
      return std::tuple<const std::string&, bool, const std::string&, Split>{one.name, one.split != Split::train,
                                                                             one.output, one.split};
    });
    samples.erase(std::ranges::unique(samples, {}, &Sample::output).begin(), samples.end());
  }

  void add_split(const std::filesystem::path& root, const FoundSplit& found, const std::string& prefix) {
    const Split split = split_named(found.key).value_or(Split::minival);
    std::set<std::string_view> shared;
    for (const auto* names : {&found.in_folders, &found.listed})
      for (const std::string& name : *names) {
        Sample& sample = dataset_.samples.emplace_back(sample_at(root.native(), name));
        sample.split = split;
        sample.output.insert(0, prefix);
        if (found.folders.size() == 1 && names == &found.in_folders)
          sample.layout_length = found.folders.front().size();
        if (split != Split::train && held_out_.emplace(sample.output, split).first->second != split)
          shared.insert(name);
      }
    if (!shared.empty())
      warn(fmt::format("{} images of {} are in two splits, such as {}", shared.size(), found.key, *shared.begin()));

    YoloSplit written{found.key};
    for (const std::string& folder : found.folders) {
      const std::string path = prefix + folder;
      written.entries.push_back(path.empty() ? "." : path.substr(0, path.size() - 1));
    }
    if (found.in_folders.empty()) written.entries.clear();  // OUTPUT will not have them.
    if (!found.listed.empty()) written.entries.push_back(found.key + ".txt");
    for (const std::string& name : found.listed) source_.lists[found.key + ".txt"].members.insert(prefix + name);
    if (!written.entries.empty()) source_.splits.push_back(std::move(written));
  }

  void pair_rows() {
    std::vector<PairedFile> paired = pair_files(dataset_.samples, row_file_candidates);
    if (!paired.empty() && std::ranges::all_of(paired, &std::string::empty, &PairedFile::file))
      warn(fmt::format("no image has a label file, such as {}; all count as background", paired.front().name));
    for (auto rows = paired.begin(); Sample & sample : dataset_.samples) {
      std::string folder = row_folder_for(sample, *rows);
      sample.sidecars.push_back({{}, std::move(rows->file), std::move(rows->name), std::move(folder), ".txt"});
      ++rows;
    }
    // A list leaves images out on purpose.
    if (auto orphans = source_.lists.empty() ? warn_of_orphans(dataset_.samples, ".txt") : std::nullopt) warn(*orphans);
  }

  void describe() {
    const YoloConfig& config = source_.config;
    DatasetInfo& info = dataset_.info;
    info.format = config.task == "obb" ? "yolo-obb" : "yolo";
    info.kind = LabelKind::objects;
    info.lists_categories = !config.names.empty();
    for (const auto& [id, name] : config.names) info.categories.add(yolo_category(id, config));
    if (config.names.empty() && config.keypoints > 0) info.categories.add(yolo_category(0, config));
  }

  const ReadRequest& request_;
  Dataset dataset_;
  YoloSource source_;
  std::map<std::string, Split> held_out_;  // By place in OUTPUT.
};

}  // namespace

Dataset open_yolo(const ReadRequest& request) { return YoloOpener{request}.open(); }

}  // namespace augmill
