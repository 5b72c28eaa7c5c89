#include "dataset/layout/samples.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "dataset/layout/input_files.hpp"
#include "dataset/names.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

// A TIFF, BMP or .npy with the stem of another image is an export's original, or Ultralytics' cache. Where labels go by
// stems, the two would be written to one file.
void leave_out_namesakes(Reading& reading, std::vector<File>& images) {
  const auto rank = [](File file) {
    return has_web_format(file.name()) ? 0 : has_extension(file.name(), ".npy") ? 2 : 1;
  };
  if (std::ranges::all_of(images, has_web_format, &File::name)) return;
  const bool has_other_files = std::ranges::any_of(reading.files.all(), [&](File file) {
    const Role role = reading.claims.role(file);
    return role == Role::mask || role == Role::pair ||
           (role == Role::unclaimed && !reading.images.find(file_stem(file.name())).empty());
  });
  std::unordered_map<std::string_view, File> preferred;
  for (const File image : images) {
    File& best = preferred.try_emplace(without_extension(image.name()), image).first->second;
    if (rank(image) < rank(best)) best = image;
  }
  std::vector<File> namesakes;
  std::erase_if(images, [&](File image) {
    if (rank(image) < (has_other_files ? 1 : 2) || preferred.at(without_extension(image.name())) == image) return false;
    reading.claims.claim(namesakes.emplace_back(image), Role::harmless);
    return true;
  });
  reading.note_left_out(namesakes, "file", "with the same name as an image in another format");
}

bool is_dataset_folder(std::string_view folder) {
  return split_of_folders(folder) || has_word(folder, "images jpegimages");
}

// A cover or a figure of the README lies above the dataset's folders, or in a folder of documents.
void leave_out_illustrations(Reading& reading, std::vector<File>& images) {
  std::set<std::string_view> all_folders;
  for (const File image : images) all_folders.insert(all_folders.end(), folder_of(image.name()));
  const auto has_sibling = [&](std::string_view folder) {
    return std::ranges::any_of(all_folders, [&](std::string_view other) {
      return other != folder && !other.empty() && folder_of(other) == folder_of(folder) && !is_dataset_folder(other);
    });
  };
  const auto is_illustration = [&](File image) {
    const std::string_view folder = folder_of(image.name());
    const bool is_above_all = std::ranges::all_of(std::array{images.front(), images.back()},
                                                  [&](File other) { return is_under(other.name(), folder); });
    // Beside class folders, "docs" is a class too.
    return (is_listed(base_name(folder), "docs doc figures") &&
            (is_named_as_illustration(image) || !has_sibling(folder))) ||
           (is_above_all && is_named_as_illustration(image) &&
            !reading.files.find(std::string{without_extension(image.name())} + ".txt"));
  };
  std::vector<File> found;
  std::set<std::string_view> folders, other_folders;
  for (const File image : images) {
    const bool is_one = is_illustration(image);
    if (is_one) found.push_back(image);
    if (found.size() > most_illustrations) return;
    (is_one ? folders : other_folders).insert(folder_of(image.name()));
  }
  const auto has_other_images = [&](std::string_view folder) { return other_folders.contains(folder); };
  // Without split folders, labels or classes beside it, it is a photograph like any other.
  if (std::ranges::any_of(folders, has_other_images) ||
      (other_folders.size() < 2 && std::ranges::none_of(other_folders, is_dataset_folder)))
    return;
  for (const File image : found) reading.claims.claim(image, Role::harmless);
  std::erase_if(images, [&](File image) { return reading.claims.role(image) != Role::image; });
  reading.note_left_out(found, "illustration", "outside the dataset's folders");
}

// What the fields of --images say counts for more than what the folders' names suggest.
void apply_fields(const Pattern& pattern, Sample& sample, Reading& reading) {
  const std::string_view name = sample.image.name();
  const Fields fields = pattern.match(name).value_or(Fields{});
  const auto add_to_layout = [&](std::string_view text) {
    const std::size_t end = name.find('/', text.end() - name.begin());
    if (end != std::string_view::npos) sample.layout_length = std::max<std::size_t>(sample.layout_length, end + 1);
  };
  if (const auto text = fields[PathField::category]) {
    sample.classes = {reading.dataset.info.categories.intern(*text)};
    // A class may be called train.
    const std::string_view folders = folder_of({name.begin(), text->begin()});
    if (split_in_words(*text)) sample.split = split_of_folders(folders).value_or(Split::train);
    add_to_layout(*text);
  }
  if (const auto text = fields[PathField::split]) {
    sample.split = split_in_words(*text).value_or(Split::train);
    add_to_layout(*text);
  }
  sample.group = fields[PathField::group].value_or("");
}

}  // namespace

bool is_named_as_illustration(File image) {
  return has_word(file_stem(image.name()),
                  "cover preview logo banner teaser overview thumbnail readme screenshot example examples sample "
                  "samples figure icon");
}

std::vector<UnsplitFolder> make_samples(Reading& reading) {
  std::vector<File> images = reading.claimed_as(Role::image);
  leave_out_namesakes(reading, images);
  if (!reading.picks_images && !reading.is_own_output && reading.format_asked() != &plain_format)
    leave_out_illustrations(reading, images);

  std::vector<Sample>& samples = reading.dataset.samples;
  samples.reserve(images.size());
  for (const File image : images) {
    const std::string_view name = without_parent_steps(image.name());
    samples.push_back({.name = std::string{name}, .image = image, .output = std::string{name}});
  }
  std::vector<UnsplitFolder> unsplit = assign_splits(samples);
  if (const auto pattern = images_pattern(reading))
    for (Sample& sample : samples) apply_fields(*pattern, sample, reading);

  std::vector<File> left_out;
  for (const File file : reading.files.all())
    if (const Role role = reading.claims.role(file);
        (role == Role::ignored || role == Role::unclaimed) && is_image_name(file.name()))
      left_out.push_back(file);
  reading.left_out = ImageIndex{std::move(left_out)};
  if (images != reading.images.images()) reading.images = ImageIndex{std::move(images)};
  return unsplit;
}

}  // namespace augmill
