#include <algorithm>
#include <cstring>
#include <functional>

#include "cpu/kernels/color.hpp"
#include "cpu/stages.hpp"
#include "util/overloaded.hpp"

namespace augmill::cpu {
namespace {

using RowMap = std::function<void(const std::uint8_t* in, int width, std::uint8_t* out)>;

RowMap lookup_rows(const Lookup& lookup) {
  const std::uint8_t flip = lookup.tables[0][0], keep = lookup.tables[0][255] ^ flip;
  bool is_mask = true;
  std::array<std::array<std::uint32_t, 256>, 3> placed{};  // Each entry shifted to its channel's place in a pixel.
  for (std::size_t c = 0; c < 3; ++c)
    for (std::size_t level = 0; level < 256; ++level) {
      placed[c][level] = std::uint32_t{lookup.tables[c][level]} << 8 * c;
      is_mask = is_mask && lookup.tables[c][level] == ((level & keep) ^ flip);
    }
  if (is_mask) return std::bind_front(kernels::mask_bytes, keep, flip);
  return [placed](const std::uint8_t* in, int width, std::uint8_t* out) {
#pragma GCC unroll 4
    for (std::ptrdiff_t at = 0; at < std::ptrdiff_t{4} * width; at += 4) {
      const std::uint32_t pixel = placed[0][in[at]] | placed[1][in[at + 1]] | placed[2][in[at + 2]];
      std::memcpy(out + at, &pixel, 4);
    }
  };
}

RowMap row_map(const ColorMap& map) {
  return std::visit(Overloaded{
                        [](const HsvShift& shift) -> RowMap { return std::bind_front(kernels::shift_hsv, shift); },
                        [](const Lookup& lookup) { return lookup_rows(lookup); },
                        [](const ChannelMix& mix) -> RowMap { return std::bind_front(kernels::mix_channels, mix); },
                    },
                    map);
}

}  // namespace

void recolor(std::span<const ColorMap> maps, Pixels in, Pixels out) {
  if (maps.empty()) return in.mat().copyTo(out.mat());
  std::vector<RowMap> row_maps(maps.size());
  std::ranges::transform(maps, row_maps.begin(), row_map);
  for (int y = 0; y < in.size.height; ++y)
    for (const std::uint8_t* from = in.row(y); const RowMap& map : row_maps) {
      map(from, in.size.width, out.row(y));
      from = out.row(y);
    }
}

}  // namespace augmill::cpu
