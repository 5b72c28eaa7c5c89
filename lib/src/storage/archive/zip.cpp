#include "storage/archive/zip.hpp"

#include <fmt/core.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <zip.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <new>
#include <string>
#include <tuple>
#include <utility>

#include "storage/archive/member_index.hpp"
#include "storage/archive/streams.hpp"
#include "util/files.hpp"
#include "util/per_process.hpp"
#include "util/unicode.hpp"

// libzip reads the directory and the headers. It serves one thread at a time and inflates with zlib, so it is only
// asked where a member's bytes lie. They are then read without a lock, and inflated by libdeflate.

namespace augmill {
namespace {

// A zip as libzip sees it, for one thread. libzip reads through a callback, because the position of a descriptor would
// be shared with forked processes.
class ZipDirectory {
 public:
  explicit ZipDirectory(const FileRange& file) : read_(buffered_reader(file)), size_(file.size()) {
    if (size_ == 0) throw damaged_archive("it is empty");  // libzip would take it for a new archive.
    zip_error_t error{};
    zip_source_t* source = zip_source_function_create(serve, this, &error);
    if (source == nullptr) throw std::bad_alloc{};
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
    if (zip_) return;
    zip_source_free(source);
    const int code = zip_error_code_zip(&error);
    zip_error_fini(&error);
    if (code == ZIP_ER_MULTIDISK) throw unsupported_archive("the archive is split into several parts");
    throw damaged_archive(code == ZIP_ER_NOZIP ? "it is truncated, or is not a zip" : "its list of members is invalid");
  }
  ZipDirectory(const ZipDirectory&) = delete;
  ZipDirectory& operator=(const ZipDirectory&) = delete;
  ~ZipDirectory() = default;

  [[nodiscard]] zip_t* get() const { return zip_.get(); }

  // libzip has no function for this, but it is where libzip reads the member's first byte.
  // NOLINTNEXTLINE(readability-make-member-function-const): the callback moves the position.
  std::int64_t data_offset(std::int64_t number) {
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member{zip_fopen_index(get(), number, ZIP_FL_COMPRESSED),
                                                                   zip_fclose};
    char first = 0;
    if (!member || zip_fread(member.get(), &first, 1) != 1) throw damaged_archive("this member's header is invalid");
    return position_ - 1;
  }

 private:
  static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) noexcept try {
    return static_cast<ZipDirectory*>(self)->perform(command, data, size);
  } catch (const std::exception&) {
    zip_error_set(&static_cast<ZipDirectory*>(self)->error_, ZIP_ER_READ, 0);
    return -1;
  }

  std::int64_t perform(zip_source_cmd_t command, void* data, std::size_t size) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&error_, data, size);
      case ZIP_SOURCE_TELL: return position_;
      case ZIP_SOURCE_READ: {
        const auto count = static_cast<std::int64_t>(read_(position_, size).copy(static_cast<char*>(data), size));
        position_ += count;
        return count;
      }
      case ZIP_SOURCE_SEEK: {
        const std::int64_t offset = zip_source_seek_compute_offset(position_, size_, data, size, &error_);
        if (offset < 0) return -1;
        position_ = offset;
        return 0;
      }
      case ZIP_SOURCE_STAT: {
        auto* status = static_cast<zip_stat_t*>(data);
        status->size = size_;
        status->valid |= ZIP_STAT_SIZE;
        return sizeof *status;
      }
      default: return 0;  // Opening, closing and freeing.
    }
  }

  ReadPart read_;
  std::int64_t size_, position_ = 0;
  zip_error_t error_{};
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
};

void require_supported_zip_member(const zip_stat_t& status) {
  if (status.encryption_method != ZIP_EM_NONE)
    throw unsupported_archive(fmt::format("the member {} is encrypted", status.name));
  if (status.comp_method == ZIP_CM_STORE || status.comp_method == ZIP_CM_DEFLATE) return;
  const std::string method = status.comp_method == ZIP_CM_DEFLATE64 ? "Deflate64"
                             : status.comp_method == ZIP_CM_BZIP2   ? "bzip2"
                             : status.comp_method == ZIP_CM_LZMA    ? "LZMA"
                                                                    : fmt::format("method {}", status.comp_method);
  throw unsupported_archive(
      fmt::format("the member {} is compressed with {}, and augmill reads only Deflate", status.name, method));
}

