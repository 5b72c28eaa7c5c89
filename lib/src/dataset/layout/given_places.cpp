#include "dataset/layout/given_places.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <unordered_set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/layout/infer.hpp"
#include "dataset/layout/input_files.hpp"
#include "dataset/names.hpp"

namespace augmill {
namespace {

// A suffix may be given with the extension.
std::string suffix_pattern(std::string_view suffix) {
  return "{id}" + escape_pattern(is_image_name(suffix) ? without_extension(suffix) : suffix) + ".*";
}

// The same pattern, whose last "**" has to agree with the other pattern's.
Pattern with_shared_folders(const Pattern& pattern) {
  std::string text = pattern.text();
  if (const std::size_t at = text.rfind("**/"); at != std::string::npos && !pattern.has(PathField::sub))
    text.replace(at, 2, "{sub}");
  return Pattern{text};
}

}  // namespace

Pairing pair_by_pattern(Reading& reading, std::string_view flag, const std::string& pattern,
                        std::span<const File> files) {
  const Pattern own{pattern};
  const Layout layout{
      images_pattern(reading).value_or(Pattern{own.has(PathField::split) ? "**/{split}/**/{id}.*" : "**/{id}.*"}), own};
  if (std::ranges::none_of(all_fields, [&](PathField field) { return layout.images.has(field) && own.has(field); }))
    throw UsageError{Diagnostic{
        .message = fmt::format("{} {}: the pattern shares no field with the pattern of the images", flag, pattern),
        .hint = "Put {id} in both patterns, at the part of the name that the files share."}};
  const std::vector<File> images = reading.claimed_as(Role::image);
  Pairing pairing = pair_files(layout, images, files);
  if (pairing.is_ambiguous())
    if (Pairing closer = pair_files({with_shared_folders(layout.images), with_shared_folders(own)}, images, files);
        !closer.pairs.empty())
      pairing = std::move(closer);
  if (pairing.pairs.empty() && !images.empty()) {
    const auto first = std::ranges::find_if(files, [&](File file) { return own.match(file.name()).has_value(); });
    throw UsageError{Diagnostic{
        .message = fmt::format(
            "{} {}: {}", flag, pattern,
            first == files.end() ? "the pattern matches no file" : "the pattern pairs no file with an image"),
        .hint = first == files.end()
                    ? "Write the pattern relative to INPUT."
                    : fmt::format("Its fields must match the same text as those of --images. Compare {} with {}.",
                                  first->name(), images.front().name())}};
  }
  return pairing;
}

std::vector<Pairing> pair_in_folder(Reading& reading, const std::string& folder, const std::string& suffix,
                                    std::vector<File> files) {
  std::vector<File> images = reading.claimed_as(Role::image);
  const auto is_in_folder = [&](File file) { return is_under(file.name(), folder); };
  const Pattern with_suffix{"**/" + suffix_pattern(suffix)};
  const auto has_suffix = [&](File file) { return with_suffix.match(file.name()).has_value(); };
  std::erase_if(files, [&](File file) { return !is_in_folder(file) || !has_suffix(file); });
  if (!std::ranges::all_of(images, is_in_folder))
    std::erase_if(images, is_in_folder);
  else if (suffix.empty())
    return {};  // The masks lie among the images, so only their pixels or a known layout can set them apart.
  else
    std::erase_if(images, has_suffix);

  const std::string start = escape_pattern(folder) + (folder.empty() ? "" : "/");
  std::vector<Pairing> pairings;
  const auto take = [&](Pairing pairing) {
    const std::unordered_set<FileId> paired = pairing.image_ids();
    std::erase_if(images, [&](File image) { return paired.contains(image.id()); });
    if (!paired.empty()) pairings.push_back(std::move(pairing));
  };
  const Pattern own_name{"{sub}/" + suffix_pattern(reading.input.image_suffix)};
  take(pair_files({own_name, Pattern{start + "{sub}/" + suffix_pattern(suffix)}}, images, files));
  for (int round = 0; round < most_inferences && !images.empty(); ++round) {
    std::vector<Pairing> found;
    for (const NameMatch& match : find_name_matches(images, files))
      if (Pairing pairing = pair_like(match, images, files); !pairing.pairs.empty() && !pairing.is_ambiguous())
        found.push_back(std::move(pairing));
    if (found.empty()) break;
    // Masks that differ only in their suffix are rivals, which the caller refuses, unless one has no suffix at all.
    const auto is_plain = [](const Pairing& one) {
      return file_stem(one.pairs[0].file.name()).size() <= file_stem(one.pairs[0].image.name()).size();
    };
    if (std::ranges::any_of(found, is_plain)) std::erase_if(found, std::not_fn(is_plain));
    std::ranges::stable_sort(found, std::greater{}, [](const Pairing& one) { return one.pairs.size(); });
    for (Pairing& pairing : found) take(std::move(pairing));
  }
  if (pairings.empty())
    throw UsageError{Diagnostic{
        .file = reading.files.source().path_of(folder),
        .message = files.empty() ? "the folder holds no masks or paired images"
                                 : fmt::format("no file in this folder, such as {}, has a name that matches an image",
                                               files.front().name()),
        .hint = "Show how the names match, as in --images 'img/{id}.jpg' --masks 'gt/{id}_gt.png'."}};
  for (const File file : files) reading.claims.claim(file, Role::harmless);  // Until a pairing claims it.
  return pairings;
}

}  // namespace augmill
