#include "dataset/reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "dataset/layout/pattern.hpp"
#include "dataset/names.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// The fewest globs that match the unwanted files, and no file that is used.
std::vector<std::string> globs_for(std::span<const File> unwanted, const Reading& reading) {
  std::set<FileId> ids;
  for (const File file : unwanted) ids.insert(file.id());
  std::set<std::string, std::less<>> used_folders, used_kinds, used_extensions;
  for (const File file : reading.files.all()) {
    if (!is_used(reading.claims.role(file)) || ids.contains(file.id())) continue;
    const std::string extension = to_lower(extension_of(file.name()));
    if (!used_kinds.insert(folder_prefix(file.name()) + extension).second) continue;
    used_extensions.insert(extension);
    for (std::string_view folder = file.name(); !folder.empty();) used_folders.emplace(folder = folder_of(folder));
  }

  // A glob without a slash matches at any depth.
  const auto has_namesake = [&](File file) {
    return folder_of(file.name()).empty() &&
           (unwanted.size() > 2 || std::ranges::any_of(reading.files.all(), [&](File other) {
              return other != file && base_name(other.name()) == file.name();
            }));
  };
  std::set<std::string> globs, by_extension;
  for (const File file : unwanted) {
    const std::string& name = file.name();
    const std::string extension = to_lower(extension_of(name));
    std::string_view unused;  // The highest folder that holds nothing that is used.
    for (auto folder = folder_of(name); !folder.empty() && !used_folders.contains(folder); folder = folder_of(folder))
      unused = folder;
    if (unwanted.size() > 1 && !unused.empty())
      globs.insert(escape_pattern(unused) + "/**");
    else if (unwanted.size() > 2 && !extension.empty() && !used_kinds.contains(folder_prefix(name) + extension))
      globs.insert(
          fmt::format("{}*{}", folder_of(name).empty() ? "/" : escape_pattern(folder_prefix(name)), extension));
    else
      globs.insert((has_namesake(file) ? "/" : "") + escape_pattern(name));
    by_extension.insert(extension.empty() || used_extensions.contains(extension) ? "" : '*' + extension);
  }
  if (globs.size() > 2 && !by_extension.contains("")) globs = std::move(by_extension);
  return {globs.begin(), globs.end()};
}

}  // namespace

void Claims::claim(File file, Role role) {
  if (file.id() >= roles_.size()) roles_.resize(file.id() + 1);
  roles_[file.id()] = role;
}

std::vector<File> Reading::claimed_as(Role role) const {
  std::vector<File> claimed;
  std::ranges::copy_if(files.all(), std::back_inserter(claimed), [&](File file) { return claims.role(file) == role; });
  return claimed;
}

const DatasetFormat* Reading::format_asked() const {
  if (const DatasetFormat* typed = find_format(input.format)) return typed;
  if (!input.file_column.empty() || !input.label_column.empty())
    return has_metadata ? &imagefolder_format : &csv_format;
  return input_file && !is_image_name(input_file.name()) ? &yolo_format : nullptr;
}

bool Reading::chooses_labels() const { return format_asked() != nullptr || !input.annotations.empty(); }

void Reading::note_left_out(std::span<const File> left, std::string_view noun, std::string_view why) {
  if (left.empty()) return;
  dataset.warnings.push_back(fmt::format("left out {} {}{} {}", count_of(left.size(), noun), why,
                                         left.size() == 1 ? ":" : ", such as", left.front().name()));
}

void Reading::report_orphans(std::span<const File> orphans, std::string_view noun) {
  if (!options.lists_problems) note_left_out(orphans, noun, "without an image");
  for (const File orphan : orphans)
    dataset.problems.push_back({.kind = DiagnosticKind::unpaired_label,
                                .file = orphan.name(),
                                .message = fmt::format("the {} has no image", noun)});
}

void Reading::refuse(Diagnostic reason) {
  reason.kind = DiagnosticKind::unexplained;
  dataset.problems.push_back(std::move(reason));
}

void Reading::refuse_without_retry(Diagnostic reason) {
  can_retry = false;
  refuse(std::move(reason));
}

void Reading::refuse_files(std::span<const File> unexplained, Diagnostic reason) {
  if (unexplained.empty()) return;
  reason.file = unexplained.front().name();
  if (unexplained.size() > 1) reason.message += fmt::format(" (and {} more like it)", unexplained.size() - 1);
  refuse(std::move(reason));
  for (std::string& glob : globs_for(unexplained, *this))
    if (std::ranges::count(retry.ignore, glob) == 0) retry.ignore.push_back(std::move(glob));
  for (const File file : unexplained) claims.claim(file, Role::ignored);
}

std::vector<File> Reading::remove_samples(const std::function<bool(const Sample&)>& is_left_out) {
  std::vector<File> removed;
  std::erase_if(dataset.samples, [&](const Sample& sample) {
    if (!is_left_out(sample)) return false;
    removed.push_back(sample.image);
    claims.claim(sample.image, Role::ignored);
    return true;
  });
  return removed;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace augmill
