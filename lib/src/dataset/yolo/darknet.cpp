#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/layout/file_kinds.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "dataset/yolo/source.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// Of a line of obj.data.
std::pair<std::string_view, std::string_view> key_and_value(std::string_view line) {
  const std::size_t sign = std::min(line.find('='), line.size());
  return {trimmed(line.substr(0, sign)), trimmed(line.substr(std::min(sign + 1, line.size())))};
}

std::string output_path(File file) {
  return is_under(file.name(), "") ? file.name() : std::string{base_name(file.name())};
}

std::map<std::int64_t, std::string> parse_names(std::string_view text, File file) {
  if (const auto at = first_invalid_utf8(text))
    throw InputError{Diagnostic{.file = file.name(),
                                .line = static_cast<int>(1 + std::ranges::count(text.substr(0, *at), '\n')),
                                .message = "the file is not UTF-8",
                                .hint = "Save the file as UTF-8."}};
  std::map<std::int64_t, std::string> names;
  for (const std::string_view line : split_lines(trimmed(text))) {
    std::ignore = read_class_name(line, file.name(), static_cast<int>(names.size()) + 1);
    // With its spaces, which tell a slip from two classes of one name.
    const std::size_t start = text.find_last_of("\r\n", line.data() - text.data()) + 1;
    names.emplace(names.size(), text.substr(start, text.find_first_of("\r\n", start) - start));
  }
  return names;
}

// The usual names come first. Any other list of classes counts only if there is none of those.
std::vector<File> name_files(const Reading& reading) {
  std::vector<File> files = reading.claimed_as(Role::unclaimed);
  std::erase_if(files, [](File file) {
    return !is_listed(to_lower(extension_of(file.name())), ".txt .names .labels") || !is_class_list(file.name()) ||
           with_folder(file.name(), "masks", "");
  });
  const auto is_unusual = [](File file) {
    return has_extension(file.name(), ".txt") && to_lower(file_stem(file.name())) != "classes";
  };
  if (!std::ranges::all_of(files, is_unusual)) std::erase_if(files, is_unusual);
  const auto is_outside = [](File file) { return !is_under(file.name(), ""); };
  if (!std::ranges::all_of(files, is_outside)) std::erase_if(files, is_outside);
  return files;
}

void read_names(Reading& reading, YoloSource& source) {
  File first;
  for (const File file : name_files(reading)) {
    const std::string text = file.text(max_config_bytes);
    if (!reading.images.find(trimmed(text.substr(0, text.find_first_of(" \r\n")))).empty() &&
        is_image_name(split_words(text)[0]))
      continue;
    auto names = parse_names(text, file);
    reading.claims.claim(file, Role::config);
    // labelImg keeps a list in each folder, and adds to it as classes come up.
    auto& known = source.config.names;
    const auto clean = [](const auto& entry) { return clean_class_name(entry.second); };
    if (const auto [ours, theirs] = std::ranges::mismatch(known, names, {}, clean, clean);
        ours != known.end() && theirs != names.end()) {
      // Without the list, its images would take the other list's names.
      reading.refuse_without_retry(
          {.file = file.name(),
           .other = first.name(),
           .message = fmt::format("the file lists different classes from {}", first.name()),
           .hint =
               "If these are two datasets, give each as an INPUT. If one list is wrong, leave it out with --ignore."});
      continue;
    }
    source.name_files[output_path(file)] = text;
    if (names.size() > known.size()) std::tie(known, first) = std::pair{std::move(names), file};
  }
}

void read_obj_data(Reading& reading, File file, YoloSource& source) {
  reading.claims.claim(file, Role::config);
  const ImageIndex all{reading.claimed_as(Role::unclaimed)};
  for (const std::string_view line : split_lines(source.obj_data[file.name()] = file.text(max_config_bytes))) {
    const auto [key, value] = key_and_value(line);
    if (const auto split = split_named(key))
      for (const std::uint32_t list : all.find(value, folder_prefix(file.name())))
        reading.split_lists.emplace(all.images()[list].id(), *split);
  }
}

}  // namespace

void read_darknet_files(Reading& reading, YoloSource& source) {
  read_names(reading, source);
  for (const File file : reading.claimed_as(Role::unclaimed)) {
    if (!is_under(file.name(), "")) continue;
    if (has_extension(file.name(), ".data")) read_obj_data(reading, file, source);
    if (to_lower(base_name(file.name())) != "notes.json") continue;
    source.notes[file.name()] = file.text(max_config_bytes);
    reading.claims.claim(file, Role::config);
  }
}

std::string with_class_count(std::string_view obj_data, std::size_t count) {
  std::string text;
  for (const std::string_view line : split_lines(obj_data))
    text += key_and_value(line).first == "classes" ? fmt::format("classes = {}\n", count) : fmt::format("{}\n", line);
  return text;
}

}  // namespace augmill
