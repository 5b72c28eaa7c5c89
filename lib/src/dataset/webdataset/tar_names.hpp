#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "augmill/run.hpp"
#include "dataset/sample.hpp"

// The names in an OUTPUT of tars. Which tar holds a sample is known only at the end of a run, and changes when inputs
// are added. So the path of a member is "train-*.tar/KEY.jpg", in the plan and in the manifest.

namespace augmill {

// The files that describe the tars to timm and to `datasets`.
inline constexpr const char *tar_info_name = "_info.json", *tar_config_name = ".huggingface.yaml";

// As timm and `datasets` name a split: val is "validation".
std::string_view consumer_name_of(Split split);

// Returns "train-*.tar/".
std::string any_tar_of(Split split);

// Returns the split of "train-*.tar/KEY.jpg". Nothing for a path of any other form.
std::optional<Split> split_of_member(std::string_view path);

// Returns "train-*.tar/KEY.jpg" for "train-000012.tar/KEY.jpg", at any depth. Any other path stays as it is.
std::string in_any_tar(std::string_view path);

// Returns "train-000012.tar", or "train-000012.2-of-8.tar" for a shard.
std::string tar_name(Split split, std::int64_t number, Shard shard);

// Whether this is the name of a tar or of a file that describes them, as a whole run writes them.
bool is_whole_tar_file(std::string_view path);

}  // namespace augmill
