#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/layout/pattern.hpp"
#include "dataset/reading.hpp"

// The first steps of opening a dataset: which files there are, and which of them are images.

namespace augmill {

// The source whose root is INPUT, or the folder that holds INPUT if that is a file. An archive counts as a folder.
// Throws UsageError if there is no such source.
std::unique_ptr<const Source> source_of_input(const std::filesystem::path& input, const std::filesystem::path& output);

// Checks the flags, and lists INPUT.
void list_input(Reading& reading);

// Claims the files that are to be ignored, and then each image as one; masks and pairs are claimed from those later.
// Also mounts the label folders that stand beside INPUT if that is a dataset's folder of images.
void claim_images(Reading& reading);

// Throws UsageError if the dataset has no samples.
void require_images(const Reading& reading);

// Mounts what a flag names outside INPUT, and returns it as a pattern from INPUT.
std::string mount_pattern(Reading& reading, const std::string& pattern);

// Mounts a folder or a file that a flag names, and returns its name. Throws UsageError if there is none.
std::string mount_path(Reading& reading, std::string_view flag, const std::filesystem::path& path);

// The pattern of `--images`, if that was given.
std::optional<Pattern> images_pattern(Reading& reading);

// Whether `--ignore` leaves a file out.
bool is_ignored(const std::vector<Pattern>& globs, std::string_view name);
std::vector<Pattern> ignore_globs(const Input& input);

}  // namespace augmill
