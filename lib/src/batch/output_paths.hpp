#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "batch/dataset.hpp"

namespace augmill {

// The outputs of one item, or some of them: copies [first_copy, end_copy), which fill the slots from `first_slot`.
// A slot is an output's place in the finished manifest. Copy -1 is the unaugmented image.
struct Task {
  std::size_t item = 0;
  std::size_t first_slot = 0;
  int first_copy = 0, end_copy = 0;

  [[nodiscard]] int size() const { return end_copy - first_copy; }
  [[nodiscard]] std::size_t slot(int copy) const { return first_slot + static_cast<std::size_t>(copy - first_copy); }
};

// The name of every file that a run makes, known before it makes any.
class OutputPaths {
 public:
  // Throws UsageError if two files, in any shards, would have the same name.
  OutputPaths(const Recipe& recipe, const Dataset& dataset, Shard shard);

  // One for each item of this shard.
  [[nodiscard]] std::span<const Task> tasks() const { return tasks_; }
  [[nodiscard]] std::size_t slots() const { return slots_; }

  [[nodiscard]] std::string image_path(std::size_t item, int copy) const;

  // The image, then its label files.
  [[nodiscard]] std::vector<std::string> paths(std::size_t item, int copy) const;

  // Whether any shard makes the file whose path has this hash.
  [[nodiscard]] bool makes(std::uint64_t path_hash) const;

 private:
  using PathVisitor = std::function<void(const std::string& path, std::string_view source)>;

  [[nodiscard]] Task whole_task(std::size_t item) const;
  void visit_all_paths(const PathVisitor& visit) const;
  void refuse_clashes();

  const Recipe& recipe_;
  const Dataset& dataset_;
  std::vector<Task> tasks_;
  std::size_t slots_ = 0;
  std::vector<std::uint64_t> path_hashes_;  // Sorted.
};

// The options of the encoder for the output called `path`, with `same` settled.
WriteOptions write_options_for(const Recipe& recipe, std::string_view path, const EncodedImage& source);

}  // namespace augmill
