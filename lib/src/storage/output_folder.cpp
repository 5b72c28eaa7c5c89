#include "storage/output_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "util/hash.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

constexpr int folder_flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

const char* c_file_name(const std::string& path) { return path.c_str() + (path.rfind('/') + 1); }

}  // namespace

OutputFolder::OutputFolder(std::filesystem::path root)
    : root_(std::move(root)), top_(::open(root_.c_str(), folder_flags)) {
  if (top_ || errno == ENOENT) return;
  if (errno == ENOTDIR) throw refusal("", "the path is not a folder");
  throw unwritable("", errno);
}

std::string OutputFolder::shown(std::string_view path) const {
  return printable((path.empty() ? root_ : root_ / path).native());
}

EnvironmentError OutputFolder::unwritable(std::string_view path, int code) const {
  return EnvironmentError{Diagnostic{
      .file = shown(path), .message = "the file cannot be written: " + std::generic_category().message(code)}};
}

UsageError OutputFolder::refusal(std::string_view path, std::string message, std::string hint) const {
  return UsageError{Diagnostic{.file = shown(path), .message = std::move(message), .hint = std::move(hint)}};
}

int OutputFolder::parent(std::string_view path, bool create) {
  if (!top_ || !stays_inside(path)) {
    errno = top_ ? EINVAL : ENOENT;
    return -1;
  }
  const std::string_view folder = folder_of(path);
  if (folder.empty()) return top_.get();
  if (last_ && folder == last_name_) return last_.get();

  Descriptor current;
  for (const auto& part : std::filesystem::path{folder}) {
    const int above = current ? current.get() : top_.get();
    int next = ::openat(above, part.c_str(), folder_flags | O_NOFOLLOW);
    if (next < 0 && errno == ENOENT && create && (::mkdirat(above, part.c_str(), 0777) == 0 || errno == EEXIST))
      next = ::openat(above, part.c_str(), folder_flags | O_NOFOLLOW);
    if (next < 0) return -1;
    current = Descriptor{next};
  }
  last_name_ = folder;
  last_ = std::move(current);
  return last_.get();
}

OutputFolder::Entry OutputFolder::inspect(const std::string& path) {
  const int folder = parent(path);
  struct stat status{};
  if (folder >= 0 && ::fstatat(folder, c_file_name(path), &status, AT_SYMLINK_NOFOLLOW) == 0)
    return S_ISDIR(status.st_mode) ? Entry::folder : Entry::file;
  if (errno == ENOENT || errno == ENAMETOOLONG) return Entry::none;
  if (errno == ENOTDIR || errno == ELOOP) return Entry::blocked;
  throw unwritable(path, errno);
}

Descriptor OutputFolder::open(const std::string& path) {
  const int folder = parent(path);
  if (folder < 0) return {};
  Descriptor file{::openat(folder, c_file_name(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return file;
}

std::optional<std::uint64_t> OutputFolder::hash(const std::string& path) {
  const Descriptor file = open(path);
  return file ? hash_of_file(file.get()) : std::nullopt;
}

bool OutputFolder::read(const TarRange& range, Bytes& bytes) { return read_range(open(range.path), range, bytes); }

bool read_range(const Descriptor& file, const TarRange& range, Bytes& bytes) {
  if (!file || range.size > ::lseek(file.get(), 0, SEEK_END) - range.offset) return false;
  bytes.resize(static_cast<std::size_t>(range.size));
  for (std::int64_t done = 0, count = 0; done < range.size; done += count) {
    count = ::pread(file.get(), bytes.data() + done, bytes.size() - done, range.offset + done);
    if (count <= 0) return false;
  }
  return hash_of(bytes) == range.hash;
}

Descriptor OutputFolder::open_to_extend(const std::string& path) {
  constexpr int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  Descriptor file;
  create_in_parent(path, [&](int folder) {
    file = Descriptor{::openat(folder, c_file_name(path), flags, 0666)};
    return static_cast<bool>(file);
  });
  return file;
}

void OutputFolder::move_in(int from, const std::string& name, const std::string& path) {
  create_in_parent(path, [&](int folder) { return ::renameat(from, name.c_str(), folder, c_file_name(path)) == 0; });
}

void OutputFolder::create_in_parent(const std::string& path, const std::function<bool(int folder)>& create) {
  // Another shard's pruning may remove a folder while it is still empty.
  for (int tries = 3;; --tries) {
    const int folder = parent(path, true);
    if (folder >= 0 && create(folder)) return;
    if (errno != ENOENT || tries == 1) throw unwritable(path, errno);
    last_ = {};
  }
}

void OutputFolder::remove(const std::string& path) {
  const int folder = parent(path);
  if ((folder < 0 || ::unlinkat(folder, c_file_name(path), 0) != 0) && errno != ENOENT && errno != ENAMETOOLONG)
    throw EnvironmentError{Diagnostic{
        .file = shown(path), .message = "the file cannot be deleted: " + std::generic_category().message(errno)}};
  for (std::string empty{folder_of(path)}; !empty.empty(); empty.resize(folder_of(empty).size()))
    if (const int above = parent(empty);
        (above < 0 || ::unlinkat(above, c_file_name(empty), AT_REMOVEDIR) != 0) && errno != ENOENT)
      break;
  last_ = {};
}

std::vector<std::string> names_in(int folder) {
  std::vector<std::string> names;
  Descriptor own{::openat(folder, ".", folder_flags)};
  const auto close = [](DIR* listing) { ::closedir(listing); };
  const std::unique_ptr<DIR, decltype(close)> listing{own ? ::fdopendir(own.get()) : nullptr};
  if (!listing) return names;
  own.release();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing.
  while (const dirent* entry = ::readdir(listing.get()))
    if (stays_inside(entry->d_name)) names.emplace_back(entry->d_name);
  std::ranges::sort(names);
  return names;
}

}  // namespace augmill
