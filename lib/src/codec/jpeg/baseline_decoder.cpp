#include "codec/jpeg/baseline_decoder.hpp"

#include <algorithm>
#include <utility>

#include "codec/jpeg/kernels/inverse_dct.hpp"

namespace augmill {
namespace {

using kernels::sample_slack;

int divide_up(int a, int b) { return (a + b - 1) / b; }

// Subsampled chroma comes from the DCT at twice the size if that is at most 8, and is otherwise upsampled.
struct ChromaScale {
  int block_size;
  bool doubles_columns, doubles_rows;

  ChromaScale(const JpegScan& scan, int scale_num)
      : block_size(scan.mcu_blocks == Size{2, 2} && scale_num <= 4 ? 2 * scale_num : scale_num),
        doubles_columns(block_size < scan.mcu_blocks.width * scale_num),
        doubles_rows(block_size < scan.mcu_blocks.height * scale_num) {}
};

// The MCUs that a window's pixels depend on, from an even column. Upsampling reaches one chroma sample further.
Rect mcus_under(const JpegScan& scan, const DecodeRegion& window) {
  const ChromaScale chroma(scan, window.scale_num);
  const int width = scan.mcu_blocks.width * window.scale_num, height = scan.mcu_blocks.height * window.scale_num;
  const int x_margin = chroma.doubles_columns ? 2 : 0, y_margin = chroma.doubles_rows ? 2 : 0;
  const Rect& region = window.region;
  const int left = std::max(region.x - region.x % 2 - x_margin, 0) / width,
            top = std::max(region.y - y_margin, 0) / height;
  return {left, top, std::min(divide_up(region.right() + x_margin, width), scan.mcus.width) - left,
          std::min(divide_up(region.bottom() + y_margin, height), scan.mcus.height) - top};
}

// How many MCUs past the `needed` ones are read only to find damage. Damage in the window often shows only where the
// data next has to end: at a restart marker, or else at the end of the scan.
int mcus_to_check(const JpegScan& scan, int needed, bool to_end) {
  const int rest = static_cast<int>(scan.mcus.area()) - needed, interval = scan.restart_interval;
  return to_end || interval == 0 ? rest : std::min(rest, divide_up(needed, interval) * interval + 1 - needed);
}

void check_rest(ScanDecoder& decoder, const JpegScan& scan, int needed, bool to_end) {
  const int checked = mcus_to_check(scan, needed, to_end);
  decoder.skip(checked);
  if (decoder.misnumbered()) decoder.skip(static_cast<int>(scan.mcus.area()) - needed - checked);
}

// The last two rows of MCUs of one component, from the first column of MCUs that is needed.
struct SampleRows {
  int first_block = 0;  // In an MCU.
  Size blocks;          // Likewise.
  int block_size = 8;
  std::int16_t* samples = nullptr;
  std::ptrdiff_t stride = 0;

  [[nodiscard]] int mcu_width() const { return blocks.width * block_size; }
  [[nodiscard]] int mcu_height() const { return blocks.height * block_size; }
  [[nodiscard]] std::int16_t* row(int y) const { return samples + y % (2 * mcu_height()) * stride; }
};

// Makes the pixels of one window from its MCUs, a row of them at a time.
class Reconstruction {
 public:
  Reconstruction(const JpegScan& scan, const DecodeRegion& window, int channels, std::vector<std::int16_t>& memory,
                 PixelBuffer& buffer)
      : scan_(scan),
        chroma_(scan, window.scale_num),
        mcus_(mcus_under(scan, window)),
        region_(window.region),
        plane_count_(scan.blocks == 1 ? 1 : channels),
        chroma_size_{divide_up(divide_up(scan.pixels.width * window.scale_num, 8), 2),
                     divide_up(divide_up(scan.pixels.height * window.scale_num, 8), 2)},
        // It starts on a chroma sample.
        pixels_(buffer.reshape({region_.width + region_.x % 2, region_.height})) {
    const int luma_blocks = static_cast<int>(scan.mcu_blocks.area());
    planes_ = {SampleRows{0, scan.mcu_blocks, window.scale_num}, SampleRows{luma_blocks, {1, 1}, chroma_.block_size},
               SampleRows{luma_blocks + 1, {1, 1}, chroma_.block_size}};
    std::ptrdiff_t total = sample_slack;
    for (SampleRows& plane : planes_) {
      plane.stride = (divide_up(mcus_.width * plane.mcu_width(), sample_slack) + 1) * sample_slack + sample_slack / 2;
      total += 2 * plane.mcu_height() * plane.stride;
    }
    memory.resize(std::max<std::size_t>(memory.size(), total + 2 * planes_[0].stride + sample_slack));
    std::int16_t* next = memory.data() + sample_slack;
    next += -reinterpret_cast<std::uintptr_t>(next) % 64 / 2;  // On a cache line.
    for (SampleRows& plane : planes_) plane.samples = std::exchange(next, next + 2 * plane.mcu_height() * plane.stride);
    upsampled_ = {next, next + planes_[0].stride};
  }

