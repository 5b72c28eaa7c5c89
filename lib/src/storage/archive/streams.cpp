#include "storage/archive/streams.hpp"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <system_error>
#include <utility>

#include "augmill/error.hpp"

namespace augmill {
namespace {

constexpr std::size_t page_bytes = 4096, inflated_block_bytes = 256 << 10;

void end_inflation(z_stream* stream) {
  inflateEnd(stream);
  std::default_delete<z_stream>{}(stream);
}

// Not /tmp, which many systems keep in memory.
std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): the library sets no variable.
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

EnvironmentError temporary_file_failure(int code) {
  return EnvironmentError{Diagnostic{
      .file = temporary_folder(),
      .message =
          "a compressed tar cannot be unpacked to a temporary file here: " + std::generic_category().message(code),
      .hint = "Set TMPDIR to a folder with enough free space, or unpack the archive and give the folder as INPUT."}};
}

}  // namespace

ReadPart buffered_reader(FileRange file) {
  return [file = std::move(file), page = std::string{}, start = std::int64_t{0}](std::int64_t offset,
                                                                                 std::size_t count) mutable {
    if (count > page_bytes) return file.read_part(offset, count);
    if (offset < start || offset - start + count > page.size()) {
      page = file.read_part(offset, page_bytes);
      start = offset;
    }
    return page.substr(offset - start, count);
  };
}

Inflater::Inflater(ReadPart compressed, Format format, Observer observer)
    : compressed_(std::move(compressed)),
      format_(format),
      observer_(std::move(observer)),
      stream_(std::make_unique<z_stream>().release(), end_inflation) {
  if (inflateInit2(stream_.get(), format == Format::gzip ? MAX_WBITS + 16 : -MAX_WBITS) != Z_OK) throw std::bad_alloc{};
}

std::string Inflater::read_part(std::int64_t offset, std::size_t count) {
  while (output_end_ < offset && !has_ended_)
    inflate_block(std::min<std::size_t>(offset - output_end_, inflated_block_bytes));
  std::string bytes;
  for (; bytes.size() < count && !has_ended_; bytes += block_)
    inflate_block(std::min(count - bytes.size(), inflated_block_bytes));
  return bytes;
}

void Inflater::inflate_block(std::size_t size) {
  z_stream& stream = *stream_;
  const auto has_input = [&] {
    if (stream.avail_in == 0) {
      input_ = compressed_(input_end_, std::max(size, page_bytes));
      input_end_ += std::ssize(input_);
      stream.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream.avail_in = static_cast<uInt>(input_.size());
    }
    return stream.avail_in > 0;
  };

  block_.resize(size);
  stream.next_out = reinterpret_cast<Bytef*>(block_.data());
  stream.avail_out = static_cast<uInt>(size);
  while (stream.avail_out > 0 && !has_ended_) {
    const bool is_starved = !has_input();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      // bgzip, and `cat` of several files, put one gzip stream after another. Anything else there is padding.
      has_ended_ = format_ != Format::gzip || !has_input() || *stream.next_in != 0x1f;
      inflateReset(&stream);
    } else if (status != Z_OK) {
      throw InputError{
          Diagnostic{.message = is_starved ? "the compressed data is truncated" : "the compressed data is damaged",
                     .hint = "Download or create the archive again."}};
    }
  }
  block_.resize(size - stream.avail_out);
  output_end_ += std::ssize(block_);
  if (observer_) observer_(block_);
}

void TemporaryFile::append(std::string_view bytes) {
  if (!file_) {
    std::string path = temporary_folder() + "/augmill-XXXXXX";
    Descriptor created{::mkostemp(path.data(), O_CLOEXEC)};
    if (!created || ::unlink(path.c_str()) != 0) throw temporary_file_failure(errno);
    file_ = std::make_shared<const Descriptor>(std::move(created));
  }
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(file_->get(), bytes.data(), bytes.size(), size_);
    if (count < 0 && errno != EINTR) throw temporary_file_failure(errno);
    size_ += std::max<ssize_t>(count, 0);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

}  // namespace augmill
