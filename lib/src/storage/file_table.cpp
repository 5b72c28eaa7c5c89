#include "storage/file_table.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "augmill/error.hpp"
#include "storage/archive/archive_source.hpp"
#include "storage/archive/tar.hpp"
#include "storage/archive/tar_shards.hpp"
#include "util/file_range.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

template <class Container>
Container read_whole(File file, std::int64_t max_bytes) {
  Container all;
  const auto allocate = [&](std::int64_t size) {
    all.resize(size);
    return std::as_writable_bytes(std::span{all});
  };
  file.read(allocate, max_bytes);
  return all;
}

}  // namespace

void File::read(const Allocate& allocate, std::int64_t max_bytes) const {
  entry_->source->read(name(), [&](std::int64_t size) {
    require_size_within(size, max_bytes);
    return allocate(size);
  });
}

Bytes File::bytes(std::int64_t max_bytes) const try {
  return read_whole<Bytes>(*this, max_bytes);
} catch (const InputError& error) {
  throw InputError{error.about(name())};
}

std::string File::text(std::int64_t max_bytes) const try {
  return to_utf8(read_whole<std::string>(*this, max_bytes));
} catch (const InputError& error) {
  throw InputError{error.about(name())};
}

std::string File::read_part(std::int64_t offset, std::size_t count) const {
  return entry_->source->read_part(name(), offset, count);
}

std::string File::head(std::size_t count) const try { return read_part(0, count); } catch (const InputError&) {
  return {};
}

std::string File::text_head(std::size_t count) const try { return to_utf8(head(count)); } catch (const InputError&) {
  return {};
}

std::vector<std::string> File::first_members(std::size_t count) const {
  std::vector<std::string> names;
  for (ArchiveMember& member : first_files_in_tar(std::bind_front(&File::read_part, *this), count))
    names.push_back(std::move(member.name));
  return names;
}

void FileTable::mount(const std::string& name, bool recursive) {
  // A listing leaves hidden files out, but one that is asked for by name counts.
  const auto has_listed = [&](const std::string& folder) {
    return is_under(name, folder) && ('/' + name).find("/.", folder.size()) == std::string::npos;
  };
  const Source& source = source_of(name);
  if (&source == source_.get() && std::ranges::any_of(listed_, has_listed)) return;
  const Source::Kind kind = source.kind(name);
  if (kind == Source::Kind::none) return;
  std::vector<Source::Entry> found =
      kind == Source::Kind::folder ? source.list(name, recursive) : std::vector<Source::Entry>{{name}};
  if (kind == Source::Kind::folder && recursive) listed_.push_back(name);

  std::ranges::sort(found, {}, &Source::Entry::name);
  std::vector<File> added;
  for (Source::Entry& entry : found)  // A folder above an archive lists the archive itself, as "".
    if (!entry.name.empty() && !find(entry.name)) added.push_back(add(std::move(entry), source));
  list_added(added);
}

std::vector<std::vector<File>> FileTable::mount_tars(std::span<const File> tars) {
  std::vector<TarShard::Place> places;
  for (const File tar : tars) places.push_back({tar.entry_->source, tar.name()});
  std::vector<std::vector<File>> members;
  std::vector<File> added;
  for (TarShard& shard : open_tar_shards(places)) {
    const Source& source = *tars_.emplace_back(std::move(shard.source));
    std::unordered_map<std::string_view, File> by_name;
    for (std::vector<File>& files = members.emplace_back(); const std::string& name : shard.names) {
      File& file = by_name.try_emplace(name, find(name)).first->second;
      if (!file) file = added.emplace_back(add({name}, source));
      files.push_back(file);
    }
  }
  std::ranges::sort(added, {}, &File::name);
  list_added(added);
  return members;
}

std::string FileTable::admit_argument(const std::filesystem::path& path) {
  std::string name = source_->name_of(path);
  const std::filesystem::path real = resolved(path), root = resolved(source_->root());
  if (is_within(real, root)) name = real == root ? "" : real.lexically_relative(root).native();
  name = source_->usual_name(std::move(name));
  // A folder by the name of an archive is INPUT's own, or one that is open already.
  if (const std::filesystem::path archive = archive_in_path(source_->path_of(name));
      !archive.empty() && !is_folder(source_->name_of(archive))) {
    tars_.insert(tars_.begin(), ArchiveSource::open_beside(archive, source_->root()));
    outside_archive_.push_back(source_->name_of(archive));
  } else if (!exists(name) && source_->file_system().kind(name) != Source::Kind::none) {
    outside_archive_.push_back(name);
  }
  return name;
}

std::string FileTable::mount_argument(const std::filesystem::path& path) {
  std::string name = admit_argument(path);
  mount(name);
  return name;
}

File FileTable::expect(const std::string& name) {
  const File known = find(name);
  return known ? known : add({name}, source_of(name));
}

std::vector<File> FileTable::under(std::string_view folder) const {
  std::vector<File> files;
  std::ranges::copy_if(sorted_, std::back_inserter(files), [&](File file) { return is_under(file.name(), folder); });
  return files;
}

File FileTable::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(sorted_, name, {}, &File::name);
  return found != sorted_.end() && found->name() == name ? *found : File{};
}

bool FileTable::exists(std::string_view name) const {
  return find(name) || source_of(name).kind(name) != Source::Kind::none;
}

bool FileTable::is_folder(std::string_view name) const { return source_of(name).kind(name) == Source::Kind::folder; }

const Source& FileTable::source_of(std::string_view name) const {
  const auto holds_it = [&](const std::string& argument) { return is_under(name, argument); };
  if (std::ranges::none_of(outside_archive_, holds_it)) return *source_;
  const auto archive =
      std::ranges::find_if(tars_, [&](const auto& one) { return one->kind(name) != Source::Kind::none; });
  return archive != tars_.end() ? **archive : source_->file_system();
}

File FileTable::add(Source::Entry entry, const Source& source) {
  entries_.push_back({std::move(entry.name), &source, static_cast<FileId>(entries_.size()), entry.is_broken});
  return File{entries_.back()};
}

void FileTable::list_added(std::span<const File> sorted) {
  const auto first = sorted_.insert(sorted_.end(), sorted.begin(), sorted.end());
  std::ranges::inplace_merge(sorted_, first, {}, &File::name);
}

bool is_under(std::string_view name, std::string_view folder) {
  if (!name.starts_with(folder)) return false;
  if (name.size() == folder.size()) return true;
  if (!folder.empty() && name[folder.size()] != '/') return false;
  const std::string_view rest = name.substr(folder.size() + (folder.empty() ? 0 : 1));
  return rest != ".." && !rest.starts_with("../");
}

}  // namespace augmill
