#include "dataset/indexes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dataset/formats.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"

namespace augmill {

std::string shard_tag(Shard shard) {
  return shard.count == 1 ? std::string{} : fmt::format(".{}-of-{}", shard.index, shard.count);
}

std::string shard_path(std::string_view path, Shard shard) {
  return fmt::format("{}{}{}", without_extension(path), shard_tag(shard), extension_of(path));
}

void write_text(const WriteFile& write, const std::string& path, std::string_view text) {
  write(path, [&](const Append& append) { append(text); });
}

void write_list(const WriteFile& write, const std::string& path, std::vector<std::string> lines) {
  std::ranges::sort(lines);
  write(path, [&](const Append& append) {
    for (const std::string& line : lines) append(line + '\n');
  });
}

void merge_indexes(const std::filesystem::path& output, std::span<const std::string> parts, int count,
                   const WriteFile& write) {
  FileTable table{std::make_unique<FolderSource>(output)};
  const std::string first_tag = shard_tag({0, count});
  for (const std::string& first : parts) {
    const std::string_view stem = without_extension(first);
    if (!stem.ends_with(first_tag)) continue;
    const std::string whole = fmt::format("{}{}", without_extension(stem), extension_of(first));
    std::vector<File> files;
    files.reserve(count);
    for (int index = 0; index < count; ++index) files.push_back(table.expect(shard_path(whole, {index, count})));

    const auto formats = dataset_formats();
    const auto merges = [&](const DatasetFormat* format) {
      return format->merge != nullptr && format->takes_extension_of(whole);
    };
    if (const auto format = std::ranges::find_if(formats, merges); format != formats.end()) {
      write(whole, [&](const Append& append) { (*format)->merge(files, append); });
      continue;
    }
    std::vector<std::string> lines;
    for (const File file : files) {
      const std::string text = file.text();
      for (const std::string_view line : split_lines(text)) lines.emplace_back(line);
    }
    write_list(write, whole, std::move(lines));
  }
}

}  // namespace augmill
