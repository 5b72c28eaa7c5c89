#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/source.hpp"
#include "util/bytes.hpp"
#include "util/files.hpp"

namespace augmill {

using FileId = std::uint32_t;

// A file of a FileTable, or no file. It is as cheap as a pointer, and is valid while its table lives.
class File {
 public:
  File() = default;
  explicit operator bool() const { return entry_ != nullptr; }
  bool operator==(const File&) const = default;

  // Counts from 0 within its table.
  [[nodiscard]] FileId id() const { return entry_->id; }

  // Its path from INPUT, which is also how messages name it.
  [[nodiscard]] const std::string& name() const { return entry_->name; }
  [[nodiscard]] std::filesystem::path path() const { return entry_->source->path_of(name()); }
  [[nodiscard]] std::uint64_t stamp() const { return entry_->source->stamp(name()); }
  [[nodiscard]] bool is_broken() const { return entry_->is_broken; }

  // These throw InputError with the cause alone.
  [[nodiscard]] std::int64_t size() const { return entry_->source->size(name()); }
  [[nodiscard]] std::string read_part(std::int64_t offset, std::size_t count) const;
  void read(const Allocate& allocate, std::int64_t max_bytes = max_file_bytes) const;

  // These throw InputError, naming the file. Text is returned as UTF-8.
  [[nodiscard]] Bytes bytes(std::int64_t max_bytes = max_file_bytes) const;
  [[nodiscard]] std::string text(std::int64_t max_bytes = max_file_bytes) const;

  // The start of the file, for detecting its format. Both are empty if it cannot be read.
  [[nodiscard]] std::string head(std::size_t count) const;
  [[nodiscard]] std::string text_head(std::size_t count = 1 << 16) const;

  // The names of the first files in a tar, which may be gzipped. Empty if this is no tar.
  [[nodiscard]] std::vector<std::string> first_members(std::size_t count) const;

 private:
  friend class FileTable;
  struct Entry {
    std::string name;
    const Source* source;
    FileId id;
    bool is_broken;
  };
  explicit File(const Entry& entry) : entry_(&entry) {}

  const Entry* entry_ = nullptr;
};

// Every file of INPUT, whatever its extension, and the files outside INPUT that belong to the dataset.
class FileTable {
 public:
  explicit FileTable(std::unique_ptr<const Source> source) : source_(std::move(source)) {}

  [[nodiscard]] const Source& source() const { return *source_; }

  // Adds a file, or the files of a folder. Does nothing if there is none, or if they were added before.
  void mount(const std::string& name, bool recursive = true);

  // Adds the members of tars, as "train-000000.tar/KEY.jpg", and returns the members of each tar in its own order.
  // Throws InputError, naming a tar that cannot be read.
  std::vector<std::vector<File>> mount_tars(std::span<const File> tars);

  // The name of a path that the user typed. A link to a place in INPUT gets that place's name. If INPUT is an archive,
  // only such paths can be read outside it.
  std::string admit_argument(const std::filesystem::path& path);

  // The same, and mounts it.
  std::string mount_argument(const std::filesystem::path& path);

  // A file that should exist, and perhaps does not. If so, it is not listed, and reading it fails by name.
  File expect(const std::string& name);

  // Sorted by name.
  [[nodiscard]] const std::vector<File>& all() const { return sorted_; }
  [[nodiscard]] std::vector<File> under(std::string_view folder) const;
  [[nodiscard]] File find(std::string_view name) const;

  // Also of what is not mounted.
  [[nodiscard]] bool exists(std::string_view name) const;
  [[nodiscard]] bool is_folder(std::string_view name) const;

 private:
  [[nodiscard]] const Source& source_of(std::string_view name) const;
  File add(Source::Entry entry, const Source& source);
  void list_added(std::span<const File> sorted);

  std::unique_ptr<const Source> source_;
  std::vector<std::unique_ptr<const Source>> tars_;
  std::vector<std::string> outside_archive_;  // Names that the user typed.
  std::deque<File::Entry> entries_;           // By id.
  std::vector<File> sorted_;
  std::vector<std::string> listed_;  // Folders whose whole trees are here.
};

// Whether a name is that of the folder, or of something in it. Every name but those outside the root is in "".
bool is_under(std::string_view name, std::string_view folder);

}  // namespace augmill
