#pragma once

#include <string>
#include <string_view>

namespace augmill {

// What `format` makes of each element, with `separator` between.
template <class Range, class Format>
std::string join(const Range& range, std::string_view separator, const Format& format) {
  std::string text;
  std::string_view before;
  for (const auto& element : range) {
    text.append(before).append(format(element));
    before = separator;
  }
  return text;
}

}  // namespace augmill
