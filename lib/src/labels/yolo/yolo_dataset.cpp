#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "augmill/error.hpp"
#include "labels/formats.hpp"
#include "labels/indexes.hpp"
#include "labels/names.hpp"
#include "labels/text.hpp"
#include "labels/yolo/rows.hpp"
#include "labels/yolo/splits.hpp"
#include "util/hash.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill::labels {
namespace {

class YoloLabels final : public ObjectLabels {
 public:
  YoloLabels(Scene scene, const LabelRules& rules, std::uint64_t hash, std::vector<YoloRow> rows,
             const YoloConfig& config, Sidecar sidecar)
      : ObjectLabels(std::move(scene), rules, hash),
        rows_(std::move(rows)),
        config_(config),
        sidecar_(std::move(sidecar)) {}

 private:
  void write(const PlannedOutput& variant, Followed& followed) const override {
    const std::string text = format_yolo_rows(rows_, config_, followed);
    followed.report.files.push_back({sidecar_.output_for(variant.output), {text.begin(), text.end()}});
  }

  std::vector<YoloRow> rows_;
  const YoloConfig& config_;
  Sidecar sidecar_;
};

class YoloDataset final : public LabelledDataset {
 public:
  explicit YoloDataset(Request request) : LabelledDataset(std::move(request)) {
    const std::filesystem::path& path = request_.input.path;
    if (is_yaml(path)) {
      read_config(path);
      add_splits(find_splits(path, config_, [this](const auto& folder) { return images_in(folder); }));
    } else {
      find_items("");
      borrow_config();
    }
    if (request_.input.labels == LabelFormat::yolo_obb) config_.task = "obb";
    if (config_.keypoints > 1 && config_.flip_index.empty() && may_mirror(request_.recipe))
      throw UsageError{
          "the recipe mirrors images, but the data.yaml has no flip_idx to say which keypoints are left and right\n"
          "  add flip_idx, or take the flips and transposes out of the recipe"};
    settings_ = hash_of(fmt::format("{} {} {} {}", config_.task, config_.keypoints, config_.keypoint_fields,
                                    fmt::join(config_.flip_index, " ")));
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> all = warnings_;
    const auto [missing, orphans] = pairing();
    if (orphans && lists_.empty()) all.push_back(*orphans);  // A list leaves images out on purpose.
    if (missing == items_.size() && missing > 0)
      all.push_back(fmt::format("no image has a label file, such as {}; all count as background",
                                object_file(items_.front())->name));
    return all;
  }

  [[nodiscard]] std::vector<std::string> index_paths() const override {
    std::vector<std::string> paths;
    if (!splits_.empty()) paths.emplace_back("data.yaml");
    for (const auto& [path, members] : lists_) paths.push_back(shard_path(path, request_.shard));
    return paths;
  }

  [[nodiscard]] std::vector<std::string> finish(std::span<const CompletedOutput> outputs, int jobs,
                                                const WriteFile& write) const override {
    if (!splits_.empty())
      write("data.yaml", [&](const Append& append) { append(rewrite_yolo_config(yaml_, splits_)); });
    for (const auto& [path, members] : lists_) {
      std::vector<std::string> lines;
      for (const CompletedOutput& output : outputs)
        if (members.contains(items_[output.item].output)) lines.push_back("./" + output.output);
      write_list(write, shard_path(path, request_.shard), std::move(lines));
    }
    return LabelledDataset::finish(outputs, jobs, write);
  }

 private:
  void read_config(const std::filesystem::path& file) {
    yaml_ = as_text(read_named(file, file.native()));
    config_ = parse_yolo_config(yaml_, file.native());
    if (!config_.names.empty() && config_.names.rbegin()->first >= std::ssize(config_.names))
      warnings_.push_back(file.native() + ": the ids in names have gaps; they are kept, but Ultralytics refuses gaps");
  }

  // A folder's own data.yaml still says what its rows mean.
  void borrow_config() {
    for (const auto& file : files_in(request_.input.path, {".yaml", ".yml"})) {
      if (lowered(as_text(read_named(file, file.native()))).find("train:") == std::string::npos) continue;
      read_config(file);
      warnings_.push_back(
          fmt::format("every image in the folder is augmented\n  give {} as INPUT for train alone", file.native()));
      return;
    }
  }

