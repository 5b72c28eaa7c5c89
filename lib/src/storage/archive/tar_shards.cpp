#include "storage/archive/tar_shards.hpp"

#include <mutex>
#include <utility>

#include "augmill/error.hpp"
#include "storage/archive/archive_source.hpp"
#include "storage/archive/tar.hpp"
#include "util/machine.hpp"
#include "util/parallel.hpp"

namespace augmill {
namespace {

// There may be more shards than descriptors, so a shard that is a file of its own is opened again for each read.
std::function<FileRange()> shard_opener(const Source& source, const std::string& name, const FileRange& file) {
  if (file.shares_file()) return [file] { return file; };
  return [&source, name, size = file.size()] {
    FileRange reopened = source.open(name);
    if (reopened.size() != size) throw InputError{"the tar has changed since it was listed"};
    return reopened;
  };
}

}  // namespace

std::vector<TarShard> open_tar_shards(std::span<const TarShard::Place> places) {
  std::vector<TarShard> shards(places.size());
  TemporaryFile unpacked;
  std::mutex unpacking;
  const auto open_shard = [&](const Source& source, const std::string& name) {
    FileRange file = source.open(name);
    std::vector<ArchiveMember> members;
    if (is_gzip(buffered_reader(file))) {
      const std::scoped_lock lock{unpacking};
      const std::int64_t start = unpacked.size();
      members = list_gzipped_tar(file, unpacked);
      file = unpacked.range_from(start);
    } else {
      members = list_tar(file);
    }

    TarShard shard;
    for (const ArchiveMember& member : members)
      if (const std::string inside = normal_member_name(member.name);
          member.type != ArchiveMember::Type::folder && !inside.empty() && !is_hidden_member(inside))
        shard.names.push_back(std::string{name}.append("/").append(inside));
    shard.source = std::make_unique<ArchiveSource>(source.path_of(name), tar_archive(shard_opener(source, name, file)),
                                                   MemberIndex{std::move(members)}, source.root());
    return shard;
  };
  for_each_index(places.size(), usable_cpus(group_limits()), [&](std::size_t index, int /*worker*/) {
    try {
      shards[index] = open_shard(*places[index].source, places[index].name);
    } catch (const InputError& error) {
      throw InputError{error.about(places[index].name)};
    }
  });
  return shards;
}

}  // namespace augmill
