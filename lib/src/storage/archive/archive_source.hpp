#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/archive/member_index.hpp"
#include "storage/source.hpp"

namespace augmill {

// The members of an archive, as if the archive were the folder that it unpacks to: set.zip/images/a.jpg.
// No name reaches anything outside the archive.
class ArchiveSource final : public Source {
 public:
  // `path` is the archive's, and `root` may lie inside it or above it. Both are absolute.
  ArchiveSource(const std::filesystem::path& path, std::unique_ptr<const Archive> archive, MemberIndex index,
                std::filesystem::path root);

  // `input` is the archive or a path inside it. The root is `input`, or the folder that holds `input` if that is a
  // file. A lone top folder is no part of the paths, unless `input` names it or `keeps_top_folder` says so. Throws
  // InputError, naming the archive.
  static std::unique_ptr<const Source> open_input(const std::filesystem::path& input,
                                                  const std::filesystem::path& output,
                                                  bool (*keeps_top_folder)(std::string_view name));

  // A further archive of the dataset at `root`, with the paths that it stores. Throws in the same way.
  static std::unique_ptr<const Source> open_beside(const std::filesystem::path& path,
                                                   const std::filesystem::path& root);

  [[nodiscard]] const std::filesystem::path& root() const override { return root_; }
  [[nodiscard]] Kind kind(std::string_view name) const override;
  [[nodiscard]] std::vector<Entry> list(std::string_view folder, bool recursive) const override;
  [[nodiscard]] std::int64_t size(std::string_view name) const override { return member(name).size; }
  void read(std::string_view name, const Allocate& allocate) const override;
  [[nodiscard]] std::string read_part(std::string_view name, std::int64_t offset, std::size_t count) const override;
  [[nodiscard]] FileRange open(std::string_view name) const override;
  [[nodiscard]] const Source& file_system() const override;
  [[nodiscard]] std::string usual_name(std::string name) const override;

 private:
  [[nodiscard]] std::optional<std::string> member_name(std::string_view name) const;
  [[nodiscard]] const ArchiveMember& member(std::string_view name) const;

  std::string path_;
  std::unique_ptr<const Archive> archive_;
  MemberIndex index_;
  std::filesystem::path root_;
  std::string top_folder_;  // With a "/" at its end, or empty.
  std::optional<FolderSource> file_system_;
};

// Opens a zip, a tar or a gzipped tar, and lists it in `members`. Throws InputError with the cause alone.
std::unique_ptr<const Archive> open_archive(FileRange file, std::string_view name, std::vector<ArchiveMember>& members);

// The members of a zip, or the first files of a tar, without unpacking more of it. Empty if it cannot be read.
std::vector<ArchiveMember> peek_into_archive(const Source& source, std::string_view name);

// Whether the name ends with .zip, .tar, .tar.gz or .tgz, in any case.
bool is_archive_name(std::string_view name);

// Whether it is the name of an archive that augmill does not read, or of a part of one.
bool is_other_archive_name(std::string_view name);

// The file name without the extensions of an archive: "voc" of "sets/voc.tar.gz".
std::string archive_stem(const std::filesystem::path& path);

// The archive that a path names or leads into. Empty if there is none.
std::filesystem::path archive_in_path(const std::filesystem::path& path);

}  // namespace augmill
