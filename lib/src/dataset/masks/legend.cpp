// Finds the files that name the classes of a dataset's masks.

#include "dataset/masks/legend.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/layout/file_kinds.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/masks/legend_file.hpp"
#include "dataset/masks/legend_rule.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "dataset/yolo/data_yaml.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// How many masks decide for all. It takes more to be sure that a value is in none of them.
constexpr std::size_t usual_survey = 16, long_survey = 256;

bool has_objects_of_its_own(const DatasetInfo& info, const DatasetFormat& format) {
  return info.kind == LabelKind::objects && !format.has_mask_legend;
}

// A file of such a name is a legend only if it gives each class a value or a colour.
bool may_be_legend(std::string_view name) {
  constexpr std::string_view words =
      "class label labels palette colormap color colour mapping info dataset config meta";
  const std::string_view stem = file_stem(name);
  return is_listed(to_lower(extension_of(name)), ".txt .csv .tsv .json .yaml .yml") && !split_in_words(stem) &&
         !is_harmless_by_name(name) && has_word(stem, words);
}

bool is_table_or_text(File file) { return is_listed(to_lower(extension_of(file.name())), ".txt .csv .tsv"); }

// A document of settings has keys with numbers too, so its classes must be under a key or a header that says so.
bool lists_classes_by_key(File file, std::string_view head) {
  if (!has_word(file_stem(file.name()), "info dataset config meta")) return true;
  if (is_table_or_text(file)) {
    const std::string_view header = head.substr(0, head.find_first_of("\r\n"));
    return has_word(header, "name") && has_word(header, "id idx index value");
  }
  static const RE2 key{R"((?:labels|classes|id2label)["']?\s*:\s*[\[{\n])"};
  return RE2::PartialMatch(std::string{head}, key);
}

bool names_images(const Reading& reading, std::string_view text) {
  std::string start{text.substr(0, 1024)};
  std::ranges::replace_if(
      start, [](char letter) { return std::string_view{",;:\"\r\n"}.find(letter) != std::string_view::npos; }, ' ');
  return std::ranges::any_of(split_words(start), [&](std::string_view word) {
    return is_image_name(word) && !reading.images.find(word).empty();
  });
}

std::vector<File> class_masks_of(const Dataset& dataset) {
  std::vector<File> masks;
  for (const Sample& sample : dataset.samples)
    for (const LabelFile& label_file : sample.label_files)
      if (label_file.is_class_mask()) masks.push_back(label_file.file);
  return masks;
}

// The train ids of Cityscapes and BDD100K count the classes from 0, and have no background.
bool holds_train_ids(File mask) {
  static const RE2 name{R"((?i)train_?ids?\.\w+$)"};
  return RE2::PartialMatch(mask.name(), name);
}

class LegendFinder {
 public:
  explicit LegendFinder(Reading& reading)
      : reading_(reading),
        dataset_(reading.dataset),
        has_objects_(has_objects_of_its_own(dataset_.info, *find_format(dataset_.info.format))),
        masks_(class_masks_of(dataset_)) {}

  MaskLegend find() && {
    constexpr int most_guesses = 64;  // More files of such names are each about one image.
    int guesses = 0;
    for (const File file : reading_.claimed_as(Role::unclaimed))
      if (const bool is_list = is_class_list(file.name()) && !has_extension(file.name(), ".pbtxt");
          is_list || (may_be_legend(file.name()) && ++guesses <= most_guesses))
        read_file(file, is_list);
    read_data_yaml();

    const bool is_long = !files_.empty() && std::ranges::all_of(files_, needs_highest_value);
    const MaskSurvey survey = survey_masks(masks_, is_long ? long_survey : usual_survey);
    std::vector<MaskLegend> legends;
    legends.reserve(files_.size());
    for (const LegendFile& file : files_) legends.push_back(decide_legend(survey, file));
    if (legends.empty()) {
      MaskLegend unnamed =
          !masks_.empty() && holds_train_ids(masks_.front())
              ? MaskLegend{.classes = {{0, MaskClass{}}, {void_value, {.role = PixelRole::ignored, .id = void_value}}},
                           .fill = void_value}
              : decide_legend(survey);
      unnamed.doubt = unreadable_;
      return unnamed;
    }
    const auto best = std::ranges::max_element(legends, {}, [](const MaskLegend& one) {
      return std::tuple{!one.doubt, one.is_from_data_yaml, one.classes.size()};
    });
    for (const MaskLegend& other : legends) require_agreement(*best, other);
    return *best;
  }

 private:
  void read_file(File file, bool is_list) try {
    if (const std::string head = file.text_head();
        names_images(reading_, head) || (!is_list && !lists_classes_by_key(file, head)))
      return;
    const std::string text = file.text(max_config_bytes);
    LegendFile legend = parse_legend(text, file.name());
    const auto is_image = [&](const LegendEntry& entry) { return !reading_.images.find(entry.name).empty(); };
    if (legend.entries.empty() || (legend.entries.size() > 2 && std::ranges::all_of(legend.entries, is_image))) return;
    const LegendEntry& first = legend.entries.front();
    if (!is_list && !first.value && !first.color && is_table_or_text(file)) return;
    // Beside objects, a list of names is about those, unless it has colours or lies with the masks.
    if (has_objects_ && !first.color && !is_with_masks(file)) return;
    carry(file, text);
    files_.push_back(std::move(legend));
  } catch (const InputError& error) {
    if ((is_list || to_lower(base_name(file.name())) == "dataset.json") && (!has_objects_ || is_with_masks(file)))
      unreadable_ = error.about(file.name());
  }

  [[nodiscard]] bool is_with_masks(File file) const {
    const std::string_view folder = folder_of(file.name());
    return with_folder(file.name(), "masks", "") || (!masks_.empty() && is_under(masks_.front().name(), folder) &&
                                                     !is_under(dataset_.samples.front().image.name(), folder));
  }

  // It keeps its path if OUTPUT has that folder.
  void carry(File file, std::string text) {
    reading_.claims.claim(file, Role::config);
    const std::string folder = folder_prefix(file.name());
    const auto is_in_folder = [&](const Sample& sample) {
      return sample.output.starts_with(folder) || std::ranges::any_of(sample.label_files, [&](const LabelFile& one) {
               return one.output_folder.starts_with(folder);
             });
    };
    const bool stays = is_under(file.name(), "") && std::ranges::any_of(dataset_.samples, is_in_folder);
    dataset_.legends[stays ? file.name() : fmt::format("{}{}", has_objects_ ? "masks/" : "", base_name(file.name()))] =
        std::move(text);
  }

  // Its names are those of the masks' values if there are no objects, or if it names the masks' folder.
  void read_data_yaml() {
    const DatasetInfo& info = dataset_.info;
    const DataYaml* yaml = reading_.data_yaml.get();
    const bool names_masks = yaml != nullptr && !yaml->config.masks_dir.empty() && files_.empty();
    if (!find_format(info.format)->ids_are_indices || !info.lists_categories ||
        (info.kind != LabelKind::masks && !names_masks))
      return;
    LegendFile& legend = files_.emplace_back(
        LegendFile{.name = yaml != nullptr ? yaml->file.name() : "the list of names", .is_data_yaml = true});
    for (const CategoryRef& category : info.categories.all())
      legend.entries.push_back({category->name, static_cast<int>(category->id.value_or(0))});
    if (yaml != nullptr) legend.label_mapping = parse_label_mapping(yaml->text, legend.name);
  }

  // A file that cannot be matched with the masks by itself only has to list no other classes.
  void require_agreement(const MaskLegend& best, const MaskLegend& other) {
    std::set<std::string> names;
    for (const MaskClass& one : std::views::values(best.classes)) names.insert(case_fold(one.name));
    for (const auto& [value, one] : other.classes) {
      const auto same = best.classes.find(value);
      const bool agrees = other.doubt
                              ? names.contains(case_fold(one.name))
                              : same != best.classes.end() && case_fold(same->second.name) == case_fold(one.name);
      if (agrees || one.role != PixelRole::object) continue;
      const bool blames_best = other.is_from_data_yaml;
      const File file = reading_.files.find(blames_best ? best.file : other.file);
      reading_.refuse_files({&file, 1},
                            {.other = blames_best ? other.file : best.file,
                             .message = fmt::format("the file disagrees with {} about the class \"{}\" of the masks",
                                                    blames_best ? other.file : best.file, one.name),
                             .hint = "Correct one of the two files, or leave it out with --ignore."});
      return;
    }
  }

  Reading& reading_;
  Dataset& dataset_;
  bool has_objects_;
  std::vector<File> masks_;
  std::vector<LegendFile> files_;
  std::optional<Diagnostic> unreadable_;
};

}  // namespace

