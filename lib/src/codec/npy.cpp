#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <opencv2/imgproc.hpp>
#include <string>
#include <type_traits>

#include "codec/formats.hpp"
#include "codec/normalization.hpp"

namespace augmill {
namespace {

static_assert(std::endian::native == std::endian::little, "float32 arrays are declared little-endian");

// Version 1.0 of NumPy's format: a magic string, a length, and a Python dict padded to a multiple of 64 bytes.
std::string npy_header(Size size, int channels, const WriteOptions& options) {
  constexpr std::size_t total = 128;  // Enough for any shape.
  constexpr std::string_view magic{"\x93NUMPY\1\0", 8};
  const auto shape = options.layout == ArrayLayout::channels_last ? std::array{size.height, size.width, channels}
                                                                  : std::array{channels, size.height, size.width};
  std::string header(magic);
  header += {static_cast<char>(total - magic.size() - 2), '\0'};
  header += fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}, {}), }}",
                        options.dtype == ArrayType::uint8 ? "|u1" : "<f4", shape[0], shape[1], shape[2]);
  header.resize(total - 1, ' ');
  return header + '\n';
}

template <class Value>
using ValueTables = std::array<std::array<Value, 256>, 3>;

// Writes each intensity as its entry in the table of its channel.
template <class Value>
void write_samples(Pixels pixels, int channels, ArrayLayout layout, const ValueTables<Value>& values,
                   std::uint8_t* samples) {
  const bool interleaved = layout == ArrayLayout::channels_last;
  const std::size_t pixel_step = sizeof(Value) * (interleaved ? channels : 1);
  const std::size_t channel_step = sizeof(Value) * (interleaved ? 1 : pixels.size.area());
  const std::size_t width = pixels.size.width;
  for (int y = 0; y < pixels.size.height; ++y) {
    for (int c = 0; c < channels; ++c) {
      const std::uint8_t* const intensities = pixels.row(y) + c;
      std::uint8_t* const target = samples + c * channel_step + y * width * pixel_step;
      for (std::size_t x = 0; x < width; ++x)
        std::memcpy(target + x * pixel_step, &values[c][intensities[4 * x]], sizeof(Value));
    }
  }
}

template <class Value>
ByteView write_array(Pixels pixels, int channels, const WriteOptions& options, Value divisor, Bytes& memory) {
  ValueTables<Value> values{};
  for (int c = 0; c < channels; ++c) {
    const Normalization normalize =
        std::is_floating_point_v<Value> ? normalization_of(options, c, channels) : Normalization{};
    for (std::size_t intensity = 0; intensity < 256; ++intensity)
      values[c][intensity] = static_cast<Value>(normalize(static_cast<float>(intensity) / divisor));
  }

  const std::string header = npy_header(pixels.size, channels, options);
  memory.resize(header.size() + sizeof(Value) * channels * pixels.size.area());
  std::ranges::copy(header, memory.begin());
  std::uint8_t* const samples = memory.data() + header.size();
  if (sizeof(Value) == 1 && channels == 3 && options.layout == ArrayLayout::channels_last)
    cv::cvtColor(pixels.mat(), cv::Mat(pixels.size.height, pixels.size.width, CV_8UC3, samples), cv::COLOR_RGBA2RGB);
  else
    write_samples(pixels, channels, options.layout, values, samples);
  return memory;
}

}  // namespace

ByteView write_npy(Pixels pixels, int channels, const WriteOptions& options, Bytes& memory) {
  return options.dtype == ArrayType::uint8 ? write_array<std::uint8_t>(pixels, channels, options, 1, memory)
                                           : write_array<float>(pixels, channels, options, 255, memory);
}

}  // namespace augmill
