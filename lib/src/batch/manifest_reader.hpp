#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "batch/manifest.hpp"
#include "storage/output_folder.hpp"

namespace augmill {

// The shards that have a manifest in `output`; a whole run counts as one.
std::vector<Shard> manifests_in(const OutputFolder& output);

// Reads one manifest, a line at a time.
class ManifestReader {
 public:
  // Throws UsageError if it is no manifest that this release can read.
  ManifestReader(OutputFolder& output, Shard shard);

  [[nodiscard]] const ManifestHeader& header() const { return header_; }

  // Nothing at the end. Damaged lines are passed over.
  std::optional<Record> next();

  // The text of the record that `next` gave.
  [[nodiscard]] std::string_view line() const { return line_; }

  // What was wrong with the first damaged line so far; empty if there was none.
  [[nodiscard]] const std::string& damage() const { return damage_; }

 private:
  bool read_line();

  std::string shown_;
  Descriptor file_;
  std::string buffer_;
  std::size_t unread_ = 0;
  std::string_view line_;
  std::int64_t line_number_ = 0;
  ManifestHeader header_;
  std::string damage_;
};

}  // namespace augmill
