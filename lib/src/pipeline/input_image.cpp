#include "pipeline/input_image.hpp"

#include "codec/convert.hpp"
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

}  // namespace augmill
