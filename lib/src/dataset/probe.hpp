#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "dataset/formats.hpp"

// What the formats' `detect` functions share.

namespace augmill {

// All of the file, or a little more than `count` bytes; none if it cannot be read.
std::string first_bytes_of(const std::filesystem::path& file, std::size_t count);

// The first 64 KiB, as text.
std::string beginning_of(const std::filesystem::path& file);

// The first that `fits` among some dozens from all along `names`, of those with this extension unless it is empty.
std::optional<std::string> probe(std::span<const std::string> names, std::string_view extension,
                                 const std::function<bool(const std::string&)>& fits);

// Of labels that `--labels FORMAT` reads.
Detection detected(const Input& input, std::string_view format, std::string evidence);

}  // namespace augmill
