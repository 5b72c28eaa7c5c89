#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "annotation/annotations.hpp"

namespace augmill {

// An image, or a tile of one, that is mixed into another.
class Partner {
 public:
  Partner(std::string name, Shape shape, std::optional<Rect> tile = std::nullopt)
      : name_(std::move(name)), shape_(shape), tile_(tile) {}
  virtual ~Partner() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Shape shape() const { return shape_; }  // Of the whole EXIF-oriented image.
  [[nodiscard]] const std::optional<Rect>& tile() const { return tile_; }
  [[nodiscard]] virtual Annotations annotations() const { return {.frame = {shape_.size}}; }

 private:
  std::string name_;
  Shape shape_;
  std::optional<Rect> tile_;
};

}  // namespace augmill
