#include "batch/tar_packer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "dataset/webdataset/tar_names.hpp"
#include "util/hash.hpp"
#include "util/join.hpp"
#include "util/parallel.hpp"
#include "util/string_escape.hpp"

namespace augmill {

std::set<std::string> tar_files(const std::map<Split, std::int64_t>& samples, int tar_size, Shard shard) {
  std::set<std::string> files;
  for (const auto& [split, count] : samples)
    for (std::int64_t number = 0; number * tar_size < count; ++number) files.insert(tar_name(split, number, shard));
  if (shard.count == 1) files.insert({tar_info_name, tar_config_name});
  return files;
}

// Neighbours in a tar mostly come from one file, which stays open.
class TarPacker::EntryReader {
 public:
  explicit EntryReader(OutputFolder& output) : output_(output) {}

  // Valid until the next call.
  ByteView read(const Entry& entry) {
    const std::string& path = entry.source->first;
    if (std::exchange(path_, &path) != &path) file_ = output_.open(path);
    if (!read_range(file_, {.offset = entry.offset, .size = entry.size, .hash = entry.hash}, bytes_))
      throw EnvironmentError{Diagnostic{.file = output_.shown(path),
                                        .message = "the file no longer holds the samples that augmill wrote to it",
                                        .hint = "Run the command that wrote it again."}};
    return bytes_;
  }

