#include "dataset/object_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "dataset/pairing.hpp"
#include "dataset/probe.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

std::vector<PairedFile> object_file_candidates(const ObjectFiles& files, const std::filesystem::path& root,
                                               std::string_view image) {
  const std::string name = fmt::format("{}{}", without_extension(image), files.extension);
  std::vector<PairedFile> candidates;
  for (const std::string_view folder : files.folders) {
    const std::string beside = fmt::format("{}{}/{}", folder_prefix(name), folder, last_part(name));
    const std::string place = folder.empty() ? name : with_folder(name, "images", folder).value_or(beside);
    candidates.push_back({root / place, place});
  }
  return candidates;
}

std::filesystem::path folder_of_images(const Input& input) {
  return is_folder(input.path) ? input.path : spelled_out(input.path).parent_path();
}

std::optional<std::string> find_object_file(const ObjectFiles& files, const std::filesystem::path& root,
                                            std::span<const std::string> images, const std::string& prefix) {
  std::optional<std::string> found;
  probe(images, "", [&](const std::string& image) {
    for (const PairedFile& candidate : object_file_candidates(files, root, prefix + image))
      if (!found && files.fits(beginning_of(candidate.file))) found = candidate.name;
    return found.has_value();
  });
  return found;
}

}  // namespace

std::optional<Detection> detect_object_files(const ObjectFiles& files, const Input& input, const Listing& listing) {
  const std::filesystem::path root = folder_of_images(input);
  const std::vector<std::string> only{input.path.filename()};
  if (const auto found = find_object_file(files, root, is_folder(input.path) ? listing.images : only, ""))
    return detected(input, files.format, *found);

  // Few of the images may have been labelled so far.
  const auto is_in_place = [&](const std::string& name) {
    const auto next = std::ranges::lower_bound(listing.images, fmt::format("{}.", without_extension(name)));
    return next != listing.images.end() && without_extension(*next) == without_extension(name) &&
           files.fits(beginning_of(root / name));
  };
  if (const auto found = probe(listing.others, files.extension, is_in_place))
    return detected(input, files.format, *found);

  // INPUT may be images/ itself.
  const std::filesystem::path folder = spelled_out(root);
  if (folder.filename() != "images") return std::nullopt;
  const auto found = find_object_file(files, folder.parent_path(), listing.images, "images/");
  if (!found) return std::nullopt;
  return Detection{"../" + *found, fmt::format("{} as INPUT, with --labels {}",
                                               shell_word(folder.parent_path().native()), files.format)};
}

Dataset open_object_files(const ObjectFiles& files, const ReadRequest& request) {
  Dataset dataset = listed_dataset(request);
  dataset.info = {.format = files.format, .kind = LabelKind::objects};
  std::vector<Sample>& samples = dataset.samples;
  const std::filesystem::path root = folder_of_images(request.input);
  const std::vector<PairedFile> paired =
      pair_files(samples, [&](const Sample& sample) { return object_file_candidates(files, root, sample.name); });

  const auto example = std::ranges::find_if(paired, [](const PairedFile& one) { return !one.file.empty(); });
  if (samples.empty()) return dataset;
  if (example == paired.end())
    throw UsageError{fmt::format("{}: has no {} labels, such as {}", request.input.path.native(), files.format,
                                 paired.front().name)};

  // An image without a file gets one where the others have theirs, since it may gain objects.
  const auto usual = object_file_candidates(files, root, samples[example - paired.begin()].name);
  const std::size_t place = (std::ranges::find(usual, example->name, &PairedFile::name) - usual.begin()) % usual.size();
  std::vector<std::string_view> without;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const auto& [file, found] = paired[index];
    if (file.empty()) without.push_back(samples[index].name);
    const std::string name =
        file.empty() ? object_file_candidates(files, root, samples[index].name)[place].name : found;
    samples[index].sidecars.push_back({{}, file, name, folder_prefix(name), std::string{files.extension}});
  }
  if (!without.empty())
    dataset.warnings.push_back(fmt::format("{} images have no {} file, such as {}, and count as having no objects",
                                           without.size(), files.extension, without.front()));
  return dataset;
}

}  // namespace augmill
