#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/bytes.hpp"

namespace augmill {

class FileRange;

// Gives the memory to read a file into, once its size is known. It may throw to refuse the file.
using Allocate = std::function<std::span<std::byte>(std::int64_t size)>;

// Where the files of INPUT come from. A name is a path from the source's root, with "/". The root's own name is "",
// and a name outside the root starts with "../". Any thread may read.
class Source {
 public:
  enum class Kind : std::uint8_t { none, file, folder };

  struct Entry {
    std::string name;
    bool is_broken = false;  // A link that leads nowhere, or a folder that cannot be listed.
  };

  virtual ~Source() = default;

  // An absolute path without "." or "..".
  [[nodiscard]] virtual const std::filesystem::path& root() const = 0;

  // A link that leads nowhere is a file, so that reading it fails by name.
  [[nodiscard]] virtual Kind kind(std::string_view name) const = 0;

  // The files in a folder, without the hidden ones. Throws InputError if that folder itself cannot be listed.
  [[nodiscard]] virtual std::vector<Entry> list(std::string_view folder, bool recursive) const = 0;

  // These throw InputError with the cause alone. `read_part` returns fewer bytes only at the end of the file.
  [[nodiscard]] virtual std::int64_t size(std::string_view name) const = 0;
  virtual void read(std::string_view name, const Allocate& allocate) const = 0;
  [[nodiscard]] virtual std::string read_part(std::string_view name, std::int64_t offset, std::size_t count) const = 0;

  // The bytes of a tar, for reading its members in place. If they are compressed, they are unpacked to a temporary
  // file.
  [[nodiscard]] virtual FileRange open(std::string_view name) const;

  // For paths that the user typed: the source that can read them if they lie outside an archive, and the name that
  // listings give to what such a name stands for.
  [[nodiscard]] virtual const Source& file_system() const { return *this; }
  [[nodiscard]] virtual std::string usual_name(std::string name) const { return name; }

  // Differs from the stamp before whenever the file may have changed. The default suits files that never change.
  [[nodiscard]] virtual std::uint64_t stamp(std::string_view /*name*/) const { return 0; }

  // The absolute path of a name, and the name of a path.
  [[nodiscard]] std::filesystem::path path_of(std::string_view name) const;
  [[nodiscard]] std::string name_of(const std::filesystem::path& path) const;
};

// A folder of the file system. Listing follows symbolic links, and never enters `output`.
class FolderSource final : public Source {
 public:
  explicit FolderSource(const std::filesystem::path& root, const std::filesystem::path& output = {});

  [[nodiscard]] const std::filesystem::path& root() const override { return root_; }
  [[nodiscard]] Kind kind(std::string_view name) const override;
  [[nodiscard]] std::vector<Entry> list(std::string_view folder, bool recursive) const override;
  [[nodiscard]] std::int64_t size(std::string_view name) const override;
  void read(std::string_view name, const Allocate& allocate) const override;
  [[nodiscard]] std::string read_part(std::string_view name, std::int64_t offset, std::size_t count) const override;
  [[nodiscard]] FileRange open(std::string_view name) const override;
  [[nodiscard]] std::uint64_t stamp(std::string_view name) const override;

 private:
  std::filesystem::path root_, output_;
};

// Absolute, without "." or "..". Links stay as they are, because labels lie beside a linked folder of images, and not
// beside its target.
std::filesystem::path absolute_path(const std::filesystem::path& path);

}  // namespace augmill
