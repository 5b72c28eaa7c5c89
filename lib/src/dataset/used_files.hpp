#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_set>

#include "dataset/dataset.hpp"

namespace augmill {

// The files that a dataset reads, however their paths are spelled. It resolves each folder once.
class UsedFiles {
 public:
  explicit UsedFiles(const Dataset& dataset);

  void add(std::string_view file);
  [[nodiscard]] bool contains(std::string_view file);

 private:
  using Names = std::unordered_set<std::string>;

  Names& beside(std::string_view file);

  std::map<std::string, Names> by_folder_;
  std::map<std::string, Names*> by_spelling_;
};

// The folder that the names of the samples start from. Empty, or with a "/" at its end.
std::string root_of_names(const Dataset& dataset);

// Whether any image has a label or a paired image that was read for it.
bool has_any_labels(const Dataset& dataset);

}  // namespace augmill
