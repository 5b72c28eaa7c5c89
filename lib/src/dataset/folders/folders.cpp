#include "dataset/folders/folders.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <climits>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <string>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/layout/pattern.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "util/join.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// The folder of each sample's class: the first below its split, or else the one above. Empty if it has none.
std::vector<std::string_view> class_folders(std::span<const Sample> samples) {
  const auto first_folder = [](std::string_view path) { return path.substr(0, path.find('/') + 1); };
  std::vector<std::string_view> folders;
  for (const Sample& sample : samples)
    folders.push_back(first_folder(std::string_view{sample.name}.substr(sample.layout_length)));
  // A folder that all the images share is no class if there are further folders in it.
  for (;;) {
    std::vector<std::string_view> next;
    for (std::size_t index = 0; index < samples.size() && folders[index] == folders[0]; ++index)
      next.push_back(first_folder({folders[index].end(), std::string_view{samples[index].name}.end()}));
    if (next.size() < samples.size() || std::ranges::all_of(next, &std::string_view::empty)) break;
    folders = std::move(next);
  }

  const std::size_t shared = shared_folders_size(samples.front().name, samples.back().name);
  const bool has_any = !std::ranges::all_of(folders, &std::string_view::empty);
  const bool has_class_called_images = std::ranges::count(folders, "images/") > 0;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const std::string_view layout = std::string_view{samples[index].name}.substr(0, samples[index].layout_length);
    if (!folders[index].empty()) continue;
    if (has_class_called_images && layout.ends_with("/images/")) folders[index] = layout.substr(layout.size() - 7);
    // As in cat/train/ and cat/val/.
    const std::string_view above = first_folder(layout.substr(std::min(shared, layout.size())));
    if (!has_any && !split_in_words(above) && above.end() != layout.end()) folders[index] = above;
  }
  for (std::string_view& folder : folders) folder.remove_suffix(folder.empty() ? 0 : 1);
  return folders;
}

// A name may be any text, but a folder has no "/", and one that starts with a dot is hidden.
std::string folder_for(const Category& category) {
  std::string folder = category.name;
  std::ranges::replace_if(folder, [](char letter) { return letter == '/' || letter == '\0'; }, '_');
  if (folder.empty() || folder.starts_with('.')) folder.insert(0, "_");
  return folder;
}

using SubfoldersOfClasses = std::map<std::string_view, std::set<std::string_view>>;

// Numbered folders within named ones are dates, cameras or patients more often than classes, so the user must choose.
std::shared_ptr<const Input> retry_with_inner(std::string_view outer, std::string_view inner, Input retry) {
  return has_digit(inner) && !has_digit(outer) ? nullptr : std::make_shared<const Input>(std::move(retry));
}

// As in site1/cat/ beside site2/dog/, or in 2024-01-02/0/ beside 2024-01-03/1/.
bool lie_in_numbered_folders(const SubfoldersOfClasses& subfolders, bool are_named) {
  static const RE2 date{R"((19|20)\d\d([-_.]\d\d){2})"};
  const auto is_numbered = [&](const auto& one) {
    return !one.second.contains("") &&
           (are_named ? has_digit(one.first) : RE2::PartialMatch(std::string{one.first}, date));
  };
  const auto differs = [&](const auto& below) { return below != subfolders.begin()->second; };
  return std::ranges::all_of(subfolders, is_numbered) && std::ranges::any_of(std::views::values(subfolders), differs);
}

// Datasets that lie side by side pass for classes. They show by sharing a class, by lacking the others' splits, or by
// subfolders that are named in words, where those of patients or videos would be numbered.
std::optional<Diagnostic> doubt_of_datasets(std::span<const Sample> samples, const SubfoldersOfClasses& subfolders,
                                            Input retry) {
  const auto is_in_split = [](const Sample& sample) { return split_of_folders(sample.layout()).has_value(); };
  const bool has_splits = std::ranges::any_of(samples, is_in_split);
  const auto holds_only_folders = [](const auto& below) { return below.size() > 1 && !below.contains(""); };
  const bool are_named = std::ranges::all_of(std::views::values(subfolders), [&](const auto& below) {
    return !below.contains("") && std::ranges::none_of(below, has_digit);
  });
  std::map<std::string_view, int> uses;
  for (const auto& [name, below] : subfolders)
    if (holds_only_folders(below))
      for (const std::string_view folder : below) ++uses[folder];

  const bool are_in_numbered = lie_in_numbered_folders(subfolders, are_named);
  for (const Sample& sample : samples) {
    if (sample.classes.empty()) continue;
    const std::string& outer = sample.classes.front()->name;
    const std::string_view rest = std::string_view{sample.name}.substr(sample.layout_length);
    const std::string_view folder = rest.substr(0, rest.find('/') + 1);
    const bool shows_dataset = are_named || uses[folder] > 1 || (has_splits && !is_in_split(sample));
    if (!are_in_numbered && !(shows_dataset && holds_only_folders(subfolders.at(outer)))) continue;
    retry.images = "**/{class}/{id}.*";
    return Diagnostic{
        .kind = DiagnosticKind::unexplained,
        .file = sample.image.name(),
        .message = fmt::format("the image's class could be {} or {}", outer, folder_of(folder)),
        .hint = "Choose the first with --labels folders, or the second with --images '**/{class}/{id}.*'.",
        .retry = retry_with_inner(outer, folder, std::move(retry))};
  }
  return std::nullopt;
}

