#include <algorithm>
#include <opencv2/core.hpp>

#include "cpu/deep/stages.hpp"

namespace augmill::cpu::deep {

Plane pad(const Pad& stage, const Plane& in, float fill) {
  Plane out = make_plane(shape_after(stage, {{in.cols, in.rows}}).size);
  std::vector<std::pair<int, int>> margins;  // Each column outside the image, and the column that it repeats.
  for (int x = 0; x < out.cols; ++x)
    if (x < stage.left || x >= stage.left + in.cols)
      margins.emplace_back(x, fill_index(x - stage.left, in.cols, stage.border.mode));

  for (int y = 0; y < out.rows; ++y) {
    const int row = fill_index(y - stage.top, in.rows, stage.border.mode);
    if (row < 0) {
      std::fill_n(out[y], out.cols, fill);
      continue;
    }
    std::copy_n(in[row], in.cols, out[y] + stage.left);
    for (const auto& [x, from] : margins) out(y, x) = from < 0 ? fill : in(row, from);
  }
  return out;
}

Plane orient(const Orient& stage, const Plane& in) {
  if (stage == Orient{}) return in;
  Plane out = make_plane(shape_after(stage, {{in.cols, in.rows}}).size);
  if (stage.transpose) cv::transpose(in, out);
  const int x_or_both = stage.flip_y ? -1 : 1;
  if (stage.flip_x || stage.flip_y) cv::flip(stage.transpose ? out : in, out, stage.flip_x ? x_or_both : 0);
  return out;
}

}  // namespace augmill::cpu::deep
