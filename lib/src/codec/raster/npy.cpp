#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <opencv2/core.hpp>
#include <string_view>
#include <tuple>

#include "augmill/error.hpp"
#include "codec/fields.hpp"
#include "codec/normalization.hpp"
#include "codec/raster/formats.hpp"
#include "plan/samples.hpp"
#include "util/string_escape.hpp"

// NumPy's format: a magic string, a version, a length, a Python dict of "descr", "fortran_order" and "shape", the data.

namespace augmill {
namespace {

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

  void read_type(std::string_view descr) {
    const std::string_view name = descr.substr(std::min<std::size_t>(1, descr.size()));
    const auto* found = std::ranges::find(npy_types, name == "b1" ? "u1" : name);
    if (found == npy_types.end())
      throw NoImage{fmt::format("a .npy of dtype '{}'; convert it to 8 or 16 bits, or to float32",
                                printable(descr.substr(0, 20)))};
    type = static_cast<SampleType>(found - npy_types.begin());
    sample_bytes = name[1] - '0';
    big_endian = descr[0] == '>';
    boolean = name == "b1";
  }

  void read_axes(std::vector<std::int64_t> shape, ArrayLayout layout, bool fortran_order) {
    const std::string shown = fmt::format("a .npy of shape ({})", fmt::join(shape, ", "));
    flat = shape.size() == 2;
    const bool last = layout == ArrayLayout::channels_last;
    if (flat) shape.insert(last ? shape.end() : shape.begin(), 1);
    if (shape.size() != 3 || std::ranges::min(shape) < 1 || std::ranges::max(shape) > 1 << 24)
      throw NoImage{fmt::format("{} is not an image", shown)};
    const std::array<std::size_t, 3> axes =
        last ? std::array<std::size_t, 3>{0, 1, 2} : std::array<std::size_t, 3>{1, 2, 0};
    if (shape[axes[2]] > max_channels)
      throw NoImage{
          fmt::format("{} has more than {} channels; input.layout says which axis they are", shown, max_channels)};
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
  bool flat = false, big_endian = false, boolean = false;
};

template <std::size_t Width>
void interleave(const NpyArray& array, std::uint8_t* out) {
  const auto [row, column, channel] = array.steps;
  for (int y = 0; y < array.size.height; ++y)
    for (int x = 0; x < array.size.width; ++x)
      for (int c = 0; c < array.channels; ++c, out += Width) {
        std::memcpy(out, &array.data[Width * (y * row + x * column + c * channel)], Width);
        if (array.big_endian) std::reverse(out, out + Width);
      }
}

cv::Mat normalized(const cv::Mat& samples, const WriteOptions& options) {
  Planes image = to_planes(samples, false);
  const auto white = static_cast<float>(range_of(image.type));
  for (int c = 0; Plane & channel : image.channels) {
    const Normalization normalize = normalization_of(options, c++, samples.channels());
    channel = map_samples([=](float sample) { return normalize(sample / white); }, channel);
  }
  image.type = SampleType::f32;
  return to_mat(image);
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
  return {.bytes = file,
          .format = Format::npy,
          .stored = array.size,
          .channels = array.channels,
          .samples = {.type = array.type, .channels = array.channels, .channel_axis = !array.flat}};
}

Raster read_npy(const EncodedImage& source) {
  const NpyArray array{source.bytes, source.options.layout};
  array.check_length();
  cv::Mat samples(array.size.height, array.size.width, CV_MAKETYPE(depth_of(array.type), array.channels));
  if (array.sample_bytes == 1) interleave<1>(array, samples.data);
  if (array.sample_bytes == 2) interleave<2>(array, samples.data);
  if (array.sample_bytes == 4) interleave<4>(array, samples.data);
  return {.samples = samples, .packed_bits = array.boolean ? 1 : 0};
}

void write_deep_npy(const cv::Mat& samples, const WriteOptions& options, Bytes& file) {
  const cv::Mat array = options.dtype == ArrayType::float32 ? normalized(samples, options) : samples;
  const bool last = options.layout == ArrayLayout::channels_last;
  std::vector shape{array.rows, array.cols};
  if (options.channel_axis || array.channels() > 1) shape.insert(last ? shape.end() : shape.begin(), array.channels());

  using namespace std::string_view_literals;
  constexpr std::string_view start = "\x93NUMPY\1\0\x76\0"sv;  // Version 1.0, and a dict that ends at byte 128.
  const std::string dict =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}", array.elemSize1() == 1 ? '|' : '<',
                  npy_types.at(static_cast<std::size_t>(sample_type_of(array.depth()))), fmt::join(shape, ", "));
  const std::string header = fmt::format("{}{:<117}\n", start, dict);
  file.assign(header.begin(), header.end());
  std::vector<cv::Mat> parts{array};
  if (!last) cv::split(array, parts = {});
  for (const cv::Mat& part : parts) file.insert(file.end(), part.datastart, part.dataend);
}

}  // namespace augmill
