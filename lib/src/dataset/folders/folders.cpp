#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "augmill/error.hpp"
#include "dataset/folders/format.hpp"
#include "dataset/names.hpp"
#include "dataset/probe.hpp"
#include "util/join.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// The first folder below the split's; empty if there is none.
std::string_view class_folder_of(const Sample& sample) {
  const std::string_view rest = std::string_view{sample.name}.substr(sample.layout_length);
  return rest.substr(0, rest.find('/') == std::string_view::npos ? 0 : rest.find('/'));
}

// A name may be any text, but a folder has no "/", and one that starts with a dot is hidden.
std::string folder_for(const Category& category) {
  std::string folder = category.name;
  std::ranges::replace_if(folder, [](char letter) { return letter == '/' || letter == '\0'; }, '_');
  if (folder.empty() || folder.starts_with('.')) folder.insert(0, "_");
  return folder;
}

// In seg_train/forest/ the first folder is no class. One that holds the images itself may be: a train is a vehicle.
void refuse_split_as_class(const Input& input, const Sample& sample, std::string_view folder) {
  const std::size_t below = sample.layout_length + folder.size() + 1;
  if (sample.name.find('/', below) == std::string::npos || lowered(sample.name.substr(below, 7)) == "images/" ||
      !(split_in_words(folder) || lowered(folder) == "eval"))
    return;
  throw UsageError{
      fmt::format("{}: the class of {} would be \"{}\", which looks like a split\n"
                  "  arrange INPUT as train/CLASS/, val/CLASS/ and test/CLASS/ (links will do), or give --labels none",
                  input.path.native(), sample.name, folder)};
}

using NamesByClass = std::map<std::string_view, std::set<std::string_view>>;

bool all_alike(const NamesByClass& names) {
  return std::ranges::all_of(names, [&](const auto& one) { return one.second == names.begin()->second; });
}

// Each pair of names is in alphabetical order.
bool name_sides_of_pairs(std::string_view first, std::string_view second) {
  constexpr std::array known{"a b",     "blur sharp", "clean noisy", "depth rgb",
                             "gt hazy", "gt input",   "hr lr",       "input target"};
  const std::string one = lowered(first), other = lowered(second);
  return std::ranges::count(known, std::min(one, other) + ' ' + std::max(one, other)) > 0;
}

// Other layouts pass for class folders: day/cat/ beside night/cat/, or lr/ beside hr/.
std::optional<std::string> doubt_of_classes(std::span<const Sample> samples) {
  NamesByClass subfolders, stems;
  for (const Sample& sample : samples) {
    if (sample.classes.empty()) continue;
    const std::string_view rest = std::string_view{sample.name}.substr(sample.layout_length);
    subfolders[sample.classes.front()->name].insert(class_folder_of(sample));
    stems[sample.classes.front()->name].insert(without_extension(rest));
  }
  const auto& [first, below] = *subfolders.begin();
  if (below.size() > 1 && !below.contains("") && all_alike(subfolders))
    return fmt::format(
        "the classes are the first folders, such as {0}, though each holds the same folders, such as {1}\n"
        "  if those are the classes, give {0} as INPUT",
        first, *below.rbegin());
  if (stems.size() == 2 && all_alike(stems) && name_sides_of_pairs(first, stems.rbegin()->first))
    return fmt::format(
        "{0} and {1} are read as classes, though their images have the same names\n"
        "  if they are pairs, give one as INPUT, and the other to --pair",
        first, stems.rbegin()->first);
  return std::nullopt;
}

class FoldersWriter final : public Writer {
 public:
  FoldersWriter(const WriteRequest& request, bool mirrors) : mirrors_(mirrors), converts_(request.converts) {
    std::map<std::string, std::string_view> names;
    for (const CategoryRef& category : request.info.categories.all())
      if (const auto [other, is_new] = names.emplace(folder_for(*category), category->name); !is_new)
        throw UsageError{
            fmt::format("the classes \"{}\" and \"{}\" would share the folder {}\n  rename one under \"classes\"",
                        other->second, category->name, other->first)};
  }

  void place(Sample& sample, std::string_view name) const override {
    std::string folder = mirrors_ ? sample_at("", sample.name).layout() : split_folder("", sample);
    if (sample.classes.size() == 1) folder += folder_for(*sample.classes.front()) + '/';
    if (mirrors_)
      sample.output = fmt::format("{}{}", folder, name);
    else
      place_sample(sample, name, folder);
  }

  void check(const Annotations& annotations) const override {
    const auto& classes = annotations.classes;
    if (!converts_ || classes.size() == 1) return;
    throw InputError{classes.empty()
                         ? "has no class, so no class folder can hold it"
                         : fmt::format("has the classes {}, but a class folder gives an image one",
                                       join(classes, " and ", [](const CategoryRef& one) { return one->name; }))};
  }

 private:
  bool mirrors_, converts_;
};

class FoldersReader final : public Reader {
 public:
  [[nodiscard]] std::unique_ptr<Writer> mirror(const WriteRequest& request) const override {
    return std::make_unique<FoldersWriter>(request, true);
  }
};

}  // namespace

// A test split often has no labels.
std::optional<Detection> detect_folders(const Input& input, const Listing& listing) {
  std::set<std::string> classes;
  std::string evidence;
  for (const std::string& name : listing.images) {
    const Sample sample = sample_at("", name);
    const std::string_view folder = class_folder_of(sample);
    if (folder.empty() && sample.split != Split::test) return std::nullopt;
    if (!folder.empty() && classes.emplace(folder).second && evidence.empty()) evidence = folder_prefix(name);
  }
  return classes.size() < 2 ? std::nullopt : std::optional{detected(input, "folders", evidence)};
}

Dataset open_folders(const ReadRequest& request) {
  Dataset dataset = listed_dataset(request);
  dataset.info = {.format = "folders", .kind = LabelKind::classes, .lists_categories = true};
  dataset.reader = std::make_unique<FoldersReader>();
  std::vector<std::string_view> without;
  for (Sample& sample : dataset.samples) {
    const std::string_view folder = class_folder_of(sample);
    if (folder.empty()) {
      without.push_back(sample.name);
      continue;
    }
    refuse_split_as_class(request.input, sample, folder);
    sample.classes = {dataset.info.categories.intern(folder)};
    sample.layout_length += folder.size() + 1;
  }
  if (dataset.samples.empty()) return dataset;
  if (without.size() == dataset.samples.size())
    throw UsageError{
        fmt::format("{}: has no class folders\n  INPUT holds CLASS/ or SPLIT/CLASS/", request.input.path.native())};
  if (auto doubt = doubt_of_classes(dataset.samples)) dataset.warnings.push_back(std::move(*doubt));
  if (!without.empty())
    dataset.warnings.push_back(
        fmt::format("{} images are in no class folder, such as {}", without.size(), without.front()));
  return dataset;
}

std::unique_ptr<Writer> make_folders_writer(const WriteRequest& request) {
  if (request.info.kind != LabelKind::classes)
    throw UsageError{fmt::format("--to folders needs labels of whole images, and {} has none", request.info.format)};
  return std::make_unique<FoldersWriter>(request, false);
}

}  // namespace augmill
