#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/paths.hpp"

// The names of a dataset's files: relative paths, with "/".

namespace augmill {

std::string with_slashes(std::string_view path);
bool has_extension(std::string_view name, std::string_view lower_case);
std::string_view without_extension(std::string_view name);

// Returns "b" for "a/b.jpg".
std::string_view file_stem(std::string_view name);

// The length of the folders that both names start with, including the last "/".
std::size_t shared_folders_size(std::string_view one, std::string_view other);

// Replaces the last folder called `from`, in any case, or removes it if `to` is empty. Nothing if there is none.
std::optional<std::string> with_folder(std::string_view name, std::string_view from, std::string_view to);

// Returns the word of `name` that starts at or after `start`, or an empty view at the end. A word is a run of digits
// or of letters, and a capital after a small letter starts a new one: "gtFine_01" has gt, Fine and 01.
std::string_view next_word(std::string_view name, std::size_t start);

// All the words, in lower case.
std::vector<std::string> name_words(std::string_view name);

// Whether `word` is one of the words in `list`, which are separated by spaces.
bool is_listed(std::string_view word, std::string_view list);

// Whether any word of `name` is in `list`.
bool has_word(std::string_view name, std::string_view list);

bool has_digit(std::string_view text);

// Returns "a/b" for "../../a/b": the name in OUTPUT of a file that lies outside INPUT.
std::string_view without_parent_steps(std::string_view name);

// Whether augmill reads files with this name's extension as images.
bool is_image_name(std::string_view name);

}  // namespace augmill
