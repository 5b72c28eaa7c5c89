#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/archive/archive.hpp"
#include "storage/source.hpp"

namespace augmill {

inline constexpr std::int64_t max_member_name_bytes = 4096;  // PATH_MAX.

// The files and folders that unpacking an archive would make. Names are paths from the top of the archive.
class MemberIndex {
 public:
  // Of members with one name, the last counts. Throws InputError if a name or a link leads outside.
  explicit MemberIndex(std::vector<ArchiveMember> members);

  // These follow links, and behave as the functions of FolderSource do. `prefix` replaces `folder` in the entries.
  [[nodiscard]] Source::Kind kind(std::string_view name) const;
  [[nodiscard]] std::vector<Source::Entry> list(std::string_view folder, const std::string& prefix,
                                                bool recursive) const;

  // Throws InputError, with the cause alone, unless it is a regular file.
  [[nodiscard]] const ArchiveMember& file(std::string_view name) const;

  // The one folder that holds everything that is not hidden. Empty if there is none.
  [[nodiscard]] std::string lone_folder() const;

 private:
  struct Walk;

  [[nodiscard]] const ArchiveMember* find(std::string_view name) const;
  [[nodiscard]] std::span<const ArchiveMember> under(std::string_view folder) const;
  [[nodiscard]] bool is_folder(std::string_view real_name) const;
  [[nodiscard]] std::optional<std::string> follow_links(std::string_view name) const;
  void walk(const std::string& folder, const std::string& prefix, Walk& state) const;

  std::vector<ArchiveMember> members_;  // Sorted by name. A folder's name ends with "/".
};

// Without empty and "." parts. Throws InputError if the name is absolute or has "..".
std::string normal_member_name(std::string_view name);

// Whether a listing skips the name: it is hidden, or is among the extras that Finder adds.
bool is_hidden_member(std::string_view name);

}  // namespace augmill
