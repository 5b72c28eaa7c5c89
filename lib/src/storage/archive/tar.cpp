#include "storage/archive/tar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>

#include "storage/archive/member_index.hpp"
#include "util/files.hpp"

// Only libarchive reads all these formats, and loading it adds 4 ms to every start of the program.

namespace augmill {
namespace {

constexpr std::int64_t tar_block = 512, max_tar_number = std::int64_t{1} << 56;
constexpr std::int64_t max_extended_header_bytes = 16 << 20, max_tar_padding = 4 << 20;

InputError truncated_tar() { return damaged_archive("it is truncated"); }

std::optional<std::int64_t> whole_number(std::string_view digits, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (error != std::errc{} || end != digits.data() + digits.size() || number >= max_tar_number) return std::nullopt;
  return static_cast<std::int64_t>(number);
}

std::string_view before_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

// The fields of one block, at the offsets that POSIX gives for ustar.
struct TarHeader {
  std::string_view block;

  [[nodiscard]] char type() const { return block[156]; }
  [[nodiscard]] std::string_view target() const { return text(157, 100); }
  [[nodiscard]] std::optional<std::int64_t> size() const { return number(124, 12); }

  [[nodiscard]] std::string name() const {
    const std::string_view folder = text(257, 6) == "ustar" ? text(345, 155) : "";  // GNU keeps times there.
    return fmt::format("{}{}{}", folder, folder.empty() ? "" : "/", text(0, 100));
  }

  // The checksum counts its own field as spaces. Some old programs summed signed bytes.
  [[nodiscard]] bool is_valid() const {
    std::int64_t sum = std::int64_t{8} * ' ', high_bytes = 0;
    for (const std::string_view part : {block.substr(0, 148), block.substr(156)})
      for (const unsigned char byte : part) {
        sum += byte;
        high_bytes += byte >> 7;
      }
    const auto stated = number(148, 8);
    return size() && (stated == sum || stated == sum - 256 * high_bytes);
  }

  [[nodiscard]] std::string_view text(std::size_t offset, std::size_t width) const {
    return before_nul(block.substr(offset, width));
  }

  // Octal between spaces, or GNU's big-endian binary for sizes from 8 GiB.
  [[nodiscard]] std::optional<std::int64_t> number(std::size_t offset, std::size_t width) const {
    if (block[offset] != '\x80') {
      std::string_view digits = text(offset, width);
      digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
      return digits.empty() ? 0 : whole_number(digits.substr(0, digits.find(' ')), 8);
    }
    std::int64_t value = 0;
    for (const unsigned char byte : block.substr(offset + 1, width - 1)) {
      if (value >= max_tar_number / 256) return std::nullopt;
      value = value * 256 + byte;
    }
    return value;
  }
};

// What the headers before a member say in place of its own header.
struct TarOverrides {
  std::optional<std::string> name, target;
  std::optional<std::int64_t> size;
  bool is_sparse = false;

  // Each record is "LENGTH KEY=VALUE\n", and its length counts all of that.
  void read_pax(std::string_view records) {
    while (!records.empty()) {
      const std::size_t space = records.find(' '), equals = records.find('=');
      const std::size_t length = whole_number(records.substr(0, space), 10).value_or(0);
      if (length > records.size() || equals >= length || records[length - 1] != '\n')
        throw damaged_archive("a PAX header is invalid");
      const std::string_view key = records.substr(space + 1, equals - space - 1),
                             value = records.substr(equals + 1, length - equals - 2);
      if (key == "path" || key == "GNU.sparse.name") name = value;
      if (key == "linkpath") target = value;
      if (key == "size") size = whole_number(value, 10);
      if (key == "size" && !size) throw damaged_archive("a PAX header is invalid");
      is_sparse |= key.starts_with("GNU.sparse.");
      records.remove_prefix(length);
    }
  }
};

ArchiveMember tar_member(TarHeader header, const TarOverrides& overrides, std::int64_t position) {
  using enum ArchiveMember::Type;
  ArchiveMember member{.name = overrides.name.value_or(header.name()), .position = position};
  switch (header.type()) {
    case '1': member.type = hard_link; break;
    case '2': member.type = symbolic_link; break;
    case '3':
    case '4':
    case '6': member.type = special; break;
    case '5': member.type = folder; break;
    case 'M': throw unsupported_archive("the archive is one of several parts");
    default:
      member.type = member.name.ends_with('/') ? folder : file;
      member.size = overrides.size.value_or(header.size().value_or(0));
  }
  if (member.type == hard_link || member.type == symbolic_link)
    member.target = overrides.target.value_or(std::string{header.target()});
  if (overrides.is_sparse || header.type() == 'S')
    throw unsupported_archive(fmt::format("the archive holds {} as a sparse file", member.name));
  return member;
}

// tar itself ignores what follows a block of zeros, and so loses the rest of a download that has a hole.
void require_only_padding(const ReadPart& read, std::int64_t offset) {
  const std::string rest = read(offset, max_tar_padding);
  if (std::ssize(rest) == max_tar_padding || rest.find_first_not_of('\0') != std::string::npos)
    throw damaged_archive(fmt::format("it goes on after the end marker at byte {}", offset - tar_block));
}

std::vector<ArchiveMember> all_tar_members(const ReadPart& read, std::int64_t max_member_bytes) {
  std::vector<ArchiveMember> members;
  visit_tar(read, [&](ArchiveMember member) {
    if (member.size > max_member_bytes)
      throw unsupported_archive(fmt::format("the member {} is too large: it has {} bytes, and the limit is {}",
                                            member.name, member.size, max_member_bytes));
    members.push_back(std::move(member));
    return true;
  });
  return members;
}

class TarArchive final : public Archive {
 public:
  explicit TarArchive(std::function<FileRange()> open_file) : open_file_(std::move(open_file)) {}

