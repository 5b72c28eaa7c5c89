#include "storage/archive/archive_source.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <system_error>
#include <utility>

#include "augmill/error.hpp"
#include "storage/archive/tar.hpp"
#include "storage/archive/zip.hpp"
#include "storage/file_table.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

constexpr auto archive_extensions = std::to_array<std::string_view>({".zip", ".tar", ".tar.gz", ".tgz"});
constexpr auto other_archive_extensions = std::to_array<std::string_view>(
    {".7z", ".rar", ".xz", ".txz", ".bz2", ".tbz", ".tbz2", ".zst", ".tzst", ".lz4", ".lzma", ".zipx", ".z01", ".001"});

std::size_t size_of_extension(std::string_view name, std::span<const std::string_view> extensions) {
  const std::string lower = to_lower(name);
  const auto found = std::ranges::find_if(extensions, [&](std::string_view end) { return lower.ends_with(end); });
  return found == extensions.end() ? 0 : found->size();
}

}  // namespace

// Browsers decompress a .tar.gz and keep its name, so the first bytes count for more than the extension.
std::unique_ptr<const Archive> open_archive(FileRange file, std::string_view name,
                                            std::vector<ArchiveMember>& members) {
  const ReadPart read = buffered_reader(file);
  if (is_gzip(read)) {
    TemporaryFile unpacked;
    members = list_gzipped_tar(file, unpacked);
    file = unpacked.range_from(0);
  } else if (read(0, 4) == "PK\3\4" || to_lower(extension_of(name)) == ".zip") {
    return zip_archive(file, members);
  } else {
    members = list_tar(file);
  }
  return tar_archive([file] { return file; });
}

ArchiveSource::ArchiveSource(const std::filesystem::path& path, std::unique_ptr<const Archive> archive,
                             MemberIndex index, std::filesystem::path root)
    : path_(path), archive_(std::move(archive)), index_(std::move(index)), root_(std::move(root)) {}

std::unique_ptr<const Source> ArchiveSource::open_input(const std::filesystem::path& input,
                                                        const std::filesystem::path& output,
                                                        bool (*keeps_top_folder)(std::string_view name)) {
  const std::filesystem::path typed = archive_in_path(input);
  try {
    std::vector<ArchiveMember> members;
    auto archive = open_archive(FileRange{typed}, typed.native(), members);
    auto source = std::make_unique<ArchiveSource>(absolute_path(typed), std::move(archive),
                                                  MemberIndex{std::move(members)}, absolute_path(input));
    const std::string top = source->index_.lone_folder();
    const bool names_top =
        is_under(source->root_.native(), source->path_ + '/' + top) && source->kind("") != Kind::none;
    if (!top.empty() && !names_top && !keeps_top_folder(top)) source->top_folder_ = top + '/';

    const Kind kind = source->kind("");
    if (kind == Kind::none) throw InputError{Diagnostic{.file = input, .message = "the path is not in the archive"}};
    if (kind == Kind::file) source->root_ = source->root_.parent_path();
    source->file_system_.emplace(source->root_, output);
    return source;
  } catch (const InputError& error) {
    throw InputError{error.about(typed.native())};
  }
}

std::unique_ptr<const Source> ArchiveSource::open_beside(const std::filesystem::path& path,
                                                         const std::filesystem::path& root) try {
  std::vector<ArchiveMember> members;
  auto archive = open_archive(FileRange{path}, path.native(), members);
  return std::make_unique<ArchiveSource>(path, std::move(archive), MemberIndex{std::move(members)}, root);
} catch (const InputError& error) {
  throw InputError{error.about(path.native())};
}

std::optional<std::string> ArchiveSource::member_name(std::string_view name) const {
  const std::string path = path_of(name);
  if (!is_under(path, path_)) return std::nullopt;
  return top_folder_ + path.substr(std::min(path_.size() + 1, path.size()));
}

const ArchiveMember& ArchiveSource::member(std::string_view name) const {
  const auto inside = member_name(name);
  if (!inside) throw InputError{"the path leads outside the archive"};
  return index_.file(*inside);
}

Source::Kind ArchiveSource::kind(std::string_view name) const {
  const auto inside = member_name(name);
  return inside ? index_.kind(*inside) : Kind::none;
}

std::vector<Source::Entry> ArchiveSource::list(std::string_view folder, bool recursive) const try {
  const auto inside = member_name(folder);
  if (!inside) return {};
  std::vector<Entry> entries = index_.list(*inside, folder.empty() ? "" : std::string{folder} + '/', recursive);
  // The root is among what a folder above it holds.
  if (folder.starts_with(".."))
    for (Entry& entry : entries) entry.name = name_of(path_of(entry.name));
  return entries;
} catch (const InputError& error) {
  throw InputError{error.about(path_)};
}

void ArchiveSource::read(std::string_view name, const Allocate& allocate) const {
  const ArchiveMember& found = member(name);
  archive_->read(found, allocate(found.size));
}

std::string ArchiveSource::read_part(std::string_view name, std::int64_t offset, std::size_t count) const {
  return archive_->read_part(member(name), offset, count);
}

FileRange ArchiveSource::open(std::string_view name) const { return archive_->open(member(name)); }

const Source& ArchiveSource::file_system() const {
  if (file_system_) return *file_system_;
  return *this;
}

// People copy paths from `unzip -l`, which shows the top folder.
std::string ArchiveSource::usual_name(std::string name) const {
  if (top_folder_.empty() || !(name + '/').starts_with(top_folder_) || kind(name) != Kind::none) return name;
  return name.erase(0, top_folder_.size());
}

std::vector<ArchiveMember> peek_into_archive(const Source& source, std::string_view name) try {
  if (source.read_part(name, 0, 4) != "PK\3\4")
    return first_files_in_tar(std::bind_front(&Source::read_part, &source, name), 64);
  std::vector<ArchiveMember> members;
  zip_archive(source.open(name), members);
  return members;
} catch (const InputError&) {
  return {};
}

bool is_archive_name(std::string_view name) { return size_of_extension(name, archive_extensions) > 0; }

bool is_other_archive_name(std::string_view name) { return size_of_extension(name, other_archive_extensions) > 0; }

std::string archive_stem(const std::filesystem::path& path) {
  const std::string name = path.filename();
  return name.substr(0, name.size() - size_of_extension(name, archive_extensions));
}

std::filesystem::path archive_in_path(const std::filesystem::path& path) {
  std::filesystem::path start;
  for (const std::filesystem::path& part : path) {
    start /= part;
    if (std::error_code error; is_archive_name(part.native()) && std::filesystem::is_regular_file(start, error))
      return start;
  }
  return {};
}

}  // namespace augmill
