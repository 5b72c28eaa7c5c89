#include "preview/html.hpp"

#include <yaml-cpp/binary.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "augmill/version.hpp"
#include "device/whole_images.hpp"
#include "util/string_escape.hpp"

namespace augmill::preview {
namespace {

Html base64_of(ByteView bytes) { return {YAML::EncodeBase64(bytes.data(), bytes.size())}; }

Html encode_within(cv::Mat3b image, std::size_t most_bytes) {
  for (;;) {
    Html encoded = base64_of(
        encode_image(image, {.format = OutputFormat::jpeg, .quality = 80, .subsampling = Subsampling::s444}, {}));
    if (encoded.markup.size() <= most_bytes || image.total() <= 4) return encoded;
    cv::resize(image.clone(), image, {std::max(1, image.cols * 3 / 4), std::max(1, image.rows * 3 / 4)}, 0, 0,
               cv::INTER_AREA);
  }
}

}  // namespace

std::string escape_html(std::string_view text) {
  constexpr std::size_t most_bytes = 600;
  std::string escaped;
  for (const char byte : printable(text)) {
    if (escaped.size() >= most_bytes && (byte & 0xc0) != 0x80) return escaped + "…";
    switch (byte) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += byte;
    }
  }
  return escaped;
}

Html html_picture(const Tile& tile, std::size_t most_bytes, const Html& overlay) {
  const double width = tile.image.cols, height = tile.image.rows;
  Html tags;
  for (const NameTag& tag : tile.tags) {
    if (tags.markup.size() > most_bytes / 4) break;
    // A tag at the right edge is placed by its right end, so that a wider font does not push it out.
    const bool is_at_edge = tag.area.br().x >= tile.image.cols;
    tags += html(R"html(<span class="tag" style="{}:{:.1f}%;top:{:.1f}%;background:rgb({},{},{})">{}</span>)html",
                 is_at_edge ? "right" : "left", is_at_edge ? 0 : 100 * tag.area.x / width, 100 * tag.area.y / height,
                 tag.color[0], tag.color[1], tag.color[2], tag.name);
  }
  return html(
      R"(<span class="picture" style="--aspect:{:.4f}"><img alt="{}" src="data:image/jpeg;base64,{}">{}{}</span>)",
      width / height, tile.title, encode_within(tile.image, most_bytes - std::min(most_bytes, tags.markup.size())),
      tags, overlay);
}

Bytes html_page(std::string_view title, const Html& body) {
  const Bytes digest(page_script_sha256.begin(), page_script_sha256.end());
  const Html page =
      html(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}
<footer>Made by augmill {}. This file holds all its images, and needs no network.</footer>
<script>{}</script>
</body>
</html>
)",
           base64_of(digest), title, Html{std::string{page_style}}, body, version(), Html{std::string{page_script}});
  return {page.markup.begin(), page.markup.end()};
}

}  // namespace augmill::preview
