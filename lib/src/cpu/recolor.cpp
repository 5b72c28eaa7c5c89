#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "cpu/kernels/color.hpp"
#include "cpu/kernels/fixed_hsv.hpp"
#include "cpu/kernels/intensity.hpp"
#include "cpu/stages.hpp"
#include "util/overloaded.hpp"

namespace augmill::cpu {
namespace {

using RowMap = std::function<void(const std::uint8_t* in, int width, std::uint8_t* out)>;

RowMap one_table_rows(const Lookup::Table& table) {
  const std::uint8_t flip = table.front(), keep = table.back() ^ flip;
  for (std::size_t intensity = 0; intensity < table.size(); ++intensity)
    if (table[intensity] != ((intensity & keep) ^ flip)) return std::bind_front(kernels::look_up, table);
  return std::bind_front(kernels::mask_bytes, keep, flip);
}

RowMap lookup_rows(const Lookup& lookup) {
  const auto& [red, green, blue] = lookup.tables;
  if (red == green && red == blue) return one_table_rows(red);
  std::array<std::array<std::uint32_t, 256>, 3> placed{};  // Each entry shifted to its channel's place in a pixel.
  for (std::size_t c = 0; c < 3; ++c)
    for (std::size_t intensity = 0; intensity < 256; ++intensity)
      placed[c][intensity] = std::uint32_t{lookup.tables[c][intensity]} << 8 * c;
  return [placed](const std::uint8_t* in, int width, std::uint8_t* out) {
#pragma GCC unroll 4
    for (std::ptrdiff_t at = 0; at < std::ptrdiff_t{4} * width; at += 4) {
      const std::uint32_t pixel = placed[0][in[at]] | placed[1][in[at + 1]] | placed[2][in[at + 2]];
      std::memcpy(out + at, &pixel, 4);
    }
  };
}

RowMap hsv_rows(const HsvShift& shift, Precision precision) {
  const auto fixed = precision == Precision::fast ? kernels::FixedHsv::of(shift) : std::nullopt;
  if (fixed) return std::bind_front(kernels::shift_hsv_fixed, *fixed);
  return std::bind_front(kernels::shift_hsv, shift);
}

RowMap row_map(const ColorMap& map, Precision precision) {
  return std::visit(Overloaded{
                        [&](const HsvShift& shift) { return hsv_rows(shift, precision); },
                        [](const Lookup& lookup) { return lookup_rows(lookup); },
                        [](const ChannelMix& mix) -> RowMap { return std::bind_front(kernels::mix_channels, mix); },
                    },
                    map);
}

}  // namespace

void recolor(std::span<const ColorMap> maps, Pixels in, Pixels out, Precision precision) {
  if (maps.empty()) in.mat().copyTo(out.mat());
  std::vector<RowMap> row_maps(maps.size());
  std::ranges::transform(maps, row_maps.begin(), [&](const ColorMap& map) { return row_map(map, precision); });
  const auto apply = [&](const std::uint8_t* from, std::int64_t count, std::uint8_t* to) {
    for (const RowMap& map : row_maps) map(std::exchange(from, to), static_cast<int>(count), to);
  };
  if (!in.contiguous()) {
    for (int y = 0; y < in.size.height; ++y) apply(in.row(y), in.size.width, out.row(y));
    return;
  }
  // Pieces of whole vectors do not spill into pixels that are yet to be read, as rows would.
  constexpr std::int64_t piece = 2048;
  for (std::int64_t at = 0; at < in.size.area(); at += piece)
    apply(in.data + 4 * at, std::min(piece, in.size.area() - at), out.data + 4 * at);
}

}  // namespace augmill::cpu
