#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "annotation/pixel_map.hpp"
#include "image/mask.hpp"

namespace augmill {

// What a pixel of a mask holds: its sample or palette index, or a colour. A gray colour has the value of its level.
using MaskValue = std::uint64_t;

inline constexpr MaskValue void_value = 255;  // The usual value for pixels that training ignores. It is also white.
inline constexpr std::size_t most_mask_values = 0xffff;

inline bool is_color(MaskValue value) { return value > 0xffff; }
MaskValue value_of_color(Color color);
Color color_of_value(MaskValue value);
std::string color_name(MaskValue value);  // As "#80ff00".

// What counts in a mask that has a palette.
enum class PaletteUse : std::uint8_t {
  index,
  gray,   // The level that it shows, if the whole palette is gray. Otherwise the index.
  color,  // The colour that it shows. The 1 of a 1-bit mask shows white.
};

// The value that counts for a stored one.
MaskValue resolve_value(const Mask& mask, MaskValue stored, PaletteUse use);

// Whether `resolve_value` looks at anything but the stored value.
bool resolves_values(const Mask& mask, PaletteUse use);

// What a mask of one channel shows, in 8 bits: as RGB if it has colours or `as_rgb` asks, and otherwise as gray.
Mask expand_palette(const Mask& mask, bool as_rgb = false);

// It stops once it has found more than `most_mask_values`.
std::set<MaskValue> values_in(const Mask& mask);

// A gray mask with the number that `numbers` lists for each value. It has 16 bits if any of the numbers needs them.
Mask renumber_values(const Mask& mask, const std::map<MaskValue, int>& numbers);

// Replaces the values that are listed, and keeps the type of the mask. Throws as `set_value` does.
void replace_values(Mask& mask, const std::map<MaskValue, MaskValue>& replacements);

// Where `fill` is needed and does not fit, the depth grows to 8 or the palette is lengthened. Past that, it throws
// InputError.
Mask transform_mask(const Mask& mask, const TransformChain& chain, MaskValue fill);

// Of a mask of one channel. It deepens the mask or lengthens its palette as needed; past that, it throws InputError.
void set_value(Mask& mask, std::size_t pixel, int value);

// The colour of an index in the palette of Pascal VOC.
Color voc_color(int index);

}  // namespace augmill