  void read(const ArchiveMember& member, std::span<std::byte> bytes) const override { open(member).read(bytes); }

  [[nodiscard]] std::string read_part(const ArchiveMember& member, std::int64_t offset,
                                      std::size_t count) const override {
    return open(member).read_part(offset, count);
  }

  [[nodiscard]] FileRange open(const ArchiveMember& member) const override {
    return open_file_().part(member.position, member.size);
  }

 private:
  std::function<FileRange()> open_file_;
};

}  // namespace

void visit_tar(const ReadPart& read, const std::function<bool(ArchiveMember)>& visit) {
  TarOverrides overrides;
  for (std::int64_t offset = 0;;) {
    const std::string block = read(offset, tar_block);
    const TarHeader header{block};
    const bool is_whole = std::ssize(block) == tar_block;
    if (is_whole && block.find_first_not_of('\0') == std::string::npos) {
      require_only_padding(read, offset + tar_block);
      return;
    }
    if (!is_whole || !header.is_valid()) {
      if (offset == 0) throw damaged_archive("it does not start as a tar does");
      throw is_whole ? damaged_archive(fmt::format("the header at byte {} is invalid", offset)) : truncated_tar();
    }

    offset += tar_block;
    std::int64_t size = header.size().value_or(0);
    const auto read_extension = [&] {
      if (size > (header.type() == 'x' ? max_extended_header_bytes : max_member_name_bytes))
        throw damaged_archive(fmt::format("the header at byte {} is too long", offset - tar_block));
      std::string text = read(offset, size);
      if (std::ssize(text) < size) throw truncated_tar();
      return text;
    };
    switch (header.type()) {
      case 'x': overrides.read_pax(read_extension()); break;
      case 'L': overrides.name = before_nul(read_extension()); break;
      case 'K': overrides.target = before_nul(read_extension()); break;
      case 'g':         // A comment on the archive, as `git archive` writes.
      case 'V': break;  // A volume label.
      default:
        ArchiveMember member = tar_member(header, std::exchange(overrides, {}), offset);
        if (std::max(std::ssize(member.name), std::ssize(member.target)) > max_member_name_bytes)
          throw damaged_archive(fmt::format("the name at byte {} is too long", offset - tar_block));
        size = member.size;
        if (!visit(std::move(member))) return;
    }
    offset += (size + tar_block - 1) / tar_block * tar_block;
  }
}

bool is_gzip(const ReadPart& read) { return read(0, 2) == "\x1f\x8b"; }

std::unique_ptr<const Archive> tar_archive(std::function<FileRange()> open_file) {
  return std::make_unique<TarArchive>(std::move(open_file));
}

std::vector<ArchiveMember> list_tar(const FileRange& file) {
  return all_tar_members(buffered_reader(file), max_tar_number);
}

std::vector<ArchiveMember> list_gzipped_tar(const FileRange& file, TemporaryFile& unpacked) {
  Inflater inflater{buffered_reader(file), Inflater::Format::gzip,
                    [&](std::string_view bytes) { unpacked.append(bytes); }};
  const auto read = [&](std::int64_t offset, std::size_t count) {
    require_plausible_expansion(file.size(), offset);
    return inflater.read_part(offset, count);
  };
  return all_tar_members(read, max_file_bytes);
}

std::vector<ArchiveMember> first_files_in_tar(const ReadPart& read, std::size_t count) {
  constexpr std::int64_t max_offset = 64 << 20;  // A compressed tar has to be inflated up to each header.
  std::vector<ArchiveMember> files;
  try {
    Inflater inflater{read, Inflater::Format::gzip};
    visit_tar(is_gzip(read) ? std::bind_front(&Inflater::read_part, &inflater) : read, [&](ArchiveMember member) {
      member.name = normal_member_name(member.name);
      if (member.type == ArchiveMember::Type::file && !is_hidden_member(member.name)) files.push_back(member);
      return files.size() < count && member.position + member.size < max_offset;
    });
  } catch (const InputError&) {
    return files;  // Mounting the tar reports what is wrong with it.
  }
  return files;
}

}  // namespace augmill
