#include "storage/file_table.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "augmill/error.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {

void File::read(Bytes& bytes, std::int64_t max_bytes) const { entry_->source->read(name(), bytes, max_bytes); }

Bytes File::bytes(std::int64_t max_bytes) const try {
  Bytes all;
  read(all, max_bytes);
  return all;
} catch (const InputError& error) {
  throw InputError{error.about(name())};
}

std::string File::text(std::int64_t max_bytes) const try {
  const Bytes all = bytes(max_bytes);
  return to_utf8({all.begin(), all.end()});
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

void FileTable::mount(const std::string& name, bool recursive) {
  // A listing leaves hidden files out, but one that is asked for by name counts.
  const auto has_listed = [&](const std::string& folder) {
    return is_under(name, folder) && ('/' + name).find("/.", folder.size()) == std::string::npos;
  };
  if (std::ranges::any_of(listed_, has_listed)) return;
  const Source::Kind kind = source_->kind(name);
  if (kind == Source::Kind::none) return;
  std::vector<Source::Entry> found =
      kind == Source::Kind::folder ? source_->list(name, recursive) : std::vector<Source::Entry>{{name}};
  if (kind == Source::Kind::folder && recursive) listed_.push_back(name);

  std::erase_if(found, [&](const Source::Entry& entry) { return static_cast<bool>(find(entry.name)); });
  std::ranges::sort(found, {}, &Source::Entry::name);
  const auto known = std::ssize(sorted_);
  for (Source::Entry& entry : found) sorted_.push_back(add(std::move(entry)));
  std::ranges::inplace_merge(sorted_, sorted_.begin() + known, {}, &File::name);
}

std::string FileTable::mount_argument(const std::filesystem::path& path) {
  std::string name = source_->name_of(path);
  const std::filesystem::path real = resolved(path), root = resolved(source_->root());
  if (is_within(real, root)) name = real == root ? "" : real.lexically_relative(root).native();
  mount(name);
  return name;
}

File FileTable::expect(std::string name) {
  const File known = find(name);
  return known ? known : add({std::move(name)});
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

bool FileTable::exists(std::string_view name) const { return find(name) || source_->kind(name) != Source::Kind::none; }

bool FileTable::is_folder(std::string_view name) const { return source_->kind(name) == Source::Kind::folder; }

File FileTable::add(Source::Entry entry) {
  entries_.push_back({std::move(entry.name), source_.get(), static_cast<FileId>(entries_.size()), entry.is_broken});
  return File{entries_.back()};
}

bool is_under(std::string_view name, std::string_view folder) {
  if (!name.starts_with(folder)) return false;
  if (name.size() == folder.size()) return true;
  if (!folder.empty() && name[folder.size()] != '/') return false;
  const std::string_view rest = name.substr(folder.size() + (folder.empty() ? 0 : 1));
  return rest != ".." && !rest.starts_with("../");
}

}  // namespace augmill
