#include "storage/archive/archive.hpp"

#include <fmt/core.h>

#include <utility>

namespace augmill {

InputError damaged_archive(std::string_view cause) {
  return InputError{Diagnostic{.message = fmt::format("the archive is damaged: {}", cause),
                               .hint = "Download or create the archive again."}};
}

InputError unsupported_archive(std::string message) {
  return InputError{Diagnostic{.message = std::move(message), .hint = "Unpack it, and give the folder as INPUT."}};
}

void require_plausible_expansion(std::int64_t compressed_size, std::int64_t size) {
  // Photographs hardly shrink, and a tar of short label files shrinks about 50 times.
  constexpr std::int64_t free_bytes = 256 << 20, max_ratio = 200;
  if (size > free_bytes && size / max_ratio > compressed_size)
    throw unsupported_archive(
        fmt::format("the archive expands to more than {} times its size, which is the limit", max_ratio));
}

}  // namespace augmill
