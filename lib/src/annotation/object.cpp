#include "annotation/object.hpp"

#include "util/overloaded.hpp"

namespace augmill {

Box box_of(const Region& region) {
  return std::visit(
      Overloaded{[](const Box& box) { return box; }, [](const Polylines& lines) { return bounds(lines.parts); },
                 [](const auto& shape) { return bounds(shape); }},
      region);
}

}  // namespace augmill
