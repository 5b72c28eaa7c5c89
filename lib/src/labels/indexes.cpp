#include "labels/indexes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "batch/find.hpp"
#include "batch/manifest.hpp"
#include "labels/coco/document.hpp"
#include "labels/names.hpp"
#include "labels/text.hpp"

namespace augmill::labels {

std::string shard_path(std::string_view path, Shard shard) {
  return fmt::format("{}{}{}", without_extension(path), shard_tag(shard), extension_of(path));
}

void write_list(const WriteFile& write, const std::string& path, std::vector<std::string> lines) {
  std::ranges::sort(lines);
  write(path, [&](const Append& append) {
    for (const std::string& line : lines) append(line + '\n');
  });
}

void merge_parts(const std::filesystem::path& output, std::span<const std::string> parts, int count,
                 const WriteFile& write) {
  const std::string first_tag = shard_tag({0, count});
  for (const std::string& first : parts) {
    const std::string_view stem = without_extension(first);
    if (!stem.ends_with(first_tag)) continue;
    const std::string whole = fmt::format("{}{}", without_extension(stem), extension_of(first));
    std::vector<std::filesystem::path> files;
    files.reserve(count);
    for (int index = 0; index < count; ++index) files.push_back(output / shard_path(whole, {index, count}));

    if (whole.ends_with(".json")) {
      write(whole, [&](const Append& append) { merge_coco_documents(files, append); });
      continue;
    }
    std::vector<std::string> lines;
    for (const auto& file : files) {
      const std::string text = as_text(read_named(file, file.native()));
      for (const std::string_view line : lines_of(text)) lines.emplace_back(line);
    }
    write_list(write, whole, std::move(lines));
  }
}

}  // namespace augmill::labels
