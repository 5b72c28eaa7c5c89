#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "augmill/error.hpp"
#include "util/file_range.hpp"

namespace augmill {

struct ArchiveMember {
  enum class Type : std::uint8_t { file, folder, symbolic_link, hard_link, special };

  std::string name;
  std::string target;  // Of a link.
  Type type = Type::file;
  std::int64_t size = 0;
  std::int64_t position = 0;  // In a tar, the offset of its bytes. In a zip, its number.
};

// The bytes of an archive's members. Any thread may read, also after a fork. Throws InputError with the cause alone.
class Archive {
 public:
  virtual ~Archive() = default;

  // `bytes` has the member's size.
  virtual void read(const ArchiveMember& member, std::span<std::byte> bytes) const = 0;
  [[nodiscard]] virtual std::string read_part(const ArchiveMember& member, std::int64_t offset,
                                              std::size_t count) const = 0;

  // As Source::open.
  [[nodiscard]] virtual FileRange open(const ArchiveMember& member) const = 0;
};

// `cause` completes "the archive is damaged: ".
InputError damaged_archive(std::string_view cause);

// For a feature that other programs can unpack.
InputError unsupported_archive(std::string message);

// Throws InputError if a compressed tar expands so far that it can only be meant to fill the disk.
void require_plausible_expansion(std::int64_t compressed_size, std::int64_t size);

}  // namespace augmill