  // Takes whole rows of MCUs from the top. False if the source gives up.
  bool run(McuSource& source) {
    in_range_ = true;
    source.skip(mcus_.y * scan_.mcus.width);
    for (int row = mcus_.y, y = region_.y; row < mcus_.bottom(); ++row) {
      source.skip(mcus_.x);
      for (int column = 0; column < mcus_.width;) {
        const McuRun mcus = source.decode(mcus_.width - column);
        if (mcus.count == 0) return false;
        transform(mcus, column, row);
        column += mcus.count;
      }
      source.skip(scan_.mcus.width - mcus_.right());
      if (chroma_.doubles_columns && plane_count_ == 3) repeat_chroma_edges(row);

      // The last row of pixels waits for the chroma below it.
      const int waiting = chroma_.doubles_rows && row + 1 < scan_.mcus.height ? 1 : 0;
      for (; y < std::min((row + 1) * planes_[0].mcu_height() - waiting, region_.bottom()); ++y) write_row(y);
    }
    return true;
  }

  [[nodiscard]] std::optional<Pixels> result() const {
    // libjpeg reduces in another way, so one damaged block would change every pixel of a reduced window.
    if (!in_range_ && planes_[0].block_size == 8) return {};
    return pixels_.crop({region_.x % 2, 0, region_.width, region_.height});
  }

 private:
  void transform(const McuRun& mcus, int column, int row) {
    for (int i = 0; i < plane_count_; ++i) {
      const SampleRows& plane = planes_[i];
      for (int down = 0; down < plane.blocks.height; ++down) {
        const McuRun blocks{mcus.coefficients + 64 * (plane.first_block + down * plane.blocks.width), mcus.count,
                            mcus.stride};
        std::int16_t* const samples =
            plane.row(row * plane.mcu_height() + down * plane.block_size) + column * plane.mcu_width();
        in_range_ &= kernels::inverse_dct(
            {blocks, plane.blocks.width, &scan_.tables[i].quantisation, samples, plane.stride}, plane.block_size);
      }
    }
  }

  // Where these are not the image's edges, they lie in the margin.
  void repeat_chroma_edges(int mcu_row) {
    const int size = chroma_.block_size, width = std::min(mcus_.right() * size, chroma_size_.width) - mcus_.x * size;
    for (const SampleRows& plane : std::span{planes_}.subspan(1))
      for (int y = 0; y < size; ++y) {
        std::int16_t* const row = plane.row(mcu_row * size) + y * plane.stride;
        row[-1] = row[0];
        row[width] = row[width - 1];
      }
  }

  const std::int16_t* chroma_row(int component, int x, int y) {
    const SampleRows& plane = planes_[component];
    if (!chroma_.doubles_columns) return plane.row(y) + x;
    const int near = chroma_.doubles_rows ? y / 2 : y;
    const int far = chroma_.doubles_rows ? std::clamp(near + 2 * (y % 2) - 1, 0, chroma_size_.height - 1) : near;
    kernels::upsample_row(plane.row(near) + x / 2, plane.row(far) + x / 2, chroma_.doubles_rows, pixels_.size.width,
                          upsampled_[component - 1]);
    return upsampled_[component - 1];
  }

  void write_row(int y) {
    const int x = region_.x - region_.x % 2 - mcus_.x * planes_[0].mcu_width(), width = pixels_.size.width;
    const std::int16_t* const luma = planes_[0].row(y) + x;
    if (plane_count_ == 1)
      kernels::luma_to_pixels(luma, width, pixels_.row(y - region_.y));
    else
      kernels::ycbcr_to_pixels(luma, chroma_row(1, x, y), chroma_row(2, x, y), width, pixels_.row(y - region_.y));
  }

  const JpegScan& scan_;
  ChromaScale chroma_;
  Rect mcus_, region_;
  int plane_count_;
  Size chroma_size_;  // Along an axis that is doubled.
  Pixels pixels_;
  std::array<SampleRows, 3> planes_;
  std::array<std::int16_t*, 2> upsampled_{};
  bool in_range_ = true;
};

}  // namespace

std::optional<Pixels> BaselineDecoder::decode(const JpegScan& scan, const DecodeRegion& window, int channels,
                                              bool to_end, PixelBuffer& buffer) {
  Reconstruction reconstruction(scan, window, channels, samples_, buffer);
  const int needed = mcus_under(scan, window).bottom() * scan.mcus.width;
  const int rest = mcus_to_check(scan, needed, to_end);
  if (speculative_.start(scan, needed + rest) && reconstruction.run(speculative_)) {
    speculative_.skip(rest);
    if (!speculative_.gave_up()) return reconstruction.result();
  }
  sequential_.start(scan);
  reconstruction.run(sequential_);
  check_rest(sequential_, scan, needed, to_end);
  return reconstruction.result();
}

void BaselineDecoder::check(const JpegScan& scan, const DecodeRegion& window, bool to_end) {
  const int needed = mcus_under(scan, window).bottom() * scan.mcus.width;
  sequential_.start(scan);
  sequential_.skip(needed);
  check_rest(sequential_, scan, needed, to_end);
}

}  // namespace augmill
