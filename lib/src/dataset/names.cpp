#include "dataset/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {

bool is_there(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::symlink_status(path, error);
  return std::filesystem::exists(status) || error == std::errc::permission_denied;
}

bool is_folder(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error);
}

bool is_yaml(const std::filesystem::path& path) {
  return (has_extension(path.native(), ".yaml") || has_extension(path.native(), ".yml")) && !is_folder(path);
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            std::initializer_list<std::string_view> extensions) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry{folder, error}, end; !error && entry != end; entry.increment(error))
    if (const auto& path = entry->path(); !path.filename().native().starts_with('.') &&
                                          std::ranges::count(extensions, lowered(path.extension().native())) > 0)
      files.push_back(path);
  std::ranges::sort(files);
  return files;
}

std::filesystem::path spelled_out(const std::filesystem::path& path) {
  const std::filesystem::path normal = std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::string with_slashes(std::string_view path) {
  std::string slashed{path};
  std::ranges::replace(slashed, '\\', '/');
  return slashed;
}

bool has_extension(std::string_view name, std::string_view lower_case) {
  return lowered(extension_of(name)) == lower_case;
}

std::string_view without_extension(std::string_view name) {
  return name.substr(0, name.size() - extension_of(name).size());
}

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('/') + 1); }

std::string folder_prefix(std::string_view name) { return std::string{name.substr(0, name.rfind('/') + 1)}; }

std::optional<std::string> with_folder(std::string_view name, std::string_view from, std::string_view to) {
  const std::size_t at = lowered(fmt::format("/{}", name)).rfind(lowered(fmt::format("/{}/", from)));
  if (at == std::string::npos) return std::nullopt;
  return fmt::format("{}{}{}", name.substr(0, at), to, name.substr(at + from.size() + (to.empty() ? 1 : 0)));
}

std::optional<std::string> find_by_end(const std::filesystem::path& root, std::string_view path, int least_parts) {
  for (; std::ranges::count(path, '/') + 1 >= least_parts; path.remove_prefix(path.find('/') + 1)) {
    if (stays_inside(path) && is_there(root / path)) return std::string{path};
    if (path.find('/') == std::string_view::npos) break;
  }
  return std::nullopt;
}

}  // namespace augmill
