#pragma once

#include <string_view>

// What the name of a file says about its content.

namespace augmill {

// A README, a licence, a script, a log or a cache.
bool is_harmless_by_name(std::string_view name);

// A file that is named as lists of class names are, such as classes.txt or obj.names.
bool is_class_list(std::string_view name);

}  // namespace augmill
