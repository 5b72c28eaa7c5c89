#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/error.hpp"
#include "storage/tar_writer.hpp"
#include "util/bytes.hpp"
#include "util/descriptor.hpp"

namespace augmill {

// The only way into OUTPUT. It walks a path one folder at a time, and follows no link and no "..", so nothing that it
// reads, writes or deletes is outside. One for each thread. Failures are EnvironmentErrors.
class OutputFolder {
 public:
  // A folder that is not there reads as empty.
  explicit OutputFolder(std::filesystem::path root);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] int descriptor() const { return top_.get(); }

  // For messages.
  [[nodiscard]] std::string shown(std::string_view path) const;
  [[nodiscard]] EnvironmentError unwritable(std::string_view path, int code) const;
  [[nodiscard]] UsageError refusal(std::string_view path, std::string message, std::string hint = {}) const;

  enum class Entry : std::uint8_t {
    none,
    file,  // Or a link, or anything else that a rename replaces.
    folder,
    blocked  // A link or a file stands where one of its folders should.
  };
  Entry inspect(const std::string& path);

  // Empty unless `path` is a regular file that can be read.
  Descriptor open(const std::string& path);

  // Nothing unless `path` is a regular file that can be read.
  std::optional<std::uint64_t> hash(const std::string& path);

  // Returns false unless the file has this range, with its hash. It reuses the memory of `bytes`.
  bool read(const TarRange& range, Bytes& bytes);

  // Opens a file for writing, with what it holds. Makes it, and the folders on the way, if need be.
  Descriptor open_to_extend(const std::string& path);

  // Renames `name`, in the open folder `from`, to `path`. Makes the folders on the way.
  void move_in(int from, const std::string& name, const std::string& path);

  // Deletes a file if it is there, and the folders that this leaves empty.
  void remove(const std::string& path);

 private:
  // The open folder that holds `path`; -1, with errno set, if there is none.
  int parent(std::string_view path, bool create = false);

  // Calls `create` with the open folder that is to hold `path`. It returns false, with errno set, if it fails.
  void create_in_parent(const std::string& path, const std::function<bool(int folder)>& create);

  std::filesystem::path root_;
  Descriptor top_;
  std::string last_name_;  // Neighbours in a run mostly share a folder.
  Descriptor last_;
};

// As OutputFolder::read, from a file that is open.
bool read_range(const Descriptor& file, const TarRange& range, Bytes& bytes);

// The names in an open folder, sorted.
std::vector<std::string> names_in(int folder);

}  // namespace augmill