// Other layouts pass for class folders: day/cat/ beside night/cat/, or a few images beside the folders.
std::optional<Diagnostic> doubt_of_classes(const Reading& reading) {
  const std::vector<Sample>& samples = reading.dataset.samples;
  const Sample& example = *std::ranges::find_if(samples, [](const Sample& sample) { return !sample.classes.empty(); });
  std::string above;
  for (auto folders = std::ranges::count(example.layout(), '/'); folders > 1; --folders) above += "*/";
  const auto with_images = [&](std::string_view pattern) {
    Input retry = reading.input;
    retry.images = above + std::string{pattern};
    return retry;
  };

  SubfoldersOfClasses subfolders;
  for (const Sample& sample : samples) {
    const std::string_view rest = std::string_view{sample.name}.substr(sample.layout_length);
    if (!sample.classes.empty())
      subfolders[sample.classes.front()->name].insert(rest.substr(0, rest.find('/') + 1));
    else if (sample.split == Split::train)
      return Diagnostic{.kind = DiagnosticKind::unexplained,
                        .file = sample.image.name(),
                        .message = "the image is not in a class folder, unlike " + example.image.name(),
                        .hint = "Move it into a class folder, or leave it out with --ignore.",
                        .retry = std::make_shared<const Input>(with_images("{class}/**/{id}.*"))};
  }
  const auto& [first, below] = *subfolders.begin();
  const auto is_alike = [&](const auto& one) { return one.second == subfolders.begin()->second; };
  if (subfolders.size() < 2 || below.size() < 2 || below.contains("") || !std::ranges::all_of(subfolders, is_alike))
    return doubt_of_datasets(samples, subfolders, reading.input);
  return Diagnostic{
      .kind = DiagnosticKind::unexplained,
      .file = example.image.name(),
      .message = fmt::format("the image's class could be {} or {}, because each folder holds the same subfolders",
                             first, folder_of(*below.begin())),
      .hint = fmt::format("Choose the first with --images '{0}{{class}}/**/{{id}}.*', or the second with --images "
                          "'{0}*/{{class}}/**/{{id}}.*'.",
                          above),
      .retry = retry_with_inner(first, *below.begin(), with_images("*/{class}/**/{id}.*"))};
}

class FoldersWriter final : public Writer {
 public:
  FoldersWriter(const WriteRequest& request, bool mirrors) : mirrors_(mirrors), converts_(request.converts) {
    std::map<std::string, std::string_view> names;
    for (const CategoryRef& category : request.info.categories.all()) {
      const auto [other, is_new] = names.emplace(folder_for(*category), category->name);
      if (other->first.size() > NAME_MAX)
        throw UsageError{Diagnostic{
            .message = fmt::format("the class name \"{}\" is longer than the {} bytes that a folder's name may have",
                                   category->name, NAME_MAX),
            .hint = "Shorten it with classes.rename."}};
      if (!is_new)
        throw UsageError{Diagnostic{.message = fmt::format(R"(the classes "{}" and "{}" would share the folder {})",
                                                           other->second, category->name, other->first),
                                    .hint = "Rename one with classes.rename."}};
    }
  }

  void place(Sample& sample, std::string_view name) const override {
    std::string folder = mirrors_ ? sample.layout() : split_folder("", sample);
    if (mirrors_ && !sample.classes.empty()) folder = folder_prefix(folder_of(folder));
    if (sample.classes.size() == 1) folder += folder_for(*sample.classes.front()) + '/';
    if (mirrors_)
      sample.output = fmt::format("{}{}", folder, name);
    else
      place_sample(sample, name, folder);
  }

  void check(const Sample& sample, const Annotations& annotations) const override {
    const auto& classes = annotations.classes;
    if (!converts_ || classes.size() == 1 || (classes.empty() && sample.split == Split::test)) return;
    throw InputError{classes.empty()
                         ? "the image has no class, so it cannot go into a class folder"
                         : fmt::format("the image has the classes {}, but it can go into only one class folder",
                                       join(classes, " and ", [](const CategoryRef& one) { return one->name; }))};
  }

 private:
  bool mirrors_, converts_;
};

class FoldersReader final : public Reader {
 public:
  [[nodiscard]] std::unique_ptr<Writer> same_layout_writer(const WriteRequest& request) const override {
    return std::make_unique<FoldersWriter>(request, true);
  }
};