 private:
  OutputFolder& output_;
  const std::string* path_ = nullptr;
  Descriptor file_;
  Bytes bytes_;
};

TarPacker::TarPacker(Journal& journal, OutputFolder& output, std::span<JournalOffset> lines, int jobs)
    : journal_(journal), output_(output), shard_(journal.header().shard), jobs_(jobs) {
  journal.flush();
  for_each_index(lines.size(), jobs, [&](std::size_t index, int /*worker*/) {
    const Record record = parse_tar_place(journal.line(lines[index]));
    if (!record.tar) return;
    const Entry entry{&lines[index],    tar_order(record.output),       record.tar->offset, record.tar->size,
                      record.tar->hash, count_source(record.tar->path), record.fields};
    const std::scoped_lock lock{mutex_};
    splits_[split_of_member(record.output).value()].push_back(entry);
  });

  const auto tar_size = static_cast<std::size_t>(journal.header().tar_size);
  for (auto& [split, entries] : splits_) {
    std::ranges::sort(entries, {}, [](const Entry& one) { return std::pair{one.order, one.hash}; });
    // `datasets` takes the fields and their types from the first five samples, so the fullest samples go first.
    for (auto front = entries.begin(); front != entries.end() && front - entries.begin() < 5; ++front) {
      const auto fullest = std::ranges::max_element(front, entries.end(), {}, &Entry::fields);
      std::rotate(front, fullest, fullest + 1);
    }
    for (std::size_t first = 0; first < entries.size(); first += tar_size)
      tars_.push_back({split, tar_name(split, static_cast<std::int64_t>(first / tar_size), shard_),
                       std::span{entries}.subspan(first, std::min(tar_size, entries.size() - first))});
  }
}

bool TarPacker::pack(const Workspace& workspace, Spool& spool, const std::stop_token& stop) {
  std::deque<OutputFolder> folders;
  for (int worker = 0; worker < std::min<std::int64_t>(jobs_, std::ssize(tars_)); ++worker)
    folders.emplace_back(output_.root());
  const auto for_each_tar = [&](const std::vector<Tar>& tars, const std::function<void(const Tar&, int)>& work) {
    for_each_index(tars.size(), static_cast<int>(folders.size()), [&](std::size_t index, int worker) {
      if (!stop.stop_requested()) work(tars[index], worker);
    });
  };

  std::set<std::string> replaced;
  for_each_tar(tars_, [&](const Tar& tar, int worker) {
    const auto hash = is_up_to_date(tar, folders[worker]) ? folders[worker].hash(tar.path) : std::nullopt;
    if (hash) journal_.add_index(tar.path, *hash);
    const std::scoped_lock lock{mutex_};
    if (!hash) replaced.insert(tar.path);
  });
  std::vector<Tar> changed = tars_;
  std::erase_if(changed, [&](const Tar& tar) { return !replaced.contains(tar.path); });

  for_each_tar(changed, [&](const Tar& tar, int worker) { move_to_spool(tar, replaced, folders[worker], spool); });
  journal_.flush();
  for_each_tar(changed, [&](const Tar& tar, int worker) { write(tar, folders[worker], workspace, worker); });
  if (stop.stop_requested()) return false;
  if (shard_.count > 1) return true;
  journal_.write_index(tar_info_name, [&](const auto& append) { append(format_info()); });
  journal_.write_index(tar_config_name, [&](const auto& append) { append(format_config()); });
  return true;
}

TarPacker::Sources::iterator TarPacker::count_source(const std::string& path) {
  const std::scoped_lock lock{mutex_};
  const auto source = sources_.try_emplace(path).first;
  ++source->second;
  return source;
}

void TarPacker::record_move(const Entry& entry, const TarRange& to) {
  *entry.line = journal_.add(with_tar_range(journal_.line(*entry.line), to));
}

// The run has compared each sample with its hash already.
bool TarPacker::is_up_to_date(const Tar& tar, OutputFolder& output) {
  std::int64_t size = 0;
  for (const Entry& entry : tar.entries) {
    if (entry.source->first != tar.path || entry.offset != size) return false;
    size += entry.size;
  }
  Bytes end;
  return output.read({tar.path, size, std::ssize(tar_end), hash_of(tar_end)}, end) &&
         ::lseek(output.open(tar.path).get(), 0, SEEK_END) == size + std::ssize(tar_end);
}

// Samples leave a tar before any tar is replaced, so that neither the order of writing nor a kill can lose them.
void TarPacker::move_to_spool(const Tar& tar, const std::set<std::string>& replaced, OutputFolder& output,
                              Spool& spool) {
  EntryReader reader{output};
  for (Entry& entry : tar.entries) {
    if (!replaced.contains(entry.source->first)) continue;
    const TarRange range = spool.append(tar.split, entry.order, reader.read(entry));
    record_move(entry, range);
    entry.source = count_source(range.path);
    entry.offset = range.offset;
  }
}

void TarPacker::write(const Tar& tar, OutputFolder& output, const Workspace& workspace, int worker) {
  StagedFile file{workspace, fmt::format("tar{}", worker), tar.path};
  file.append_pieces([&](const auto& append) {
    EntryReader reader{output};
    for (std::int64_t size = 0; const Entry& entry : tar.entries) {
      append(as_text(reader.read(entry)));
      record_move(entry, {tar.path, size, entry.size, entry.hash});
      size += entry.size;
    }
  });
  file.append(tar_end);
  journal_.add_index(tar.path, file.hash());
  file.publish(output);
  for (const Entry& entry : tar.entries)
    if (--entry.source->second == 0 && Spool::owns(shard_, entry.source->first)) output.remove(entry.source->first);
}

// As timm reads it.
std::string TarPacker::format_info() const {
  const auto format_split = [&](const auto& split) {
    std::vector<Tar> tars = tars_;
    std::erase_if(tars, [&](const Tar& tar) { return tar.split != split.first; });
    return fmt::format(R"(
    "{0}": {{
      "name": "{0}",
      "num_samples": {1},
      "filenames": [{2}],
      "shard_lengths": [{3}]
    }})",
                       consumer_name_of(split.first), split.second.size(),
                       join(tars, ", ", [](const Tar& tar) { return json_string(tar.path); }),
                       join(tars, ", ", [](const Tar& tar) { return std::to_string(tar.entries.size()); }));
  };
  return fmt::format("{{\n  \"splits\": {{{}\n  }}\n}}\n", join(splits_, ",", format_split));
}

// `datasets` finds its cache by this text and the folder's name alone, so the text must change with the tars.
std::string TarPacker::format_config() const {
  std::uint64_t hash = 0;
  for (const Tar& tar : tars_) hash = hash_of(tar.path, hash ^ journal_.header().index_hashes.at(tar.path));
  const std::string yaml =
      fmt::format("configs:\n- config_name: default\n  description: Tars with the hash {:016x}\n  data_files:\n", hash);
  // It takes the types of all splits from the last one, and test often has no labels. So train goes last.
  std::string files;
  for (const auto& [split, tars] : splits_)
    files.insert(0, fmt::format("  - split: {}\n    path: {}-*.tar\n", consumer_name_of(split), name_of(split)));
  return yaml + files;
}

}  // namespace augmill
