#include "storage/tar_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

// The ustar and pax formats are specified in POSIX.1-2017, under "pax".

namespace augmill {
namespace {

constexpr std::size_t ustar_block_bytes = 512, ustar_name_bytes = 100;

void append_ustar_entry(Bytes& tar, std::string_view name, char type, ByteView content) {
  constexpr std::size_t mode_at = 100, size_at = 124, time_at = 136, checksum_at = 148, type_at = 156, magic_at = 257;
  std::array<std::uint8_t, ustar_block_bytes> header{};
  const auto put = [&](std::size_t at, std::string_view text) { std::ranges::copy(text, header.begin() + at); };
  put(0, name.substr(0, ustar_name_bytes));
  put(mode_at, "0000644");
  put(mode_at + 8, "0000000");   // The owner.
  put(mode_at + 16, "0000000");  // The group.
  put(size_at, fmt::format("{:011o}", content.size()));
  put(time_at, "00000000000");
  put(checksum_at, "        ");
  header[type_at] = type;
  put(magic_at, "ustar");
  put(magic_at + 6, "00");
  put(checksum_at, fmt::format("{:06o}{}", std::accumulate(header.begin(), header.end(), 0U), '\0'));

  tar.insert(tar.end(), header.begin(), header.end());
  tar.insert(tar.end(), content.begin(), content.end());
  tar.resize((tar.size() + ustar_block_bytes - 1) / ustar_block_bytes * ustar_block_bytes);
}

// A record starts with its own length, whose digits count too.
Bytes pax_path_record(std::string_view name) {
  const std::string rest = fmt::format(" path={}\n", name);
  std::size_t length = rest.size();
  while (length != rest.size() + fmt::to_string(length).size()) ++length;
  const std::string record = fmt::to_string(length) + rest;
  return {record.begin(), record.end()};
}

}  // namespace

void append_tar_member(Bytes& tar, std::string_view name, ByteView content) {
  if (name.size() > ustar_name_bytes) append_ustar_entry(tar, "PaxHeader", 'x', pax_path_record(name));
  append_ustar_entry(tar, name, '0', content);
}

}  // namespace augmill
