#include "storage/source.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "augmill/error.hpp"
#include "util/file_range.hpp"
#include "util/files.hpp"
#include "util/hash.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

// A link such as val -> valid gives a second name to a folder that is listed anyway.
bool is_alias(const std::filesystem::path& link) {
  const std::filesystem::path target = resolved(link);
  return target.parent_path() == link.parent_path() && !target.filename().native().starts_with('.');
}

class FolderWalk {
 public:
  FolderWalk(const std::filesystem::path& folder, const std::filesystem::path& output, bool recursive)
      : output_(output), recursive_(recursive), input_is_in_output_(is_within(resolved(folder), output)) {}

  std::error_code enter(const std::filesystem::path& folder, const std::string& prefix) {
    const std::filesystem::path real = resolved(folder);
    const bool is_output = !ancestors_.empty() && (input_is_in_output_ ? real == output_ : is_within(real, output_));
    if (is_output || std::ranges::count(ancestors_, real) > 0) return {};

    std::error_code error;
    std::vector<std::string> folders;
    for (std::filesystem::directory_iterator entry{real, error}, end; !error && entry != end; entry.increment(error)) {
      const std::string_view path = entry->path().native(), name = base_name(path);
      if (name.starts_with('.')) continue;
      if (std::error_code broken; !entry->is_directory(broken))
        entries.push_back({prefix + std::string{name}, static_cast<bool>(broken)});
      else if (!entry->is_symlink(broken) || !is_alias(entry->path()))
        folders.emplace_back(name);
    }
    ancestors_.push_back(real);
    for (const std::string& name : folders)
      if (recursive_ && enter(real / name, prefix + name + '/')) entries.push_back({prefix + name, true});
    ancestors_.pop_back();
    return error;
  }

  std::vector<Source::Entry> entries;

 private:
  const std::filesystem::path& output_;
  bool recursive_, input_is_in_output_;
  std::vector<std::filesystem::path> ancestors_;  // A link back to one of these would never end.
};

std::filesystem::path normal_path(const std::filesystem::path& path) {
  const std::filesystem::path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

}  // namespace

FileRange Source::open(std::string_view /*name*/) const { throw InputError{"the file cannot be read in place"}; }

std::filesystem::path Source::path_of(std::string_view name) const {
  if (name.empty()) return root();
  return name.starts_with("..") ? normal_path(root() / name) : root() / name;
}

std::string Source::name_of(const std::filesystem::path& path) const {
  std::string name = absolute_path(path).lexically_relative(root());
  return name == "." ? "" : name;
}

FolderSource::FolderSource(const std::filesystem::path& root, const std::filesystem::path& output)
    : root_(absolute_path(root)), output_(output.empty() ? output : resolved(output)) {
  // After a link, ".." leads to the parent of the link's target.
  if (resolved(root_) != resolved(root)) root_ = resolved(root);
}

Source::Kind FolderSource::kind(std::string_view name) const {
  const std::filesystem::path path = path_of(name);
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return Kind::folder;
  const bool exists = std::filesystem::exists(std::filesystem::symlink_status(path, error));
  return exists || error == std::errc::permission_denied ? Kind::file : Kind::none;
}

std::vector<Source::Entry> FolderSource::list(std::string_view folder, bool recursive) const {
  FolderWalk walk{path_of(folder), output_, recursive};
  if (const std::error_code error = walk.enter(path_of(folder), folder.empty() ? "" : std::string{folder} + '/'))
    throw InputError{Diagnostic{.file = path_of(folder), .message = "the path cannot be read: " + error.message()}};
  // The root is among what a folder above it holds.
  if (folder.starts_with(".."))
    for (Entry& entry : walk.entries) entry.name = name_of(path_of(entry.name));
  return std::move(walk.entries);
}

void FolderSource::read(std::string_view name, const Allocate& allocate) const {
  const FileRange file{path_of(name)};
  file.read(allocate(file.size()));
}

std::int64_t FolderSource::size(std::string_view name) const {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_of(name), error);
  if (error) throw InputError{"the path cannot be read: " + error.message()};
  return static_cast<std::int64_t>(size);
}

std::string FolderSource::read_part(std::string_view name, std::int64_t offset, std::size_t count) const {
  return read_file_part(path_of(name), offset, count);
}

FileRange FolderSource::open(std::string_view name) const { return FileRange{path_of(name)}; }

std::uint64_t FolderSource::stamp(std::string_view name) const {
  using namespace std::chrono_literals;
  struct stat status{};
  if (::stat(path_of(name).c_str(), &status) != 0) return 0;
  // A second write within one tick of the file system's clock leaves the times as they are. So the stamp changes once
  // more when that tick is over.
  const auto changed = std::chrono::seconds{status.st_ctim.tv_sec} + std::chrono::nanoseconds{status.st_ctim.tv_nsec};
  const auto tick = status.st_ctim.tv_nsec == 0 ? 2000ms : 20ms;
  const bool is_settled = std::chrono::abs(std::chrono::system_clock::now().time_since_epoch() - changed) > tick;
  return hash_of(
      fmt::format("{} {} {} {} {}", status.st_ino, status.st_size, status.st_mtime, changed.count(), is_settled));
}

std::filesystem::path absolute_path(const std::filesystem::path& path) {
  return normal_path(std::filesystem::absolute(path.empty() ? "." : path));
}

}  // namespace augmill
