#include "batch/spool.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "dataset/indexes.hpp"
#include "dataset/names.hpp"
#include "storage/workspace.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

constexpr const char* spool_folder = ".augmill-spool";
constexpr int spool_bucket_bits = 5;

}  // namespace

std::uint64_t tar_order(std::string_view path) { return hash_of(without_extension(path)); }

TarRange Spool::append(Split split, std::uint64_t order, ByteView members) {
  TarRange range{.path = fmt::format("{}/{}-{:02}{}", spool_folder, name_of(split), order >> (64 - spool_bucket_bits),
                                     shard_tag(shard_)),
                 .size = std::ssize(members),
                 .hash = hash_of(members)};
  std::unique_lock lock{mutex_};
  Bucket& bucket = buckets_[range.path];
  Descriptor opened = bucket.file ? Descriptor{} : output_.open_to_extend(range.path);
  const int file = opened ? opened.get() : bucket.file.get();
  if (bucket.size == 0) bucket.size = ::lseek(file, 0, SEEK_END);
  // Most of the process's descriptors are left for the inputs.
  if (opened && file < ::sysconf(_SC_OPEN_MAX) / 4) bucket.file = std::move(opened);
  range.offset = std::exchange(bucket.size, bucket.size + range.size);
  lock.unlock();
  if (const int code = write_at(file, range.offset, members)) throw output_.unwritable(range.path, code);
  return range;
}

bool Spool::owns(Shard shard, std::string_view path) {
  return folder_of(path) == spool_folder && path.ends_with(shard_tag(shard));
}

void Spool::remove(OutputFolder& output, Shard shard) {
  const Descriptor folder{::openat(output.descriptor(), spool_folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  if (!folder) return;
  for (const std::string& name : names_in(folder.get()))
    if (const std::string path = fmt::format("{}/{}", spool_folder, name); owns(shard, path)) output.remove(path);
  ::unlinkat(output.descriptor(), spool_folder, AT_REMOVEDIR);  // A killed run may have left it empty.
}

}  // namespace augmill
