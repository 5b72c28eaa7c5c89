#include "dataset/webdataset/tar_names.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "dataset/indexes.hpp"

namespace augmill {

std::string_view consumer_name_of(Split split) { return split == Split::val ? "validation" : name_of(split); }

std::string any_tar_of(Split split) { return fmt::format("{}-*.tar/", name_of(split)); }

std::optional<Split> split_of_member(std::string_view path) {
  for (const Split split : {Split::train, Split::val, Split::test, Split::minival})
    if (path.starts_with(any_tar_of(split))) return split;
  return std::nullopt;
}

std::string in_any_tar(std::string_view path) {
  static const RE2 number{R"(-\d+(\.\d+-of-\d+)?\.tar/)", RE2::Latin1};
  std::string general{path};
  if (general.find(".tar/") != std::string::npos) RE2::Replace(&general, number, "-*.tar/");
  return general;
}

std::string tar_name(Split split, std::int64_t number, Shard shard) {
  return fmt::format("{}-{:06}{}.tar", name_of(split), number, shard_tag(shard));
}

bool is_whole_tar_file(std::string_view path) {
  static const RE2 tar{R"([a-z]+-\d+\.tar)", RE2::Latin1};
  return path == tar_info_name || path == tar_config_name || RE2::FullMatch(std::string{path}, tar);
}

}  // namespace augmill
