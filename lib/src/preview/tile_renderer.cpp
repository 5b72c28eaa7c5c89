#include "preview/tile_renderer.hpp"

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "augmill/error.hpp"
#include "codec/codec.hpp"
#include "device/whole_images.hpp"
#include "pipeline/losses.hpp"
#include "preview/overlay.hpp"

namespace augmill::preview {
namespace {

cv::Mat rgb_of(const RenderResult& rendered) {
  if (!rendered.error.empty()) throw InputError{rendered.error};
  if (rendered.bytes.empty()) return to_mat(rendered.image.view().pixels, 3);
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
    tiles[rendered.plan] = finished(rendered, planned[rendered.plan]);
  });
  return tiles;
}

TileRow TileRenderer::thumbnails(std::span<const PlannedOutput> planned) {
  std::vector<PlannedOutput> small{planned.begin(), planned.end()};
  for (PlannedOutput& output : small)
    if (const Size size = output_shape(output.sampled.plan).size; std::max(size.width, size.height) > tile_size_)
      output.sampled.plan.stages.emplace_back(Resample{to_box(whole(size)), tile_size_for(size)});
  TileRow tiles(planned.size());
  maker_.render(input_, small, std::nullopt, [&](const RenderResult& rendered) {
    tiles[rendered.plan] = finished(rendered, planned[rendered.plan]);
  });
  return tiles;
}

Tile TileRenderer::thumbnail(const PlannedOutput& output, std::string title, std::vector<std::string> notes) {
  Tile tile = std::move(thumbnails({&output, 1}).front());
  tile.title = std::move(title);
  tile.notes = std::move(notes);
  return tile;
}

Tile TileRenderer::finished(const RenderResult& rendered, const PlannedOutput& output) {
  const Size size = tile_size_for(output_shape(output.sampled.plan).size);
  cv::Mat3b tile =
      fitted(rendered.image.is_view() ? rgb_of(rendered) : cv::Mat(display_.rgb_of(rendered.image.planes())), size);
  for (std::string& loss : lost_metadata(input_.header(), rendered)) warnings_.insert(std::move(loss));
  std::vector<NameTag> tags;
  if (annotate_) {
    const Annotations annotations = annotate_(output);
    tags = draw_overlay(annotations, colors_, tile);
    warnings_.insert(annotations.warnings.begin(), annotations.warnings.end());
  }
  for (const auto& [pair, display] : pairs_)
    cv::hconcat(tile.clone(), fitted(display.rgb_of(pair->render(output.sampled.plan)), size), tile);
  return {.image = tile, .tags = std::move(tags)};
}

Size TileRenderer::tile_size_for(Size size) const {
  const double scale = 1.0 * tile_size_ / std::max(size.width, size.height);
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

}  // namespace augmill::preview
