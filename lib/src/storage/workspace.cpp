#include "storage/workspace.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "storage/shards.hpp"
#include "util/hash.hpp"

// The lock file stays empty; what counts is which of its bytes are locked. Byte 0 is a gate, held briefly while a run
// comes or goes. The rest stand for the positions of inputs, so two runs exclude each other just when their shards
// overlap.

namespace augmill {
namespace {

constexpr const char* lock_name = "lock";

struct ByteRange {
  std::int64_t start = 0, length = 1;
};
constexpr ByteRange gate;

ByteRange range_of(Shard shard) {
  const std::int64_t first = first_position(shard.index, shard.count);
  return {1 + first, first_position(shard.index + 1, shard.count) - first};
}

// Locks of open files, not of processes, so that two runs in one process exclude each other too.
bool set_lock(const Descriptor& file, int command, short type, ByteRange range) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = range.start;
  lock.l_len = range.length;
  while (::fcntl(file.get(), command, &lock) != 0)
    if (errno != EINTR) return false;
  return true;
}

bool is_still_named(const Descriptor& file, const Descriptor& folder) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.get(), &opened) == 0 && ::fstatat(folder.get(), lock_name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
         opened.st_ino == named.st_ino;
}

std::string staged_name(std::string_view owner, Shard shard) {
  return shard.count == 1 ? fmt::format("{}.tmp", owner)
                          : fmt::format("{}.{}-of-{}.tmp", owner, shard.index, shard.count);
}

OutputFolder created(const std::filesystem::path& output) {
  std::error_code error;
  std::filesystem::create_directories(output, error);
  OutputFolder folder{output};
  if (folder.descriptor() < 0) throw folder.unwritable("", error ? error.value() : ENOENT);
  return folder;
}

}  // namespace

Workspace::Workspace(const std::filesystem::path& output, Shard shard) : output_(created(output)), shard_(shard) {
  for (int tries = 100; !enter(); --tries)
    if (tries == 1) throw output_.unwritable(work_folder, ENOENT);
  set_lock(lock_, F_OFD_SETLK, F_UNLCK, gate);
  follows_killed_merge_ = ::unlinkat(folder_.get(), staged_name(merge_mark, Shard{}).c_str(), 0) == 0;
}

// Takes the gate and the shard. False if the last run to leave removed the folder meanwhile.
bool Workspace::enter() {
  if (::mkdirat(output_.descriptor(), work_folder, 0777) != 0 && errno != EEXIST) throw output_.unwritable("", errno);
  lock_ = {};
  folder_ = Descriptor{::openat(output_.descriptor(), work_folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  if (folder_) lock_ = Descriptor{::openat(folder_.get(), lock_name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)};
  if (!lock_ && (errno == ENOENT || errno == ESTALE)) return false;
  if (!lock_) throw output_.unwritable(work_folder, errno);
  locked_ = set_lock(lock_, F_OFD_SETLKW, F_WRLCK, gate);
  if (!is_still_named(lock_, folder_)) return false;
  if (locked_ && !set_lock(lock_, F_OFD_SETLK, F_WRLCK, range_of(shard_)))
    throw output_.refusal("", "another run is writing the same outputs", "Wait for that run to end, or stop it.");

  const std::string mark = staged_name("running", shard_);
  if (Descriptor{::openat(folder_.get(), mark.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)}) return true;
  if (errno == ENOENT || errno == ESTALE) return false;
  throw output_.unwritable(work_folder, errno);
}

// A lock may cover one machine only, as under Lustre's localflock. So a shard deletes no file but its own, and leaves
// the folder to any other whose mark is there.
Workspace::~Workspace() {
  if (locked_) set_lock(lock_, F_OFD_SETLKW, F_WRLCK, gate);
  bool is_last = true;
  for (const std::string& name : names_in(folder_.get())) {
    if (name.ends_with(staged_name("", shard_)))
      ::unlinkat(folder_.get(), name.c_str(), 0);
    else if (name.ends_with(".tmp"))
      is_last = false;
  }
  if (!is_last) return;
  ::unlinkat(folder_.get(), lock_name, 0);
  lock_ = {};  // NFS keeps a deleted file, and so its folder, while it is open.
  ::unlinkat(output_.descriptor(), work_folder, AT_REMOVEDIR);
}

StagedFile::StagedFile(const Workspace& workspace, std::string_view owner, std::string path)
    : workspace_(workspace), name_(staged_name(owner, workspace.shard_)), path_(std::move(path)) {
  const int folder = workspace_.folder_.get();
  const auto create = [&] { return ::openat(folder, name_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666); };
  file_ = Descriptor{create()};
  if (!file_ && errno == EEXIST && ::unlinkat(folder, name_.c_str(), 0) == 0) file_ = Descriptor{create()};
  if (!file_) throw workspace_.output_.unwritable(path_, errno);
}

StagedFile::~StagedFile() {
  if (!name_.empty()) ::unlinkat(workspace_.folder_.get(), name_.c_str(), 0);
}

void StagedFile::append(ByteView bytes) {
  if (const int code = write_at(file_.get(), size_, bytes)) throw workspace_.output_.unwritable(path_, code);
  size_ += std::ssize(bytes);
}

void StagedFile::append_pieces(const Producer& produce) {
  constexpr std::size_t block_size = 65536;
  std::string block;
  produce([&](std::string_view piece) {
    block += piece;
    if (block.size() < block_size) return;
    append(as_bytes(block));
    block.clear();
  });
  append(as_bytes(block));
}

std::uint64_t StagedFile::hash() const {
  const auto hash = ::lseek(file_.get(), 0, SEEK_SET) == 0 ? hash_of_file(file_.get()) : std::nullopt;
  if (!hash) throw workspace_.output_.unwritable(path_, errno);
  return *hash;
}

void StagedFile::sync() const { require_synced(::fdatasync(file_.get())); }

void StagedFile::sync_file_system() const { require_synced(::syncfs(file_.get())); }

// Some file systems have no such call, and some sandboxes forbid it.
void StagedFile::require_synced(int result) const {
  if (result != 0 && errno != EINVAL && errno != ENOSYS && errno != ENOTSUP && errno != EPERM)
    throw workspace_.output_.unwritable(path_, errno);
}

void StagedFile::publish(OutputFolder& output) {
  // A network file system reports a full disk only now.
  if (::close(file_.release()) != 0) throw output.unwritable(path_, errno);
  output.move_in(workspace_.folder_.get(), name_, path_);
  name_.clear();
}

Descriptor StagedFile::duplicate() const {
  Descriptor copy{::fcntl(file_.get(), F_DUPFD_CLOEXEC, 0)};
  if (!copy) throw workspace_.output_.unwritable(path_, errno);
  return copy;
}

int write_at(int descriptor, std::int64_t offset, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return count < 0 ? errno : ENOSPC;
    bytes = bytes.subspan(static_cast<std::size_t>(count));
    offset += count;
  }
  return 0;
}

}  // namespace augmill
