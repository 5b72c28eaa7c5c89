#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <opencv2/core.hpp>
#include <string_view>
#include <tuple>

#include <bit>
#include "augmill/error.hpp"
#include "codec/fields.hpp"
#include "codec/formats.hpp"
#include "plan/samples.hpp"
#include "util/string_escape.hpp"

// NumPy's format: a magic string, a version, a length, a Python dict of "descr", "fortran_order" and "shape", the data.

namespace augmill {
namespace {

static_assert(std::endian::native == std::endian::little, "arrays are written as little-endian");

constexpr std::array<std::string_view, 6> npy_types{"u1", "i1", "u2", "i2", "i4", "f4"};  // In the order of SampleType.
constexpr const char* npy_malformed = "corrupt .npy: the header is malformed";

// The file is sound, but holds something else.
struct NoImage : InputError {
  explicit NoImage(const std::string& cause) : InputError{"unsupported: " + cause} {}
};

// What lies between `open` and `close`, after a key of the dict.
std::string_view npy_entry(std::string_view dict, std::string_view key, char open, char close) {
  const std::size_t at = dict.find(key), start = dict.find(open, at + key.size()), end = dict.find(close, start + 1);
  if (std::max({at, start, end}) == std::string_view::npos) throw InputError{npy_malformed};
  return dict.substr(start + 1, end - start - 1);
}

std::vector<std::int64_t> npy_shape(std::string_view text) {
  std::vector<std::int64_t> shape;
  for (std::size_t at = 0; (at = text.find_first_not_of(" ,L", at)) != std::string_view::npos;) {
    const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), shape.emplace_back());
    if (error != std::errc{}) throw InputError{npy_malformed};
    at = end - text.data();
  }
  return shape;
}

// As (3, 32, 32), (13, 64, 64) and (10, 300, 400) do.
bool looks_channels_first(const std::vector<std::int64_t>& shape) {
  if (shape.size() != 3 || shape[2] < 8) return false;
  return shape[0] <= 4 || shape[2] > max_channels || (shape[1] == shape[2] && shape[0] < shape[2]);
}

struct NpyArray {
  NpyArray(ByteView file, ArrayLayout layout) {
    const std::size_t dict_at = file.size() > 6 && file[6] > 1 ? 12 : 10;
    std::uint32_t length = 0;
    if (file.size() >= dict_at) std::memcpy(&length, &file[8], dict_at - 8);
    if (dict_at + length > file.size()) throw InputError{"truncated: the .npy ends inside its header"};
    const std::string dict(file.data() + dict_at, file.data() + dict_at + length);
    data = file.subspan(dict_at + length);
    read_type(npy_entry(dict, "'descr'", '\'', '\''));
    read_axes(npy_shape(npy_entry(dict, "'shape'", '(', ')')), layout,
              npy_entry(dict, "'fortran_order'", ':', 'e').ends_with("Tru"));
  }

  void check_length() const {
    if (data.size() / sample_bytes / channels < static_cast<std::size_t>(size.area()))
      throw InputError{"truncated: the .npy's data ends before its last sample"};
  }

  [[nodiscard]] bool is_interleaved() const {
    return steps[0] == std::int64_t{size.width} * channels && steps[1] == channels && (steps[2] == 1 || channels == 1);
  }

  void read_type(std::string_view descr) {
    const std::string_view name = descr.substr(std::min<std::size_t>(1, descr.size()));
    const bool is_wide = name == "u4" || name == "i8" || name == "u8" || name == "f8";
    const auto* found = std::ranges::find(npy_types, name == "b1" ? "u1" : is_wide ? "i4" : name);
    if (found == npy_types.end())
      throw NoImage{fmt::format("a .npy of dtype '{}'; convert it to 8 or 16 bits, or to float32",
                                printable(descr.substr(0, 20)))};
    type = static_cast<SampleType>(found - npy_types.begin());
    is_float = name[0] == 'f';
    sample_bytes = name[1] - '0';
    big_endian = descr[0] == '>';
    boolean = name == "b1";
  }

  void read_axes(std::vector<std::int64_t> shape, ArrayLayout layout, bool fortran_order) {
    const std::string shown = fmt::format("a .npy of shape ({})", fmt::join(shape, ", "));
    flat = shape.size() == 2;
    last = layout == ArrayLayout::automatic ? !looks_channels_first(shape) : layout == ArrayLayout::channels_last;
    if (flat) shape.insert(last ? shape.end() : shape.begin(), 1);
    if (shape.size() != 3 || std::ranges::min(shape) < 1 || std::ranges::max(shape) > 1 << 24)
      throw NoImage{fmt::format("{} is not an image", shown)};
    const std::array<std::size_t, 3> axes =
        last ? std::array<std::size_t, 3>{0, 1, 2} : std::array<std::size_t, 3>{1, 2, 0};
    if (shape[axes[2]] > max_channels)
      throw NoImage{fmt::format("{} has more than {} channels; if another axis holds the channels, set input.layout",
                                shown, max_channels)};
    size = {static_cast<int>(shape[axes[1]]), static_cast<int>(shape[axes[0]])};
    channels = static_cast<int>(shape[axes[2]]);
    const std::array strides = fortran_order ? std::array<std::int64_t, 3>{1, shape[0], shape[0] * shape[1]}
                                             : std::array<std::int64_t, 3>{shape[1] * shape[2], shape[2], 1};
    steps = {strides[axes[0]], strides[axes[1]], strides[axes[2]]};
  }

