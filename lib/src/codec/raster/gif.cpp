#include <fmt/core.h>
#include <gif_lib.h>

#include <algorithm>
#include <memory>

#include "augmill/error.hpp"
#include "codec/raster/formats.hpp"

// A GIF is read only as a mask: the indexes of its first frame.

namespace augmill {
namespace {

// Stands at the pixels of the first frame.
class GifReader {
 public:
  explicit GifReader(ByteView file) : unread_(file) {
    int error = 0;
    gif_.reset(DGifOpen(&unread_, take, &error));
    if (!gif_) fail(error);
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    for (require(DGifGetRecordType(gif_.get(), &record)); record == EXTENSION_RECORD_TYPE;
         require(DGifGetRecordType(gif_.get(), &record)))
      skip_extension();
    if (record != IMAGE_DESC_RECORD_TYPE) fail(D_GIF_ERR_NO_IMAG_DSCR);
    require(DGifGetImageDesc(gif_.get()));
    if (size().area() == 0 || size() != Size{gif_->SWidth, gif_->SHeight})
      throw InputError{"unsupported: a GIF whose first frame does not fill it"};
  }
  GifReader(const GifReader&) = delete;
  GifReader& operator=(const GifReader&) = delete;
  ~GifReader() = default;

  [[nodiscard]] Size size() const { return {gif_->Image.Width, gif_->Image.Height}; }

  [[nodiscard]] std::vector<Color> palette() const {
    const ColorMapObject* map = gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
    std::vector<Color> colors;
    for (int i = 0; map != nullptr && i < map->ColorCount; ++i)
      colors.push_back({map->Colors[i].Red, map->Colors[i].Green, map->Colors[i].Blue});
    return colors;
  }

  cv::Mat indexes() {
    cv::Mat1b image(size().height, size().width);
    const auto read_rows = [&](int first, int step) {
      for (int y = first; y < image.rows; y += step) require(DGifGetLine(gif_.get(), image[y], image.cols));
    };
    read_rows(0, gif_->Image.Interlace ? 8 : 1);
    if (gif_->Image.Interlace)
      for (const int first : {4, 2, 1}) read_rows(first, 2 * first);
    return image;
  }

 private:
  static int take(GifFileType* gif, GifByteType* target, int wanted) {
    ByteView& unread = *static_cast<ByteView*>(gif->UserData);
    const std::size_t count = std::min<std::size_t>(wanted, unread.size());
    std::copy_n(unread.begin(), count, target);
    unread = unread.subspan(count);
    return static_cast<int>(count);
  }

  [[noreturn]] static void fail(int error) {
    const char* cause = GifErrorString(error);
    throw InputError{fmt::format("corrupt or truncated GIF: {}", cause == nullptr ? "it is malformed" : cause)};
  }

  void require(int status) const {
    if (status != GIF_OK) fail(gif_->Error);
  }

  void skip_extension() {
    int code = 0;
    GifByteType* block = nullptr;
    require(DGifGetExtension(gif_.get(), &code, &block));
    while (block != nullptr) require(DGifGetExtensionNext(gif_.get(), &block));
  }

  ByteView unread_;
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif_{nullptr,
                                                            [](GifFileType* gif) { DGifCloseFile(gif, nullptr); }};
};

}  // namespace

EncodedImage inspect_gif(ByteView file) {
  return {.bytes = file, .format = Format::gif, .stored = GifReader{file}.size()};
}

Raster read_gif(const EncodedImage& source) {
  GifReader reader{source.bytes};
  return {.samples = reader.indexes(), .palette = reader.palette()};
}

}  // namespace augmill
