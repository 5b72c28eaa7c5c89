#include "dataset/sample.hpp"

#include <fmt/core.h>

#include <array>

#include "dataset/names.hpp"

namespace augmill {

std::string_view name_of(Split split) {
  constexpr std::array names{"train", "val", "test", "minival"};
  return names.at(static_cast<std::size_t>(split));
}

std::string LabelFile::output_for(std::string_view image) const {
  return fmt::format("{}{}{}", output_folder, file_stem(image), output_extension);
}

}  // namespace augmill
