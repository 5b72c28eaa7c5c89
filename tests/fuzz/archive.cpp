// The input is a zip, a tar or a gzipped tar. Every member that it lists is read, whole and in part.

#include <sys/mman.h>

#include <memory>
#include <string>

#include "augmill/error.hpp"
#include "fuzz.hpp"
#include "storage/archive/archive_source.hpp"
#include "storage/archive/tar.hpp"
#include "util/file_range.hpp"
#include "util/paths.hpp"

using namespace augmill;

namespace {

FileRange file_in_memory(std::string_view bytes) {
  const auto file = std::make_shared<const Descriptor>(::memfd_create("archive", 0));
  require(::write(file->get(), bytes.data(), bytes.size()) == std::ssize(bytes), "the input is copied");
  return {file, 0, std::ssize(bytes)};
}

// So that a mutated header gets past its checksum.
std::string with_tar_checksums(std::string tar) {
  for (std::size_t start = 0; start + 512 <= tar.size(); start += 512) {
    if (tar.compare(start + 257, 5, "ustar") != 0) continue;
    tar.replace(start + 148, 8, 8, ' ');
    unsigned sum = 0;
    for (const unsigned char byte : tar.substr(start, 512)) sum += byte;
    std::snprintf(&tar[start + 148], 7, "%06o", sum & 0777777U);
  }
  return tar;
}

void read_member(const Source& source, const std::string& name) try {
  require(stays_inside(name), "a listed name is inside the archive");
  Bytes bytes;
  source.read(name, [&](std::int64_t size) {
    require_size_within(size, 1 << 20);
    bytes.resize(size);
    return std::as_writable_bytes(std::span{bytes});
  });
  require(source.kind(name) == Source::Kind::file, "what can be read is a file");
  require(source.size(name) == std::ssize(bytes), "a member has its stated size");
  const std::size_t offset = bytes.size() / 8;
  require(source.read_part(name, static_cast<std::int64_t>(offset), 9) == as_text(bytes).substr(offset, 9),
          "a part is a part of the whole");
} catch (const InputError&) {
  return;
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const FileRange file = file_in_memory(with_tar_checksums(std::string{as_text({data, size})}));
  for (const auto& member : first_files_in_tar(buffered_reader(file), 3))
    require(member.name.empty() || stays_inside(member.name), "a first name is inside the archive");

  std::vector<ArchiveMember> members;
  auto archive = open_archive(file, "a.tar", members);
  const ArchiveSource source{"/a", std::move(archive), MemberIndex{std::move(members)}, "/a"};
  for (const Source::Entry& entry : source.list("", true)) read_member(source, entry.name);
  return 0;
} catch (const InputError&) {
  return 0;
}
