#include "batch/manifest_reader.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace augmill {

std::vector<Shard> manifests_in(const OutputFolder& output) {
  std::vector<Shard> shards;
  for (const std::string& name : names_in(output.descriptor()))
    if (const auto shard = manifest_shard(name)) shards.push_back(*shard);
  return shards;
}

ManifestReader::ManifestReader(OutputFolder& output, Shard shard)
    : shown_(output.shown(manifest_name(shard))), file_(output.open(manifest_name(shard))) {
  if (!file_) throw output.refusal(manifest_name(shard), "the manifest is not a regular file, or cannot be read");
  try {
    read_line();
    header_ = parse_header(line_);
    if (header_.shard != shard) throw InputError{"belongs to another shard"};
  } catch (const InputError& error) {
    throw output.refusal(manifest_name(shard),
                         fmt::format("augmill cannot use this manifest: its header {}", error.what()));
  }
}

std::optional<Record> ManifestReader::next() {
  while (read_line()) {
    try {
      return parse_record(line_);
    } catch (const InputError& error) {
      if (damage_.empty()) damage_ = fmt::format("{}: line {} {}", shown_, line_number_, error.what());
    }
  }
  return std::nullopt;
}

// A last line that was never ended is one that a killed run was writing, and is left out.
bool ManifestReader::read_line() {
  constexpr std::size_t block_size = 65536;
  constexpr std::size_t longest_line = std::size_t{64} << 20;
  std::size_t end = buffer_.find('\n', unread_);
  while (end == std::string::npos) {
    buffer_.erase(0, std::exchange(unread_, 0));
    const std::size_t kept = buffer_.size();
    if (kept > longest_line) return false;
    buffer_.resize(kept + block_size);
    const ssize_t count = ::read(file_.get(), &buffer_[kept], block_size);
    if (count < 0)
      throw EnvironmentError{
          fmt::format("{}: the file cannot be read: {}", shown_, std::generic_category().message(errno))};
    buffer_.resize(kept + static_cast<std::size_t>(count));
    if (count == 0) return false;
    end = buffer_.find('\n', kept);
  }
  line_ = std::string_view{buffer_}.substr(unread_, end + 1 - unread_);
  unread_ = end + 1;
  ++line_number_;
  return true;
}

}  // namespace augmill
