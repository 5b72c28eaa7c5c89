#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "augmill/error.hpp"
#include "dataset/masks/find_masks.hpp"
#include "dataset/names.hpp"
#include "dataset/pairing.hpp"
#include "dataset/pairs.hpp"
#include "dataset/text.hpp"
#include "dataset/unread_images.hpp"
#include "dataset/yolo/darknet.hpp"
#include "dataset/yolo/find_files.hpp"
#include "dataset/yolo/format.hpp"
#include "dataset/yolo/rows.hpp"
#include "dataset/yolo/splits.hpp"
#include "dataset/yolo/writer.hpp"
#include "util/hash.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

class YoloReader final : public Reader {
 public:
  YoloReader(std::shared_ptr<const YoloSource> source, Categories categories, const ReadRequest& request)
      : source_(std::move(source)),
        categories_(std::move(categories)),
        stored_frame_(request.input.labels_in_stored_frame),
        requires_names_(request.recipe.require_class_names) {
    const YoloConfig& config = source_->config;
    settings_ = hash_of(fmt::format("{} {} {} {}", config.task, config.keypoints, config.keypoint_fields,
                                    fmt::join(config.flip_index, " ")));
  }

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const Sidecar& sidecar = *sample.object_file();
    const std::string text = sidecar.file.empty() ? "" : read_text(sidecar.file, sidecar.name, max_label_file_bytes);
    Annotations annotations = parse_yolo_rows(text, sidecar.name, frame_of(image, stored_frame_), source_->config,
                                              categories_, requires_names_);
    annotations.hash = hash_of(text, settings_);
    return annotations;
  }

  [[nodiscard]] std::unique_ptr<Writer> mirror(const WriteRequest& request) const override {
    return make_yolo_mirror(request);
  }

 private:
  std::shared_ptr<const YoloSource> source_;
  Categories categories_;
  bool stored_frame_, requires_names_;
  std::uint64_t settings_ = 0;
};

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
    if (const std::filesystem::path& path = request_.input.path; is_yaml(path))
      open_config(path);
    else if (is_yolo_index(path))
      open_darknet(spelled_out(path).parent_path());
    else
      open_folder();
    set_task();
    const bool has_rows = pair_rows();
    describe();
    add_semantic_masks(has_rows);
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
    std::ranges::move(listing.unread, std::back_inserter(listing.images));  // Those of train are removed later.
    if (!request_.input.masks.empty()) leave_out_masks(folder, request_.input, listing.images);
    leave_out_pairs(folder, request_.input, listing.images);
    return std::move(listing.images);
  }

  void read_config(const std::filesystem::path& file) {
    dataset_.files.push_back(file);
    source_.yaml = read_text(file, file.native(), max_config_bytes);
    source_.config = parse_yolo_config(source_.yaml, file.native());
    for (const auto& [id, name] : source_.config.names) check_class_name(name, file.native());
    if (const auto& names = source_.config.names; !names.empty() && names.rbegin()->first >= std::ssize(names))
      warn(file.native() + ": the ids in names have gaps; they are kept, but Ultralytics refuses gaps");
  }

  void open_config(const std::filesystem::path& file) {
    read_config(file);
    const FoundSplits found =
        find_splits(file, source_.config, [this](const auto& folder) { return images_in(folder); });
    refuse_as_output(found.root);
    refuse_as_output(file.parent_path() / ".");
    add_splits(found);
  }

  void open_darknet(const std::filesystem::path& root) {
    refuse_as_output(root);
    Listing listing = list_folder(root, request_.output);
    admit_unread(listing);
    dataset_ = listed_dataset({{.path = root}, request_.recipe, listing, request_.output});
    read_darknet_files(root, listing, dataset_, source_);
  }

  void open_folder() {
    const std::filesystem::path& root = request_.input.path;
    const std::vector<std::filesystem::path> configs = yolo_configs_in(root);
    if (request_.follows_layout && configs.size() > 1)
      throw UsageError{fmt::format("{}: holds both {} and {}\n  give {} as INPUT, or the other", root.native(),
                                   configs[0].filename().native(), configs[1].filename().native(),
                                   shell_word(configs[0].native()))};
    if (request_.follows_layout && !configs.empty()) {
      open_config(configs.front());
      return;
    }
    dataset_ = listed_dataset(request_);
    dataset_.info.holds_out = false;
    if (configs.empty()) {
      read_darknet_files(root, request_.listing, dataset_, source_);
      return;
    }
    read_config(configs.front());  // It still says what the rows mean.
    warn(fmt::format("the splits in the data.yaml are not read, and OUTPUT gets none\n  give {} as INPUT for those",
                     shell_word(configs.front().native())));
  }

  void refuse_as_output(const std::filesystem::path& folder) const {
    if (!request_.output.empty() && resolved(request_.output) == resolved(folder))
      throw UsageError{fmt::format("{}: OUTPUT is the folder of the dataset itself", request_.output.native())};
  }

  void set_task() {
    const std::string& format = request_.input.format;
    if (format == "yolo-obb") source_.config.task = "obb";
    if (format == "yolo-seg") source_.config.task = "segment";
    if (format == "yolo-pose" && source_.config.keypoints == 0)
      throw UsageError{"--labels yolo-pose needs a data.yaml with kpt_shape, which says how many keypoints a row has"};
  }

  void take_names_as_legend() {
    DatasetInfo& info = dataset_.info;
    info.kind = LabelKind::masks;
    if (source_.config.names.empty()) return;
    info.mask_names.clear();
    info.mask_colors.clear();
    info.legend_warning.clear();
    for (const auto& [id, name] : source_.config.names)
      if (id == std::ssize(info.mask_names)) info.mask_names.push_back(name);
  }

  // Ultralytics' semantic sets have masks, and perhaps no rows at all.
  void add_semantic_masks(bool has_rows) {
    const std::string& named = source_.config.masks_dir;
    const std::string folder = named.empty() ? "masks" : named;
    if (!request_.input.masks.empty()) {
      if (!named.empty() && named != "masks")
        warn("the masks_dir in the data.yaml is not that of OUTPUT, which is masks");
    } else if (!named.empty() || (!has_rows && !source_.splits.empty() && has_masks_beside(dataset_.samples, folder))) {
      if (!has_rows)
        for (Sample& sample : dataset_.samples) sample.sidecars.back().output_extension.clear();
      add_masks_beside(dataset_, request_.input, folder);
      if (!has_rows) take_names_as_legend();
      return;
    }
    if (!has_rows && has_depth_maps(dataset_))
      for (Sample& sample : dataset_.samples) sample.sidecars.back().output_extension.clear();
    else if (!has_rows && !dataset_.samples.empty())
      warn(fmt::format("no image has a label file, such as {}; all count as background",
                       dataset_.samples.front().sidecars.back().name));
  }

  void add_splits(const FoundSplits& found) {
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

  // Returns whether any image has a label file.
  bool pair_rows() {
    std::vector<PairedFile> paired = pair_files(dataset_.samples, row_file_candidates);
    const bool has_rows = !std::ranges::all_of(paired, &std::string::empty, &PairedFile::file);
    for (auto rows = paired.begin(); Sample & sample : dataset_.samples) {
      std::string folder = row_folder_for(sample, *rows);
      sample.sidecars.push_back({{}, std::move(rows->file), std::move(rows->name), std::move(folder), ".txt"});
      ++rows;
    }
    dataset_.picks_images = !source_.lists.empty();
    return has_rows;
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
