#include "pipeline/input_image.hpp"

#include <limits>

#include "augmill/error.hpp"
#include "codec/convert.hpp"
#include "cpu/execute.hpp"
#include "util/files.hpp"
#include "util/hash.hpp"

namespace augmill {

InputImage::InputImage(std::string name, const std::string& file, const ReadOptions& options, std::int64_t max_pixels)
    : name_(std::move(name)) {
  read_file(file, file_);
  header_ = read_header(file_, options, max_pixels);
  hash_ = hash_of(file_);
}

InputImage::InputImage(std::string name, const cv::Mat& image, const ReadOptions& options)
    : name_(std::move(name)),
      header_{.stored = {image.cols, image.rows}, .channels = image.channels()},
      pixels_(to_pixels(image, buffer_)) {
  if (options.mode == ReadMode::gray && image.channels() == 3) reduce_to_luma(pixels_);  // As the decoders do.
  if (options.mode != ReadMode::unchanged) header_.channels = options.mode == ReadMode::gray ? 1 : 3;
}

ImageSource InputImage::source() const {
  if (file_.empty()) return ImageView{pixels_, header_.channels};
  return header_;
}

ImageView InputImage::crop(Rect part) const {
  const std::scoped_lock lock{mutex_};
  if (pixels_.data == nullptr && damage_.empty()) {
    try {
      PixelBuffer stored;
      const bool is_turned = header_.orientation != 1;
      const Pixels decoded = Decoder{}.decode(header_, {.region = whole(header_.stored)}, is_turned ? stored : buffer_);
      pixels_ = is_turned ? execute(from_exif(header_.orientation), decoded, header_.channels, buffer_) : decoded;
    } catch (const InputError& error) {
      damage_ = error.what();
    }
  }
  if (!damage_.empty()) throw InputError{damage_};
  return {pixels_.crop(part), header_.channels};
}

bool InputImage::is_read_as_stored() const {
  if (file_.empty()) return false;
  const EncodedImage stored = read_header(file_, {}, std::numeric_limits<std::int64_t>::max());
  return stored.orientation == 1 && stored.channels == header_.channels;
}

}  // namespace augmill