  ByteView data;
  Size size;
  int channels = 1;
  SampleType type = SampleType::u8;
  std::size_t sample_bytes = 1;
  std::array<std::int64_t, 3> steps{};  // In samples: to the next row, column and channel.
  bool flat = false, big_endian = false, boolean = false, is_float = false, last = true;
};

template <std::size_t Width>
void interleave(const NpyArray& array, std::uint8_t* out) {
  if (array.is_interleaved() && !array.big_endian) {
    std::memcpy(out, array.data.data(), Width * array.size.area() * array.channels);
    return;
  }
  const auto [row, column, channel] = array.steps;
  for (int y = 0; y < array.size.height; ++y)
    for (int x = 0; x < array.size.width; ++x)
      for (int c = 0; c < array.channels; ++c, out += Width) {
        std::memcpy(out, &array.data[Width * (y * row + x * column + c * channel)], Width);
        if (array.big_endian) std::reverse(out, out + Width);
      }
}

}  // namespace

std::optional<std::string> why_array_is_no_image(ByteView start, ArrayLayout layout) try {
  if (has_text(start, "\x93NUMPY")) std::ignore = NpyArray{start, layout};
  return std::nullopt;
} catch (const NoImage& error) {
  return error.what();
} catch (const InputError&) {
  return std::nullopt;
}

EncodedImage inspect_npy(ByteView file, ArrayLayout layout) {
  const NpyArray array{file, layout};
  array.check_length();
  return {
      .bytes = file,
      .format = Format::npy,
      .stored = array.size,
      .channels = array.channels,
      .samples = {
          .type = array.type, .channels = array.channels, .channel_axis = !array.flat, .channels_first = !array.last}};
}

std::optional<Pixels> decode_npy(const EncodedImage& source, Rect region, PixelBuffer& buffer) {
  const NpyArray array{source.bytes, source.options.layout};
  array.check_length();
  const auto [row, column, channel] = array.steps;
  const bool is_planar = column == 1 && row == array.size.width && array.channels == 3;
  if (array.boolean || !(is_planar || array.is_interleaved())) return std::nullopt;
  auto* const first = const_cast<std::uint8_t*>(&array.data[region.y * row + region.x * column]);
  const cv::Size size{region.width, region.height};
  if (!is_planar) return to_pixels(cv::Mat(size, CV_8UC(array.channels), first, row), buffer);
  const cv::Mat red(size, CV_8U, first, row), green(size, CV_8U, first + channel, row),
      blue(size, CV_8U, first + 2 * channel, row);
  const Pixels pixels = buffer.reshape(region.size());
  cv::merge(std::vector{red, green, blue, blue}, pixels.mat());
  return pixels;
}

Raster read_npy(const EncodedImage& source) {
  const NpyArray array{source.bytes, source.options.layout};
  array.check_length();
  cv::Mat samples(array.size.height, array.size.width,
                  CV_MAKETYPE(array.sample_bytes == 8 ? CV_64F : depth_of(array.type), array.channels));
  if (array.sample_bytes == 1) interleave<1>(array, samples.data);
  if (array.sample_bytes == 2) interleave<2>(array, samples.data);
  if (array.sample_bytes == 4) interleave<4>(array, samples.data);
  if (array.sample_bytes == 8) interleave<8>(array, samples.data);
  if (array.sample_bytes == 8 && !array.is_float) convert_int64_samples(samples);
  return {.samples = samples, .packed_bits = array.boolean ? 1 : 0};
}

void write_npy(const Image& image, const WriteOptions& options, Bytes& file) {
  const Shape shape = image.shape();
  const TensorShape tensor = tensor_shape(shape, options);
  const std::array flat{shape.size.height, shape.size.width};
  const auto axes = options.channel_axis || shape.planes() > 1 ? std::span<const int>{tensor.sides} : flat;

  using namespace std::string_view_literals;
  constexpr std::string_view start = "\x93NUMPY\1\0\x76\0"sv;  // Version 1.0, and a dict that ends at byte 128.
  const std::string_view type = npy_types.at(static_cast<std::size_t>(sample_type_of(tensor.depth)));
  const std::string dict = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                       type.ends_with('1') ? '|' : '<', type, fmt::join(axes, ", "));
  const std::string header = fmt::format("{}{:<117}\n", start, dict);
  file.resize(header.size() + tensor.bytes());
  std::ranges::copy(header, file.begin());
  write_tensor(image, options, &file[header.size()]);
}

}  // namespace augmill