// A zip does not say which code page its names are in. In those of Western Windows, the bytes above ASCII are a few
// accented letters among plain ones. Of Shift-JIS, only katakana look like that, and each starts with the same byte.
bool has_western_zip_names(zip_t* zip) {
  for (std::int64_t number = 0; number < zip_get_num_entries(zip, 0); ++number) {
    const char* raw = zip_get_name(zip, number, ZIP_FL_ENC_RAW);
    if (raw == nullptr || !first_invalid_utf8(raw)) continue;
    const std::string_view name = raw;
    for (std::size_t at = 0, run = 0; at < name.size(); ++at) {
      const auto byte = static_cast<unsigned char>(name[at]);
      const bool is_letter = byte <= 0x9a || (byte >= 0xa0 && byte <= 0xa5) || byte == 0xe1;
      run = byte < 0x80 ? 0 : run + 1;
      if (!is_letter || run > 2 || (byte == 0x83 && at >= 2 && name[at - 2] == name[at])) return false;
    }
  }
  return true;
}

InputError wrong_zip_checksum() { return damaged_archive("this member does not match its checksum"); }

class ZipArchive final : public Archive {
 public:
  ZipArchive(FileRange file, std::vector<ArchiveMember>& members)
      : file_(std::move(file)),
        directory_(std::make_unique<ZipDirectory>(file_)),
        entries_(zip_get_num_entries(directory_->get(), 0)) {
    members.reserve(entries_.size());
    const zip_flags_t encoding = has_western_zip_names(directory_->get()) ? ZIP_FL_ENC_GUESS : ZIP_FL_ENC_RAW;
    for (std::int64_t number = 0; number < std::ssize(entries_); ++number)
      members.push_back(list_member(number, encoding));
  }

