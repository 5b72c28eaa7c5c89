#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "storage/file_table.hpp"
#include "storage/source.hpp"
#include "util/file_range.hpp"

namespace augmill {

// A folder of another source, so that an archive is not opened again for each dataset in it.
class SubfolderSource final : public Source {
 public:
  SubfolderSource(std::shared_ptr<const FileTable> outer, std::string_view folder)
      : table_(std::move(outer)), outer_(table_->source()), root_(outer_.path_of(folder)), prefix_(folder) {
    prefix_ += '/';
  }

  [[nodiscard]] const std::filesystem::path& root() const override { return root_; }
  [[nodiscard]] Kind kind(std::string_view name) const override { return outer_.kind(outer_name(name)); }
  [[nodiscard]] std::int64_t size(std::string_view name) const override { return outer_.size(outer_name(name)); }
  [[nodiscard]] std::uint64_t stamp(std::string_view name) const override { return outer_.stamp(outer_name(name)); }

  [[nodiscard]] FileRange open(std::string_view name) const override { return outer_.open(outer_name(name)); }

  [[nodiscard]] std::vector<Entry> list(std::string_view folder, bool recursive) const override {
    std::vector<Entry> entries = outer_.list(outer_name(folder), recursive);
    for (Entry& entry : entries)
      entry.name =
          entry.name.starts_with(prefix_) ? entry.name.substr(prefix_.size()) : name_of(outer_.path_of(entry.name));
    return entries;
  }

  void read(std::string_view name, const Allocate& allocate) const override { outer_.read(outer_name(name), allocate); }

  [[nodiscard]] std::string read_part(std::string_view name, std::int64_t offset, std::size_t count) const override {
    return outer_.read_part(outer_name(name), offset, count);
  }

 private:
  [[nodiscard]] std::string outer_name(std::string_view name) const {
    return name.empty() || name.starts_with("..") ? outer_.name_of(path_of(name)) : prefix_ + std::string{name};
  }

  std::shared_ptr<const FileTable> table_;
  const Source& outer_;
  std::filesystem::path root_;
  std::string prefix_;
};

}  // namespace augmill
