// Applies a layout to files.

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/layout/layouts.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

class Pairer {
 public:
  explicit Pairer(Layout layout) : pairing_{std::move(layout)}, shares_files_(pairing_.layout.shares_files()) {
    for (const PathField field : all_fields)
      if (pairing_.layout.images.has(field) && pairing_.layout.files.has(field)) shared_.push_back(field);
  }

  Pairing pair(std::span<const File> images, std::span<const File> files) && {
    // An image that matches both patterns belongs to the more specific one.
    const Layout& layout = pairing_.layout;
    const bool files_win = layout.files.literal_size() > layout.images.literal_size();
    std::vector<File> unpaired;
    std::unordered_set<FileId> taken;
    for (const File file : files) {
      if (!layout.files.match(file.name())) continue;
      const bool is_image = is_image_name(file.name());
      if (is_image && !files_win && layout.images.match(file.name())) continue;
      unpaired.push_back(file);
      if (is_image) taken.insert(file.id());
    }

    for (const bool is_loose : {false, true}) {
      if (unpaired.empty()) break;
      by_key_.clear();
      for (const File image : images)
        if (!taken.contains(image.id()))
          layout.images.match(image.name(), [&](const Fields& fields) {
            by_key_.emplace(key_of(fields, is_loose), image);
            return !shares_files_;  // In "{id}_*", the id may end at any underscore.
          });
      std::erase_if(unpaired, [&](File file) { return pair_file(file, is_loose); });
      if (!unpaired.empty())
        for (const FilePair& pair : pairing_.pairs) taken.insert(pair.image.id());
    }

    std::set<std::string> kinds;
    for (const FilePair& pair : pairing_.pairs)
      if (!unpaired.empty()) kinds.insert(kind_of(pair.file));
    std::erase_if(unpaired, [&](File file) { return !kinds.contains(kind_of(file)); });
    pairing_.orphans = std::move(unpaired);
    return std::move(pairing_);
  }

 private:
  static std::string kind_of(File file) { return folder_prefix(file.name()) + to_lower(extension_of(file.name())); }

  [[nodiscard]] std::string key_of(const Fields& fields, bool is_loose) const {
    std::string key;
    for (const PathField field : shared_) {
      std::string_view text = fields[field].value_or("");
      if (field == PathField::split) text = name_of(split_in_words(text).value_or(Split::train));
      // Some tools add their extension to the image's: cat.jpg.png.
      if (field == PathField::id && is_loose && is_image_name(text)) text = without_extension(text);
      if (field == PathField::id && is_loose && text.find_first_not_of("0123456789") == std::string_view::npos)
        text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
      (key += text) += '\0';
    }
    return is_loose ? case_fold(key) : key;
  }

  bool pair_file(File file, bool is_loose) {
    // Two images already make the pairing ambiguous, unless one turns out to be a mask.
    const int most_images = shares_files_ ? 256 : 4;
    const std::size_t before = pairing_.pairs.size();
    return pairing_.layout.files.match(file.name(), [&](const Fields& fields) {
      auto [entry, end] = by_key_.equal_range(key_of(fields, is_loose));
      for (int count = 0; entry != end && count < most_images; ++entry, ++count)
        if (!crosses_splits(entry->second, file)) pairing_.pairs.push_back({entry->second, file});
      return pairing_.pairs.size() > before;
    });
  }

  bool crosses_splits(File image, File file) {
    if (const std::pair folders{folder_of(image.name()), folder_of(file.name())}; folders != last_folders_) {
      last_folders_ = folders;
      last_crosses_ = are_in_different_splits(image.name(), file.name());
    }
    return last_crosses_;
  }

  Pairing pairing_;
  bool shares_files_;
  std::vector<PathField> shared_;
  std::unordered_multimap<std::string, File> by_key_;
  std::pair<std::string_view, std::string_view> last_folders_;
  bool last_crosses_ = false;
};

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

std::string simplify_pattern(const Pattern& pattern, const Pairing& pairing, File FilePair::* side) {
  std::map<PathField, std::set<std::string_view>> values;
  std::set<std::string> extensions;
  for (const FilePair& pair : pairing.pairs) {
    const std::string& name = (pair.*side).name();
    const Fields fields = pattern.match(name).value_or(Fields{});
    for (const PathField field : {PathField::top, PathField::sub})
      if (fields[field]) values[field].insert(*fields[field]);
    extensions.insert(to_lower(extension_of(name)));
  }
  std::string text = pattern.text();
  bool has_split = pairing.layout.images.has(PathField::split) || pairing.layout.files.has(PathField::split);
  for (const auto& [field, texts] : values) {
    const auto is_split = [](std::string_view run) { return std::ranges::count(run, '/') == 1 && split_in_words(run); };
    const std::string name = fmt::format("{}/", name_of(field));
    if (std::ranges::all_of(texts, is_split) && !std::exchange(has_split, true))
      replace_all(text, name, "{split}/");
    else if (texts.size() == 1)
      replace_all(text, name, escape_pattern(*texts.begin()));
  }
  if (extensions.size() == 1 && side == &FilePair::file && text.ends_with(".*"))
    text.replace(text.size() - 2, 2, *extensions.begin());
  return text;
}

}  // namespace

bool Layout::shares_files() const {
  return base_name(images.text()).find("{id}") != std::string_view::npos && images.has_wildcard_in_name();
}

bool Pairing::is_ambiguous() const { return std::ranges::adjacent_find(pairs, {}, &FilePair::file) != pairs.end(); }

std::unordered_set<FileId> Pairing::image_ids() const {
  std::unordered_set<FileId> ids;
  for (const FilePair& pair : pairs) ids.insert(pair.image.id());
  return ids;
}

Pairing pair_files(Layout layout, std::span<const File> images, std::span<const File> files) {
  return Pairer{std::move(layout)}.pair(images, files);
}

void require_one_image(const Pairing& pairing) {
  const auto first = std::ranges::adjacent_find(pairing.pairs, {}, &FilePair::file);
  if (first == pairing.pairs.end()) return;
  const auto [one, other] = std::minmax(first[0].image.name(), first[1].image.name());
  throw InputError{
      Diagnostic{.kind = DiagnosticKind::unpaired_label,
                 .file = first->file.name(),
                 .other = one,
                 .message = fmt::format("the file matches both {} and {}", one, other),
                 .hint = "Rename one of the images, leave one out with --ignore, or choose the images with --images."}};
}

Layout simplify(const Pairing& pairing) {
  return {Pattern{simplify_pattern(pairing.layout.images, pairing, &FilePair::image)},
          Pattern{simplify_pattern(pairing.layout.files, pairing, &FilePair::file)}};
}

NameFilter::NameFilter(std::span<const File> files) {
  for (const File file : files) (names_ += to_lower(file.name())) += '\0';
}

bool NameFilter::may_match(const Pattern& pattern) const {
  const std::string literal = pattern.longest_literal();
  return ::memmem(names_.data(), names_.size(), literal.data(), literal.size()) != nullptr;
}

}  // namespace augmill
