#include "util/paths.hpp"

#include <algorithm>
#include <system_error>

#include "util/unicode.hpp"

namespace augmill {

std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code error;
  const auto absolute = std::filesystem::absolute(path.empty() ? "." : path, error);
  auto real = std::filesystem::weakly_canonical(absolute, error);
  if (error) real = absolute.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool stays_inside(std::string_view path) {
  if (path.find('\0') != std::string_view::npos) return false;
  for (;;) {
    const std::string_view part = path.substr(0, path.find('/'));
    if (part.empty() || part == "." || part == "..") return false;
    if (part.size() == path.size()) return true;
    path.remove_prefix(part.size() + 1);
  }
}

std::string_view folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string folder_prefix(std::string_view name) { return std::string{name.substr(0, name.rfind('/') + 1)}; }

std::string_view base_name(std::string_view name) { return name.substr(name.rfind('/') + 1); }

std::string_view extension_of(std::string_view name) {
  const std::size_t dot = name.find_last_of("./");
  return dot == std::string_view::npos || name[dot] == '/' ? std::string_view{} : name.substr(dot);
}

std::optional<OutputFormat> format_by_name(std::string_view name) {
  const std::string extension = to_lower(extension_of(name));
  for (const std::string_view jpeg : {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"})
    if (extension == jpeg) return OutputFormat::jpeg;
  for (const std::string_view heif : {".heic", ".heif", ".hif", ".avif"})
    if (extension == heif) return OutputFormat::automatic;
  if (extension == ".png" || extension == ".gif") return OutputFormat::png;
  if (extension == ".webp") return OutputFormat::webp;
  if (extension == ".tif" || extension == ".tiff") return OutputFormat::tiff;
  if (extension == ".bmp") return OutputFormat::bmp;
  if (extension == ".npy") return OutputFormat::npy;
  return std::nullopt;
}

bool is_read_only_format(std::string_view name) {
  return format_by_name(name) == OutputFormat::automatic || to_lower(extension_of(name)) == ".gif";
}

bool has_web_format(std::string_view name) {
  const auto format = is_read_only_format(name) ? std::nullopt : format_by_name(name);
  return format == OutputFormat::jpeg || format == OutputFormat::png || format == OutputFormat::webp;
}

}  // namespace augmill
