#include "preview/tile_renderer.hpp"

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "augmill/error.hpp"
#include "codec/size_limits.hpp"
#include "device/whole_images.hpp"
#include "pipeline/losses.hpp"
#include "preview/overlay.hpp"

namespace augmill::preview {
namespace {

cv::Mat rgb_of(const RenderResult& rendered) {
  if (!rendered.error.empty()) throw InputError{rendered.error};
  if (rendered.bytes.empty()) return to_mat(rendered.image.pixels, 3);
  const EncodedImage file =
      read_header(rendered.bytes, {.mode = ReadMode::rgb}, std::numeric_limits<std::int64_t>::max());
  return decode_images({&file, 1}, {}).front();
}

// Small images keep their pixels sharp.
cv::Mat3b fitted(const cv::Mat& image, Size size) {
  cv::Mat3b tile;
  cv::resize(image, tile, {size.width, size.height}, 0, 0,
             size.width >= 2 * image.cols ? cv::INTER_NEAREST : cv::INTER_AREA);
  return tile;
}

}  // namespace

TileRow TileRenderer::outputs(std::span<const PlannedOutput> planned, const WriteOptions& options) {
  TileRow tiles(planned.size());
  for (const PlannedOutput& output : planned) require_writable(output_shape(output.sampled.plan), options.format);
  const bool skips_file = options.format == OutputFormat::npy || input_.header().oriented().is_deep();
  maker_.render(input_, planned, skips_file ? std::nullopt : std::optional{options}, [&](const RenderResult& rendered) {
    tiles[rendered.plan].image = finished(rendered, planned[rendered.plan]);
  });
  return tiles;
}

cv::Mat3b TileRenderer::thumbnail(const PlannedOutput& output) {
  PlannedOutput small = output;
  if (const Size size = output_shape(output.sampled.plan).size; std::max(size.width, size.height) > tile_size_)
    small.sampled.plan.stages.emplace_back(Resample{to_box(whole(size)), tile_size_for(size)});
  cv::Mat3b tile;
  maker_.render(input_, {&small, 1}, std::nullopt,
                [&](const RenderResult& rendered) { tile = finished(rendered, output); });
  return tile;
}

cv::Mat3b TileRenderer::finished(const RenderResult& rendered, const PlannedOutput& output) {
  const Size size = tile_size_for(output_shape(output.sampled.plan).size);
  cv::Mat3b tile =
      fitted(rendered.deep.channels.empty() ? rgb_of(rendered) : cv::Mat(display_.rgb_of(rendered.deep)), size);
  for (std::string& loss : losses_of(input_.header(), rendered)) warnings_.insert(std::move(loss));
  if (annotate_) {
    const Annotations annotations = annotate_(output);
    draw_overlay(annotations, tile);
    warnings_.insert(annotations.warnings.begin(), annotations.warnings.end());
  }
  for (const auto& [pair, display] : pairs_)
    cv::hconcat(tile.clone(), fitted(display.rgb_of(pair->render(output.sampled.plan)), size), tile);
  return tile;
}

Size TileRenderer::tile_size_for(Size size) const {
  const double scale = 1.0 * tile_size_ / std::max(size.width, size.height);
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

}  // namespace augmill::preview