  void add_splits(const FoundSplits& found) {
    for (const auto& folder : {found.root, request_.input.path.parent_path() / "."})
      if (!request_.output.empty() && resolved(request_.output) == resolved(folder))
        throw UsageError{fmt::format("{}: OUTPUT is the folder of the dataset itself", request_.output.native())};
    warnings_.insert(warnings_.end(), found.warnings.begin(), found.warnings.end());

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
    const auto order = [](const Sample& item) {
      return std::tuple<const std::string&, bool, const std::string&>{item.name, !item.augment, item.output};
    };
    std::ranges::sort(items_, {}, order);
    items_.erase(std::ranges::unique(items_, {}, order).begin(), items_.end());
  }

  void add_split(const std::filesystem::path& root, const FoundSplit& split, const std::string& prefix) {
    std::set<std::string_view> shared;
    for (const auto* names : {&split.in_folders, &split.listed})
      for (const std::string& name : *names) {
        items_.push_back({name, root / name, prefix + name, split.key == "train"});
        if (split.key != "train" && held_out_in_.emplace(prefix + name, split.key).first->second != split.key)
          shared.insert(name);
      }
    if (!shared.empty())
      warnings_.push_back(
          fmt::format("{} images of {} are in two splits, such as {}", shared.size(), split.key, *shared.begin()));

    YoloSplit written{split.key};
    for (const std::string& folder : split.folders) {
      const std::string path = prefix + folder;
      written.entries.push_back(path.empty() ? "." : path.substr(0, path.size() - 1));
    }
    if (split.in_folders.empty()) written.entries.clear();  // OUTPUT will not have them.
    if (!split.listed.empty()) written.entries.push_back(split.key + ".txt");
    for (const std::string& name : split.listed) lists_[split.key + ".txt"].insert(prefix + name);
    if (!written.entries.empty()) splits_.push_back(std::move(written));
  }

  // Under labels/ for an image under images/, even if INPUT is that folder or in it; otherwise beside the image.
  [[nodiscard]] std::optional<Sidecar> object_file(const Sample& item) const override {
    const auto label_of = [](std::string_view image, bool beside) {
      const std::string moved = with_folder(image, "images", beside ? "images" : "labels").value_or(std::string{image});
      return fmt::format("{}.txt", without_extension(moved));
    };
    const auto sidecar = [&](bool beside) {
      return Sidecar{label_of(spelled_out(item.file).native(), beside), label_of(item.name, beside),
                     folder_prefix(label_of(item.output, false)), ".txt"};
    };
    Sidecar usual = sidecar(false);
    if (is_there(usual.file)) return usual;
    Sidecar beside = sidecar(true);
    return is_there(beside.file) ? beside : usual;
  }

  [[nodiscard]] std::unique_ptr<ImageLabels> objects(std::size_t item, const EncodedImage& source) const override {
    Sidecar sidecar = *object_file(items_[item]);
    const std::string text = is_there(sidecar.file) ? as_text(read_named(sidecar.file, sidecar.name)) : "";
    Scene scene{frame_of(source, request_.input.labels_in_stored_frame)};
    auto rows = parse_yolo_rows(text, sidecar.name, config_, scene);
    return std::make_unique<YoloLabels>(std::move(scene), request_.recipe.labels, hash_of(text, settings_),
                                        std::move(rows), config_, std::move(sidecar));
  }

  std::string yaml_;
  YoloConfig config_;
  std::uint64_t settings_ = 0;
  std::vector<YoloSplit> splits_;                       // As OUTPUT has them. None without a data.yaml.
  std::map<std::string, std::set<std::string>> lists_;  // The items of each list file, by their place in OUTPUT.
};

}  // namespace

std::unique_ptr<LabelledDataset> open_yolo(Request request) {
  return std::make_unique<YoloDataset>(std::move(request));
}

}  // namespace augmill::labels
