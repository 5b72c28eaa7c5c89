#include <fmt/core.h>
#include <gif_lib.h>

#include <algorithm>
#include <memory>

#include "augmill/error.hpp"
#include "codec/formats.hpp"

// Reads the first frame of a GIF, as the indexes that it stores.

namespace augmill {
namespace {

// Stops at the pixels of the first frame.
class GifReader {
 public:
  explicit GifReader(ByteView file) : unread_(file) {
    int error = 0;
    gif_.reset(DGifOpen(&unread_, take, &error));
    if (!gif_) fail(error);
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    for (require(DGifGetRecordType(gif_.get(), &record)); record == EXTENSION_RECORD_TYPE;
         require(DGifGetRecordType(gif_.get(), &record)))
      read_extension();
    if (record != IMAGE_DESC_RECORD_TYPE) fail(D_GIF_ERR_NO_IMAG_DSCR);
    require(DGifGetImageDesc(gif_.get()));
    if (frame().empty()) throw InputError{"corrupt GIF: its first frame has no pixels"};
  }
  GifReader(const GifReader&) = delete;
  GifReader& operator=(const GifReader&) = delete;
  ~GifReader() = default;

  // As in browsers, the canvas grows to hold a frame that reaches past it.
  [[nodiscard]] Size size() const {
    return {std::max(gif_->SWidth, frame().br().x), std::max(gif_->SHeight, frame().br().y)};
  }
  [[nodiscard]] int transparent_index() const { return control_.TransparentColor; }

  [[nodiscard]] std::vector<Color> palette() const {
    const ColorMapObject* map = gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
    std::vector<Color> colors;
    for (int i = 0; map != nullptr && i < map->ColorCount; ++i)
      colors.push_back({map->Colors[i].Red, map->Colors[i].Green, map->Colors[i].Blue});
    if (colors.empty()) throw InputError{"corrupt GIF: it has no palette"};
    return colors;
  }

  cv::Mat indexes() {
    const auto background =
        static_cast<std::uint8_t>(transparent_index() < 0 ? gif_->SBackGroundColor : transparent_index());
    cv::Mat1b canvas(size().height, size().width, background), image = canvas(frame());
    const auto read_rows = [&](int first, int step) {
      for (int y = first; y < image.rows; y += step) require(DGifGetLine(gif_.get(), image[y], image.cols));
    };
    read_rows(0, gif_->Image.Interlace ? 8 : 1);
    if (gif_->Image.Interlace)
      for (const int first : {4, 2, 1}) read_rows(first, 2 * first);
    return canvas;
  }

 private:
  [[nodiscard]] cv::Rect frame() const {
    return {gif_->Image.Left, gif_->Image.Top, gif_->Image.Width, gif_->Image.Height};
  }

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

  void read_extension() {
    int code = 0;
    GifByteType* block = nullptr;
    require(DGifGetExtension(gif_.get(), &code, &block));
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) DGifExtensionToGCB(block[0], block + 1, &control_);
    while (block != nullptr) require(DGifGetExtensionNext(gif_.get(), &block));
  }

  ByteView unread_;
  GraphicsControlBlock control_{.TransparentColor = NO_TRANSPARENT_COLOR};
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif_{nullptr,
                                                            [](GifFileType* gif) { DGifCloseFile(gif, nullptr); }};
};

}  // namespace

EncodedImage inspect_gif(ByteView file) {
  const GifReader reader{file};
  const int channels = is_gray(reader.palette()) ? 1 : 3;
  return {.bytes = file,
          .format = Format::gif,
          .stored = reader.size(),
          .channels = channels,
          .samples = {.channels = channels, .alpha = reader.transparent_index() >= 0}};
}

Raster read_gif(const EncodedImage& source) {
  GifReader reader{source.bytes};
  return {.samples = reader.indexes(), .palette = reader.palette(), .transparent_index = reader.transparent_index()};
}

}  // namespace augmill