bool has_any_class(std::span<const Sample> samples) {
  return std::ranges::any_of(samples, [](const Sample& sample) { return !sample.classes.empty(); });
}

void open_folders(Reading& reading, std::span<const File> /*indexes*/) {
  std::vector<Sample>& samples = reading.dataset.samples;
  DatasetInfo& info = reading.dataset.info;
  info.kind = LabelKind::classes;
  info.lists_categories = true;
  if (!has_any_class(samples)) {
    const std::vector<std::string_view> folders = class_folders(samples);
    for (auto folder = folders.begin(); Sample & sample : samples) {
      if (const std::string_view name = *folder++; !name.empty()) {
        sample.classes = {info.categories.intern(name)};
        sample.layout_length =
            std::max<std::size_t>(sample.layout_length, name.data() + name.size() + 1 - sample.name.data());
      }
    }
    if (!has_any_class(samples))
      throw UsageError{Diagnostic{.file = reading.input.path,
                                  .message = "there are no class folders",
                                  .hint = "Put the images in INPUT/CLASS/ or in INPUT/SPLIT/CLASS/."}};
    if (!reading.is_own_output && reading.format_asked() == nullptr) info.class_doubt = doubt_of_classes(reading);
  }
  for (const CategoryRef& category : info.categories.all())
    if (first_invalid_utf8(category->name))
      info.class_doubt = Diagnostic{
          .kind = DiagnosticKind::unexplained,
          .file = category->name,
          .message = "the name of this class is not UTF-8, and augmill never guesses an encoding",
          .hint = "Rename its folder. Unpack a zip with its encoding named, as in `unzip -O GBK` or `unzip -O CP932`."};
  reading.dataset.reader = std::make_unique<FoldersReader>();
  // A class that is part of a file's name, or lies above the split, goes where ImageFolder looks for it.
  info.keeps_layout = std::ranges::all_of(samples, [](const Sample& sample) {
    return sample.classes.empty() || base_name(folder_of(sample.layout())) == sample.classes.front()->name;
  });
}

std::unique_ptr<Writer> make_folders_writer(const WriteRequest& request) {
  if (request.info.kind != LabelKind::classes)
    throw UsageError{fmt::format("--to folders needs a class for each whole image, and the {} labels have none",
                                 request.info.format)};
  return std::make_unique<FoldersWriter>(request, false);
}

}  // namespace

const DatasetFormat folders_format{.name = "folders",
                                   .title = "class folders",
                                   .open = open_folders,
                                   .make_writer = make_folders_writer,
                                   .has_class_folders = true};

// A held-out split often has no labels. Many images of train outside the folders show that those are no classes.
bool has_class_folders(const Reading& reading, bool has_pairs) {
  const std::vector<Sample>& samples = reading.dataset.samples;
  if (has_any_class(samples)) return true;
  std::set<std::string_view> classes, trained, held_out;
  std::size_t loose = 0;
  for (auto sample = samples.begin(); const std::string_view folder : class_folders(samples)) {
    if (!folder.empty()) classes.insert(folder);
    (sample->split == Split::train ? trained : held_out).insert(folder);
    if (sample++->split == Split::train && folder.empty()) ++loose;
  }
  const auto has_control = [](std::string_view name) {
    return std::ranges::any_of(name, [](unsigned char letter) { return letter < ' '; });
  };
  if (std::ranges::any_of(classes, has_control)) return false;
  // Pairs lie in folders of scenes or videos. Classes would be in every split.
  if (has_pairs && !std::ranges::includes(trained, held_out)) return false;
  const bool is_in_split = split_of_folders(samples.front().layout()).has_value();
  return classes.size() >= (is_in_split && reading.is_own_output ? 1 : 2) &&
         loose <= std::max<std::size_t>(1, samples.size() / 10);
}

void add_listed_class(Reading& reading, Sample& sample, std::string_view name, const std::string& list) {
  DatasetInfo& info = reading.dataset.info;
  const bool has_no_labels = info.kind == LabelKind::none || (info.kind == LabelKind::classes && reading.lists_classes);
  reading.lists_classes = has_no_labels;
  if (has_no_labels && !sample.classes.empty() && sample.classes.front() != info.categories.intern(name))
    throw UsageError{
        Diagnostic{.file = list,
                   .message = fmt::format("the list gives {} the class {}, but another line or list gives it {}",
                                          sample.name, name, sample.classes.front()->name),
                   .hint = "Keep only the lists that use the same classes, and leave the others out with --ignore."}};
  if (!sample.classes.empty() || !(has_no_labels || (info.kind == LabelKind::classes && info.categories.named(name))))
    return;
  sample.classes = {info.categories.intern(name)};
  info.format = folders_format.name;
  info.kind = LabelKind::classes;
  info.lists_categories = true;
  info.keeps_layout = false;  // A list would not follow a change of classes, but class folders do.
}

}  // namespace augmill
