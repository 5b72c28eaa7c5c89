#include "recipe/text.hpp"

#include <fmt/core.h>

#include "recipe/location.hpp"
#include "util/files.hpp"
#include "util/unicode.hpp"

namespace augmill {

std::string read_document(const std::filesystem::path& file) try {
  return read_stream(file, max_recipe_bytes);
} catch (const InputError& error) {
  throw Location{file.native()}.error(error.what());
}

std::string decode_document(std::string_view bytes, std::string_view origin) try {
  const Location at{origin};
  if (bytes.size() > max_recipe_bytes)
    throw at.error(fmt::format("the file is too large: the limit is {} MiB", max_recipe_bytes >> 20));
  std::string text = to_utf8(std::string{bytes});
  if (text.find('\0') != std::string::npos)
    throw at.error("the file is not UTF-8 or UTF-16 text: it contains a zero byte",
                   "Check that it is the right file. Save it as UTF-8.");
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) throw at.error("the file is empty");
  return text;
} catch (const InputError& error) {
  throw Location{origin}.error(error.diagnostic().message, error.diagnostic().hint);
}

}  // namespace augmill
