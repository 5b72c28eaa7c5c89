#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recipe/draw.hpp"

// All that labels need to know of a Plan: the stages that move pixels, each as one map.

namespace augmill::labels {

// The picture that labels were made on.
struct Frame {
  Size size;
  Orient to_upright;
};

// How a stage gets the value of an output pixel.
enum class Reading : std::uint8_t { copy, resize, resize_nearest, warp, warp_nearest };

struct Move {
  Map output_to_input;
  Size from, to;
  Reading reading = Reading::copy;
  FillMode fill = FillMode::constant;
  std::string_view step;  // The id of the recipe's step, in the Drawing.
};

struct Route {
  Size from, to;
  std::vector<Move> moves;  // None leaves every pixel in its place.
};

Route route_of(const Frame& frame, const Drawing& drawing);

// Whether the picture, at the centre of each move, ends as its own mirror image.
bool mirrors(const Route& route);

// Names a step whose border shows enough of the picture a second time for an object to be seen in it.
std::optional<std::string> warn_of_repeats(const Route& route);

}  // namespace augmill::labels
