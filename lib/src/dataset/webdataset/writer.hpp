#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "dataset/writer.hpp"
#include "util/bytes.hpp"

namespace augmill {

// It makes the members of each sample. batch/tar_packer.hpp puts those into tars.
std::unique_ptr<Writer> make_webdataset_writer(const WriteRequest& request);

// The key for an image of this name. Readers end a key at its first dot, so each dot becomes "_".
std::string key_for_name(std::string_view name);

// For a sample that the Writer has placed at the same key as another.
void add_key_prefix(Sample& sample);

// Returns 1 for a member, and 1 more for each value of a .json member that shows its type: not null, and no empty list.
int count_fields(std::string_view path, ByteView content);

}  // namespace augmill