  void read(const ArchiveMember& member, std::span<std::byte> bytes) const override {
    const Entry& entry = entries_[member.position];
    const FileRange stored = stored_bytes(member);
    if (entry.is_deflated) {
      const std::string deflated = stored.read_part(0, stored.size());
      const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater{
          libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
      if (!inflater) throw std::bad_alloc{};
      if (libdeflate_deflate_decompress(inflater.get(), deflated.data(), deflated.size(), bytes.data(), bytes.size(),
                                        nullptr) != LIBDEFLATE_SUCCESS)
        throw damaged_archive("this member does not expand to its stated size");
    } else {
      stored.read(bytes);
    }
    if (libdeflate_crc32(0, bytes.data(), bytes.size()) != entry.crc) throw wrong_zip_checksum();
  }

  [[nodiscard]] std::string read_part(const ArchiveMember& member, std::int64_t offset,
                                      std::size_t count) const override {
    if (offset >= member.size) return {};
    const std::int64_t end = offset + static_cast<std::int64_t>(std::min<std::size_t>(count, member.size - offset));
    const bool is_deflated = entries_[member.position].is_deflated;
    // libdeflate inflates all of a member as fast as zlib inflates half. And only the whole has a checksum.
    if (member.size <= max_file_bytes && (is_deflated ? 2 * end : end - offset) >= member.size) {
      std::string whole(member.size, '\0');
      read(member, std::as_writable_bytes(std::span{whole}));
      return whole.substr(offset, count);
    }
    if (!is_deflated) return stored_bytes(member).read_part(offset, count);
    return Inflater{buffered_reader(stored_bytes(member)), Inflater::Format::deflate}.read_part(offset, end - offset);
  }

  // The parts of the range have no checksums of their own, so all of it is checked now.
  [[nodiscard]] FileRange open(const ArchiveMember& member) const override {
    FileRange stored = stored_bytes(member);
    if (!entries_[member.position].is_deflated) {
      verify(member, buffered_reader(stored));
      return stored;
    }
    require_plausible_expansion(stored.size(), member.size);
    const std::scoped_lock lock{unpacking_};
    const std::int64_t start = unpacked_.size();
    Inflater inflater{buffered_reader(stored), Inflater::Format::deflate,
                      [&](std::string_view bytes) { unpacked_.append(bytes); }};
    verify(member, std::bind_front(&Inflater::read_part, &inflater));
    return unpacked_.range_from(start);
  }

 private:
  struct Entry {
    std::int64_t stored_size = 0;
    std::uint32_t crc = 0;
    bool is_deflated = false;
    mutable std::atomic<std::int64_t> offset = 0;  // Found when first read, as it costs a seek.
  };

  ArchiveMember list_member(std::int64_t number, zip_flags_t encoding) {
    // Names that are valid UTF-8 are taken as that, whatever their flag says.
    zip_stat_t status{};
    if (zip_stat_index(directory_->get(), number, encoding, &status) != 0)
      throw damaged_archive("its list of members is invalid");
    require_supported_zip_member(status);

    // These bounds keep a false size from taking memory. Deflate shrinks nothing more than 1032 times.
    const bool is_deflated = status.comp_method == ZIP_CM_DEFLATE && status.comp_size > 0;
    if (std::cmp_greater(status.comp_size, file_.size()) ||
        (is_deflated ? status.size > 1032 * status.comp_size || status.comp_size > 2 * status.size + 1024
                     : status.size != status.comp_size))
      throw damaged_archive(fmt::format("the size of {} is invalid", status.name));
    Entry& entry = entries_[number];
    entry.stored_size = static_cast<std::int64_t>(status.comp_size);
    entry.crc = status.crc;
    entry.is_deflated = is_deflated;

    ArchiveMember member{.name = status.name, .size = static_cast<std::int64_t>(status.size), .position = number};
    if (std::ssize(member.name) > max_member_name_bytes) throw damaged_archive("a member's name is too long");
    // In Shift-JIS and GBK, a character's second byte may be that of a backslash.
    const bool has_pairs = first_invalid_utf8(member.name).has_value();
    for (bool is_second = false; char& byte : member.name) {
      if (byte == '\\' && !is_second) byte = '/';
      is_second = has_pairs && !is_second && static_cast<unsigned char>(byte) >= 0x80;
    }
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(directory_->get(), number, 0, &system, &attributes);
    const mode_t mode = system == ZIP_OPSYS_UNIX ? attributes >> 16 : 0;
    if (member.name.ends_with('/') || S_ISDIR(mode)) {
      member.type = ArchiveMember::Type::folder;
    } else if (S_ISLNK(mode)) {
      member.type = ArchiveMember::Type::symbolic_link;
      member.target = read_part(member, 0, max_member_name_bytes);
    }
    return member;
  }

  [[nodiscard]] FileRange stored_bytes(const ArchiveMember& member) const {
    const Entry& entry = entries_[member.position];
    if (entry.offset == 0 && entry.stored_size > 0) {
      const std::scoped_lock lock{directory_mutex_.get()};
      if (is_directory_in_use_) {  // By a thread that the fork left behind, so it cannot even be destroyed.
        auto reopened = std::make_unique<ZipDirectory>(file_);
        std::ignore = std::exchange(directory_, std::move(reopened)).release();
      }
      is_directory_in_use_ = true;
      try {
        entry.offset = directory_->data_offset(member.position);
      } catch (...) {
        is_directory_in_use_ = false;
        throw;
      }
      is_directory_in_use_ = false;
    }
    return file_.part(entry.offset, entry.stored_size);
  }

  void verify(const ArchiveMember& member, const ReadPart& read_inflated) const {
    constexpr std::int64_t read_bytes = 256 << 10;
    std::uint32_t crc = 0;
    for (std::int64_t offset = 0; offset < member.size; offset += read_bytes) {
      const std::string block = read_inflated(offset, std::min(read_bytes, member.size - offset));
      crc = libdeflate_crc32(crc, block.data(), block.size());
    }
    if (crc != entries_[member.position].crc) throw wrong_zip_checksum();
  }

  FileRange file_;
  PerProcess<std::mutex> directory_mutex_;
  mutable std::atomic<bool> is_directory_in_use_ = false;
  mutable std::unique_ptr<ZipDirectory> directory_;
  std::vector<Entry> entries_;
  mutable std::mutex unpacking_;  // Tars are opened with their dataset, and so before any fork.
  mutable TemporaryFile unpacked_;
};

}  // namespace

std::unique_ptr<const Archive> zip_archive(FileRange file, std::vector<ArchiveMember>& members) {
  return std::make_unique<ZipArchive>(std::move(file), members);
}

}  // namespace augmill
