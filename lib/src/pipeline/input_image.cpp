#include "pipeline/input_image.hpp"

#include <limits>

#include "augmill/error.hpp"
#include "codec/convert.hpp"
#include "codec/raster/raster.hpp"
#include "cpu/deep/execute.hpp"
#include "cpu/execute.hpp"
#include "plan/samples.hpp"
#include "util/files.hpp"
#include "util/hash.hpp"

namespace augmill {

InputImage::InputImage(std::string name, const std::string& file, const ReadOptions& options, std::int64_t max_pixels)
    : name_(std::move(name)) {
  read_file(file, file_);
  header_ = read_header(file_, options, max_pixels);
  hash_ = hash_of(file_);
}

InputImage::InputImage(std::string name, const std::string& file)
    : name_(std::move(name)), damage_("is in a format that augmill does not read") {
  read_file(file, file_);
  header_ = {.bytes = file_, .stored = {1, 1}};
  hash_ = hash_of(file_);
}

InputImage::InputImage(std::string name, const cv::Mat& image, const ReadOptions& options) : name_(std::move(name)) {
  const bool alpha = options.alpha == Alpha::keep && (image.channels() == 2 || image.channels() == 4);
  const int channels = image.channels() - (alpha ? 1 : 0);
  header_ = {.stored = {image.cols, image.rows},
             .channels = channels,
             .samples = {sample_type_of(image.depth()), channels, alpha}};
  settle_samples(header_, options);
  if (!header_.via_raster && header_.samples.type == SampleType::u8) {
    pixels_ = to_pixels(image, buffer_);
    if (options.mode == ReadMode::gray && channels == 3) reduce_to_luma(pixels_);  // As the decoders do.
  } else if (Planes read = read_as(to_planes(image, alpha), header_); read.shape().is_deep()) {
    planes_ = std::move(read);
  } else {
    pixels_ = to_pixels(to_mat(read), buffer_);
  }
}

ImageSource InputImage::source() const { return file_.empty() ? part(whole(header_.stored)) : header_; }

void InputImage::decode() const {
  if (header_.oriented().is_deep()) {
    DecodedPlanes decoded = decode_planes(header_);
    planes_ = execute(from_exif(header_.orientation), std::move(decoded.image));
    lost_transparency_ = decoded.lost_transparency;
    return;
  }
  Decoder decoder;
  PixelBuffer stored;
  const bool is_turned = header_.orientation != 1;
  const Pixels decoded = decoder.decode(header_, {.region = whole(header_.stored)}, is_turned ? stored : buffer_);
  pixels_ = is_turned ? execute(from_exif(header_.orientation), decoded, header_.channels, buffer_) : decoded;
  lost_transparency_ = decoder.lost_transparency();
}

ImageSource InputImage::part(Rect rect) const {
  const std::scoped_lock lock{mutex_};
  if (pixels_.data == nullptr && planes_.channels.empty() && damage_.empty()) {
    try {
      decode();
    } catch (const InputError& error) {
      damage_ = error.what();
    }
  }
  if (!damage_.empty()) throw InputError{damage_};
  if (pixels_.data == nullptr) return execute(Crop{rect}, planes_);
  return ImageView{pixels_.crop(rect), header_.channels};
}

ImageView InputImage::crop(Rect rect) const {
  require_eight_bits(header_.oriented());
  return std::get<ImageView>(part(rect));
}

Planes InputImage::planes(Rect rect) const {
  if (header_.oriented().is_deep()) return std::get<Planes>(part(rect));
  return to_planes(to_mat(crop(rect).pixels, header_.channels), false);
}

bool InputImage::is_read_as_stored() const {
  if (file_.empty() || header_.options.window != IntensityWindow{}) return false;
  const ReadOptions plainly{.pages = header_.options.pages, .layout = header_.options.layout};
  return header_.channels == header_.samples.channels && header_.type == header_.samples.type &&
         read_header(file_, plainly, std::numeric_limits<std::int64_t>::max()).orientation == 1;
}

}  // namespace augmill
