#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/output_layout.hpp"

namespace augmill {

// The name of every file that a run makes, in any shard.
class OutputPaths {
 public:
  // Throws UsageError if two files would have the same name.
  explicit OutputPaths(const OutputLayout& layout);

  [[nodiscard]] bool contains(std::uint64_t path_hash) const;

 private:
  using PathVisitor = std::function<void(const std::string& path, std::string_view source)>;

  void visit_all(const PathVisitor& visit) const;

  const OutputLayout& layout_;
  std::vector<std::uint64_t> hashes_;  // Sorted.
};

}  // namespace augmill
