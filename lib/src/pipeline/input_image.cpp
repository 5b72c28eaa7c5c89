#include "pipeline/input_image.hpp"

#include <limits>

#include "augmill/error.hpp"
#include "codec/convert.hpp"
#include "codec/raster.hpp"
#include "cpu/execute.hpp"
#include "util/hash.hpp"

namespace augmill {

InputImage::InputImage(std::string name, File file, const ReadOptions& options, std::int64_t max_pixels)
    : name_(std::move(name)) {
  file.read([&](std::size_t size) {
    memory_ = std::make_unique_for_overwrite<std::uint8_t[]>(size);  // NOLINT(*-avoid-c-arrays)
    file_ = {memory_.get(), size};
    return std::as_writable_bytes(std::span{memory_.get(), size});
  });
  header_ = read_header(file_, options, max_pixels);
  hash_ = hash_of(file_);
}

InputImage::InputImage(std::string name, const cv::Mat& image, const ReadOptions& options) : name_(std::move(name)) {
  const bool keeps_alpha = options.alpha == Alpha::keep || options.alpha == Alpha::data;
  const bool alpha = keeps_alpha && (image.channels() == 2 || image.channels() == 4);
  const int channels = image.channels() - (alpha ? 1 : 0);
  header_ = {.stored = {image.cols, image.rows},
             .channels = channels,
             .samples = {sample_type_of(image.depth()), channels, alpha}};
  apply_read_options(header_, options);
  if (!header_.via_raster && header_.samples.type == SampleType::u8) {
    decoded_ = ImageView{to_pixels(image, buffer_), header_.channels};
    if (options.mode == ReadMode::gray && channels == 3)
      reduce_to_luma(decoded_->view().pixels);  // As the decoders do.
  } else {
    hold(read_as(to_planes(image, alpha), header_).image);
  }
}

ImageSource InputImage::source() const {
  const bool is_held = file_.empty() || header_.may_keep_alpha() || (cache_ && header_.oriented().is_deep());
  return is_held ? ImageSource{crop(whole(header_.oriented().size))} : header_;
}

void InputImage::hold(const Image& image) const { decoded_ = image.shape().is_deep() ? image : image.as_view(buffer_); }

void InputImage::decode() const {
  const Orient upright = from_exif(header_.orientation);
  if (!header_.oriented().is_deep() && !(header_.may_keep_alpha() && header_.via_raster)) {
    Decoder decoder;
    PixelBuffer stored;
    const bool is_turned = header_.orientation != 1;
    const Pixels pixels = decoder.decode(header_, {.region = whole(header_.stored)}, is_turned ? stored : buffer_);
    // Most files with an alpha channel are opaque, and keep to the fast path of 8-bit images.
    if (!header_.may_keep_alpha() || !decoder.lost_transparency()) {
      decoded_ = ImageView{is_turned ? execute(upright, pixels, header_.channels, buffer_) : pixels, header_.channels};
      lost_transparency_ = decoder.lost_transparency();
      return;
    }
    buffer_ = {};
  }
  DecodedPlanes decoded = decode_planes(header_);
  hold(execute(upright, std::move(decoded.image)));
  lost_transparency_ = decoded.lost_transparency;
}

Image InputImage::tile(Rect rect) const {
  // Blocks on a tile's edge are decoded more than once, which pays only for an image that is costly to hold.
  constexpr std::int64_t least_pixels = std::int64_t{1} << 25;
  constexpr int widest_block = 1024;
  const ReadOptions& options = header_.options;
  const Size block = header_.samples.block;
  const bool needs_all_samples = header_.samples.alpha || !options.window.percentile.empty() ||
                                 (options.intensities == IntensityRange::image && header_.type != SampleType::u8);
  if (header_.stored.area() < least_pixels || block.area() == 0 || block.width > widest_block ||
      block.height > widest_block || header_.orientation != 1 || needs_all_samples)
    return crop(rect);
  if (header_.oriented().is_deep()) return decode_planes(header_, rect).image;
  const auto buffer = std::make_shared<PixelBuffer>();
  return {{Decoder{}.decode(header_, {.region = rect}, *buffer), header_.channels}, buffer};
}

Image InputImage::crop(Rect rect) const {
  const std::scoped_lock lock{mutex_};
  if (!decoded_ && damage_.empty()) {
    try {
      decode();
    } catch (const InputError& error) {
      damage_ = error.what();
    }
  }
  if (!damage_.empty()) throw InputError{damage_};
  return decoded_->crop(rect);
}

bool InputImage::is_read_as_stored() const {
  const bool is_writable = header_.format != Format::gif && header_.format != Format::heif;
  if (file_.empty() || !is_writable || header_.options.window != IntensityWindow{}) return false;
  const ReadOptions plainly{.pages = header_.options.pages, .layout = header_.options.layout};
  return header_.channels == header_.samples.channels && header_.type == header_.samples.type &&
         read_header(file_, plainly, std::numeric_limits<std::int64_t>::max()).orientation == 1;
}

}  // namespace augmill
