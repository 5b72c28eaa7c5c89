#include <cstring>
#include <opencv2/core.hpp>

#include "cpu/kernels/fixed_sample.hpp"
#include "cpu/stages.hpp"

namespace augmill::cpu {

void pad(const Pad& stage, Pixels in, Pixels out) {
  const auto [width, height] = in.size;
  const auto& [mode, color] = stage.border;
  const cv::Mat fill(1, out.size.width, CV_8UC4, to_scalar(color));
  std::vector<std::pair<int, int>> margins;  // Each column outside the image, and the column that it repeats.
  for (int x = 0; x < out.size.width; ++x)
    if (x < stage.left || x >= stage.left + width) margins.emplace_back(x, fill_index(x - stage.left, width, mode));

  for (int y = 0; y < out.size.height; ++y) {
    const int row = fill_index(y - stage.top, height, mode);
    if (mode == FillMode::constant)
      std::memcpy(out.row(y), fill.data, fill.step);
    else
      for (const auto& [x, from] : margins) std::memcpy(out.at(x, y), in.at(from, row), 4);
    if (row >= 0) std::memcpy(out.at(stage.left, y), in.row(row), std::size_t{4} * width);
  }
}

Pixels padded(const Pad& stage, Pixels in, PixelBuffer& buffer) {
  const Pixels out = buffer.reshape(shape_after(stage, {in.size}).size);
  pad(stage, in, out);
  return out;
}

void orient(const Orient& stage, Pixels in, Pixels out) {
  if (const auto [width, height] = in.size; stage.flip_x && !stage.transpose) {
    for (int y = 0; y < height; ++y)
      kernels::reverse_pixels(in.row(stage.flip_y ? height - 1 - y : y), width, out.row(y));
    return;
  }
  cv::Mat source = in.mat(), target = out.mat();
  if (stage.transpose) {
    cv::transpose(source, target);
    source = target;
  }
  const int x_or_both = stage.flip_y ? -1 : 1;
  if (stage.flip_x || stage.flip_y)
    cv::flip(source, target, stage.flip_x ? x_or_both : 0);
  else
    source.copyTo(target);
}

}  // namespace augmill::cpu