void read_legend(Reading& reading) {
  reading.dataset.info.legend = std::make_shared<const MaskLegend>(LegendFinder{reading}.find());
}

void require_clear_mask_values(const Dataset& dataset) {
  const std::vector<File> masks = class_masks_of(dataset);
  // Classes may look like something else in a few masks, so a doubt has to hold in many.
  std::optional<Diagnostic> doubt;
  for (const std::size_t count : {usual_survey, long_survey}) {
    doubt = doubt_of_objects(survey_masks(masks, count), *dataset.info.legend);
    if (!doubt) return;
  }
  doubt->file = masks.front().name();
  throw UsageError{std::move(*doubt)};
}

void rewrite_legend(Dataset& dataset, const DatasetFormat& format) {
  const DatasetInfo& info = dataset.info;
  const bool is_in_data_yaml =
      info.legend->is_from_data_yaml && info.kind == LabelKind::masks && format.ids_are_indices;
  dataset.legends.clear();
  if (!info.has_masks || !info.legend->has_names() || is_in_data_yaml) return;
  LegendText file = format_legend(*info.legend);
  const char* name = file.is_labelmap                                 ? "labelmap.txt"
                     : format.has_mask_legend && format.needs_objects ? "class_names.txt"
                                                                      : "classes.txt";
  dataset.legends[fmt::format("{}{}", format.has_mask_legend ? "" : "masks/", name)] = std::move(file.text);
}

}  // namespace augmill
