#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "augmill/error.hpp"
#include "storage/file_table.hpp"
#include "storage/source.hpp"

namespace augmill {

// Files that are on no disk, by their names.
class MemorySource final : public Source {
 public:
  using Files = std::map<std::string, std::string, std::less<>>;
  explicit MemorySource(Files files) : files_(std::move(files)) {}

  [[nodiscard]] const std::filesystem::path& root() const override { return root_; }

  [[nodiscard]] Kind kind(std::string_view name) const override {
    if (files_.contains(name)) return Kind::file;
    return list(name, true).empty() ? Kind::none : Kind::folder;
  }

  [[nodiscard]] std::vector<Entry> list(std::string_view folder, bool recursive) const override {
    std::vector<Entry> entries;
    for (const auto& [name, bytes] : files_)
      if (is_under(name, folder) && (recursive || name.find('/', folder.size() + 1) == std::string::npos))
        entries.push_back({name});
    return entries;
  }

  [[nodiscard]] std::int64_t size(std::string_view name) const override { return std::ssize(bytes_of(name)); }

  void read(std::string_view name, const Allocate& allocate) const override {
    const std::string& all = bytes_of(name);
    std::ranges::copy(std::as_bytes(std::span{all}), allocate(std::ssize(all)).begin());
  }

  [[nodiscard]] std::string read_part(std::string_view name, std::int64_t offset, std::size_t count) const override {
    return bytes_of(name).substr(offset, count);
  }

 private:
  [[nodiscard]] const std::string& bytes_of(std::string_view name) const {
    const auto found = files_.find(name);
    if (found == files_.end()) throw InputError{"is not there"};
    return found->second;
  }

  std::filesystem::path root_ = "/in/memory";
  Files files_;
};

}  // namespace augmill
