#include "dataset/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

namespace fs = std::filesystem;

std::string lower_extension(std::string_view name) { return lowered(extension_of(name)); }

bool may_hold_labels(std::string_view name) {
  constexpr auto extensions =
      std::to_array<std::string_view>({".csv", ".data", ".json", ".jsonl", ".labels", ".names", ".pbtxt", ".pts",
                                       ".tsv", ".txt", ".xml", ".yaml", ".yml"});
  return std::ranges::find(extensions, lower_extension(name)) != extensions.end();
}

// Entries of one kind that the search left out.
struct LeftOut {
  std::size_t count = 0;
  std::string first;

  void add(const std::string& name) {
    if (count++ == 0 || name < first) first = name;
  }
  void warn(std::string_view one, std::string_view many, std::vector<std::string>& warnings) const {
    if (count == 1) warnings.push_back(fmt::format("left out {}: {}", one, printable(first)));
    if (count > 1) warnings.push_back(fmt::format("left out {} {}, such as {}", count, many, printable(first)));
  }
};

class FolderWalk {
 public:
  FolderWalk(const fs::path& root, const fs::path& output, std::size_t enough) : enough_(enough) {
    // Where the input itself lies in the output folder, so does every folder that is to be searched.
    if (!output.empty()) output_ = resolved(output);
    if (!output.empty() && !is_within(resolved(root), output_)) avoid_within_output_ = true;
    if (const auto error = enter(root, ""))
      throw UsageError{fmt::format("{}: cannot be read: {}", printable(root.native()), error.message())};
  }

  Listing result() && {
    Listing found = std::move(listing_);
    for (auto* names : {&found.images, &found.unread, &found.others}) std::ranges::sort(*names);
    dangling_.warn("1 link that leads nowhere", "links that lead nowhere", found.warnings);
    return found;
  }

 private:
  std::error_code enter(const fs::path& folder, const std::string& prefix) {
    const fs::path real = resolved(folder);
    const bool is_output = avoid_within_output_ ? is_within(real, output_) : real == output_;
    if (is_output || std::ranges::find(ancestors_, real) != ancestors_.end()) return {};

    std::error_code error;
    std::vector<std::string> folders;
    for (fs::directory_iterator entry{real, error}; !error && entry != fs::directory_iterator{}; entry.increment(error))
      sort_out(*entry, prefix, folders);

    std::ranges::sort(folders);
    ancestors_.push_back(real);
    for (const std::string& name : folders)
      // A folder that cannot be listed counts as an input, so that it fails by name.
      if (listing_.images.size() < enough_ && enter(real / name, prefix + name + '/'))
        listing_.images.push_back(prefix + name);
    ancestors_.pop_back();
    return error;
  }

  void sort_out(const fs::directory_entry& entry, const std::string& prefix, std::vector<std::string>& folders) {
    const std::string name = entry.path().filename();
    std::error_code error;
    if (name.starts_with("._")) return;
    if (entry.is_directory(error)) {
      if (!name.starts_with('.')) folders.push_back(name);
    } else if (format_by_name(name)) {
      listing_.images.push_back(prefix + name);
    } else if (is_unread_format(name)) {
      listing_.unread.push_back(prefix + name);
    } else if (may_hold_labels(name) && !name.starts_with('.')) {
      listing_.others.push_back(prefix + name);
    } else if (error && !name.starts_with('.')) {
      dangling_.add(prefix + name);
    }
  }

  std::size_t enough_;
  fs::path output_;
  bool avoid_within_output_ = false;
  std::vector<fs::path> ancestors_;
  Listing listing_;
  LeftOut dangling_;
};

}  // namespace

bool is_unread_format(std::string_view name) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".apng", ".avif", ".dcm", ".exr", ".gif", ".hdr", ".heic", ".heif", ".hif", ".ico", ".j2k", ".jp2", ".jxl",
       ".jxr", ".pam", ".pbm", ".pgm", ".pnm", ".ppm", ".psd", ".qoi", ".svg", ".tga",
       // Raw files from cameras.
       ".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2"});
  return std::ranges::find(extensions, lower_extension(name)) != extensions.end();
}

Listing list_folder(const fs::path& folder, const fs::path& output, std::size_t enough) {
  return FolderWalk{folder, output, enough}.result();
}

}  // namespace augmill
