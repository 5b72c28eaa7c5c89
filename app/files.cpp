#include "files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>

#include "augmill/error.hpp"
#include "util/files.hpp"

namespace augmill::app {

std::string read_stdin() try {
  constexpr std::size_t most = std::size_t{2} << 20;  // More than the library takes, so that it names the limit.
  return read_stream(STDIN_FILENO, most);
} catch (const InputError& error) {
  throw UsageError{error.about("stdin")};
}

void write_whole(const std::filesystem::path& file, ByteView bytes) {
  if (file == "-") {
    std::cout << as_text(bytes);  // main checks stdout.
    return;
  }
  // A rename would replace a device or a pipe, such as /dev/stdout, instead of writing to it.
  std::error_code ignored;
  const bool is_stream = std::filesystem::is_other(file, ignored) || file.parent_path() == "/dev";
  const auto first = is_stream ? file : file.parent_path() / fmt::format(".augmill-{}.tmp", ::getpid());
  std::FILE* stream = std::fopen(first.c_str(), is_stream ? "wb" : "wbx");
  const bool written = stream != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
  const bool closed = stream != nullptr && std::fclose(stream) == 0;
  if (written && closed && (is_stream || std::rename(first.c_str(), file.c_str()) == 0)) return;

  const std::string cause = std::generic_category().message(errno);
  if (!is_stream) std::filesystem::remove(first, ignored);
  throw EnvironmentError{fmt::format("{}: the file cannot be written: {}", file.native(), cause)};
}

}  // namespace augmill::app
