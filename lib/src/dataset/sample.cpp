#include "dataset/sample.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <set>

#include "dataset/names.hpp"
#include "util/unicode.hpp"

namespace augmill {

std::string_view name_of(Split split) {
  constexpr std::array names{"train", "val", "test", "minival"};
  return names.at(static_cast<std::size_t>(split));
}

std::optional<Split> split_named(std::string_view word) {
  std::string name = lowered(word);
  if (name.size() > 9 && name.starts_with("obj_") && name.ends_with("_data")) name = name.substr(4, name.size() - 9);
  if (name == "train" || name == "training") return Split::train;
  if (name == "val" || name == "valid" || name == "validation") return Split::val;
  if (name == "test" || name == "testing") return Split::test;
  return std::nullopt;
}

std::optional<Split> split_in_words(std::string_view path) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  const std::string lower = lowered(path);
  std::set<Split> splits;
  for (std::size_t start = 0, end = 0; (start = lower.find_first_of(letters, end)) != std::string::npos;) {
    end = lower.find_first_not_of(letters, start);
    if (const auto split = split_named(std::string_view{lower}.substr(start, end - start))) splits.insert(*split);
  }
  return splits.size() == 1 ? std::optional{*splits.begin()} : std::nullopt;
}

std::string Sidecar::output_for(std::string_view image) const {
  return fmt::format("{}{}{}", output_folder, without_extension(last_part(image)), output_extension);
}

// A split's folder is at the top, or directly under "images": one further down is a class that happens to be called so.
Sample sample_at(std::string_view root, std::string name) {
  Sample sample{.name = name, .file = fmt::format("{}{}{}", root, root.ends_with('/') ? "" : "/", name)};
  bool may_be_split = true, has_split = false;
  for (std::size_t start = 0, end = 0; (end = name.find('/', start)) != std::string::npos; start = end + 1) {
    const std::string folder = lowered(std::string_view{name}.substr(start, end - start));
    const auto split = may_be_split && !has_split ? split_named(folder) : std::nullopt;
    may_be_split = folder == "images" || folder == "jpegimages";
    if (split) sample.split = *split;
    has_split |= split.has_value();
    if ((split || may_be_split) && start == sample.layout_length) sample.layout_length = end + 1;
  }
  sample.output = std::move(name);
  return sample;
}

}  // namespace augmill
