#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "ops/operator.hpp"

// Every operator, in the order of the reference page. To add one, write its file and list it here.

namespace augmill::ops {

std::unique_ptr<Operator> make_resize();
std::unique_ptr<Operator> make_crop();
std::unique_ptr<Operator> make_pad();
std::unique_ptr<Operator> make_random_resized_crop();
std::unique_ptr<Operator> make_flip();
std::unique_ptr<Operator> make_affine();
std::unique_ptr<Operator> make_perspective();
std::unique_ptr<Operator> make_elastic();
std::unique_ptr<Operator> make_hsv();
std::unique_ptr<Operator> make_grayscale();
std::unique_ptr<Operator> make_channel_shuffle();
std::unique_ptr<Operator> make_gaussian_blur();
std::unique_ptr<Operator> make_one_of();
std::unique_ptr<Operator> make_some_of();
std::unique_ptr<Operator> make_sequence();

enum class Family : std::uint8_t { geometry, color, blur, noise, combinator };

struct Entry {
  std::string_view name;
  Family family;
  std::unique_ptr<Operator> (*make)();
};

inline constexpr std::array registry{
    Entry{"resize", Family::geometry, make_resize},
    Entry{"crop", Family::geometry, make_crop},
    Entry{"pad", Family::geometry, make_pad},
    Entry{"random_resized_crop", Family::geometry, make_random_resized_crop},
    Entry{"flip", Family::geometry, make_flip},
    Entry{"affine", Family::geometry, make_affine},
    Entry{"perspective", Family::geometry, make_perspective},
    Entry{"elastic", Family::geometry, make_elastic},
    Entry{"hsv", Family::color, make_hsv},
    Entry{"grayscale", Family::color, make_grayscale},
    Entry{"channel_shuffle", Family::color, make_channel_shuffle},
    Entry{"gaussian_blur", Family::blur, make_gaussian_blur},
    Entry{"one_of", Family::combinator, make_one_of},
    Entry{"some_of", Family::combinator, make_some_of},
    Entry{"sequence", Family::combinator, make_sequence},
};

}  // namespace augmill::ops
