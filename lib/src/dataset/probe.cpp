#include "dataset/probe.hpp"

#include <fmt/core.h>

#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "util/files.hpp"
#include "util/unicode.hpp"

namespace augmill {

std::string first_bytes_of(const std::filesystem::path& file, std::size_t count) try {
  if (std::error_code error; !std::filesystem::is_regular_file(file, error)) return {};
  return read_stream(file, count);
} catch (const InputError&) {
  return {};
}

std::string beginning_of(const std::filesystem::path& file) { return to_utf8(first_bytes_of(file, 1 << 16)); }

std::optional<std::string> probe(std::span<const std::string> names, std::string_view extension,
                                 const std::function<bool(const std::string&)>& fits) {
  constexpr std::size_t probes = 64;
  std::vector<const std::string*> alike;
  for (const std::string& name : names)
    if (extension.empty() || has_extension(name, extension)) alike.push_back(&name);
  for (std::size_t index = 0; index < alike.size(); index += 1 + alike.size() / probes)
    if (fits(*alike[index])) return *alike[index];
  return std::nullopt;
}

Detection detected(const Input& input, std::string_view format, std::string evidence) {
  Detection detection{std::move(evidence), fmt::format("--labels {}", format), input};
  detection.input->format = format;
  return detection;
}

}  // namespace augmill
