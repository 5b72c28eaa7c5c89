#include "labels/voc/annotation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "augmill/error.hpp"
#include "labels/names.hpp"
#include "labels/text.hpp"
#include "util/hash.hpp"
#include "util/string_escape.hpp"

namespace augmill::labels {
namespace {

constexpr std::array edge_names{"xmin", "ymin", "xmax", "ymax"};

// Elements with coordinates of their own, which other tools add to an object.
constexpr std::array foreign_geometry{"polygon", "point", "points", "robndbox", "segm", "keypoints"};

// The objects, each followed by its parts: an object's record is its place in this list.
std::vector<pugi::xml_node> boxed_elements(pugi::xml_node root) {
  std::vector<pugi::xml_node> elements;
  for (const pugi::xml_node object : root.children("object")) {
    elements.push_back(object);
    for (const pugi::xml_node part : object.children("part")) elements.push_back(part);
  }
  return elements;
}

std::string_view text_of(pugi::xml_node parent, const char* name) { return trimmed(parent.child(name).text().get()); }

void set_text(pugi::xml_node parent, const char* name, const std::string& text) {
  const pugi::xml_node child = parent.child(name);
  (child.empty() ? parent.append_child(name) : child).text().set(text.c_str());
}

std::string serialised(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "\t", pugi::format_indent | pugi::format_no_declaration, pugi::encoding_utf8);
  return std::move(text).str();
}

struct VocFile {
  pugi::xml_document document;
  int base = 1;            // What the first column and row are called.
  bool fractions = false;  // Readers of a file without them often take the numbers for integers.
};

class VocReader {
 public:
  VocReader(ByteView xml, std::string_view origin, VocFile& file) : xml_(xml), origin_(origin), file_(file) {
    // pugixml resolves no entity but XML's own, and this leaves out any DOCTYPE.
    const auto result = file.document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_comments);
    if (!result) throw error(result.offset, fmt::format("is not XML: {}", result.description()));
    root_ = file.document.child("annotation");
    if (root_.empty()) throw error(0, "has no <annotation>, so it is not Pascal VOC");
    root_.remove_child("path");  // It names the input, often in a local encoding.
    if (!is_utf8(serialised(file.document))) throw error(0, "is not in UTF-8, nor in an encoding that it declares");
  }

  Scene read(const EncodedImage& image, bool stored_frame) {
    const auto side = [&](const char* name) {
      return static_cast<int>(std::clamp(parse_number(text_of(root_.child("size"), name)).value_or(0), 0.0, 2e9));
    };
    const auto declared = frame_of(image, stored_frame, {side("width"), side("height")});
    Scene scene{declared.value_or(frame_of(image, stored_frame))};
    if (!declared) scene.warn("the size in an XML file is not its image's; the image's own is used");
    const std::string filename = with_slashes(text_of(root_, "filename"));
    if (const auto stem = without_extension(last_part(origin_));
        without_extension(last_part(filename)) != stem && filename != stem)
      scene.warn("the filename in an XML file is not its image's; they are paired by the names of the files");

    const std::vector<pugi::xml_node> elements = boxed_elements(root_);
    for (std::size_t record = 0; record < elements.size(); ++record) {
      const pugi::xml_node element = elements[record];
      const std::string name{text_of(element, "name")};
      const Box box = read_box(element);
      for (const pugi::xml_node attribute : element.child("attributes").children("attribute"))
        if (text_of(attribute, "name") == "rotation" && parse_number(text_of(attribute, "value")).value_or(0) != 0)
          scene.warn(
              "a box has a rotation among its attributes, which is not read: the box moves as if it were axis-aligned");
      if (file_.base == 1 && std::min(box.x, box.y) == -1)
        scene.warn(
            "a box starts at 0, though VOC counts from 1, and is clipped; if all count from 0, give --voc-zero-based");
      scene.add(
          {.record = record, .category = static_cast<std::int64_t>(hash_of(name) >> 40), .name = name, .region = box});
    }
    return scene;
  }

 private:
  Box read_box(pugi::xml_node element) {
    const pugi::xml_node box = element.child("bndbox");
    if (box.empty()) throw error(element.offset_debug(), fmt::format("the <{}> has no <bndbox>", element.name()));
    std::array<double, 4> edges{};
    for (std::size_t edge = 0; edge < 4; ++edge) {
      const std::string_view text = text_of(box, edge_names[edge]);
      const auto value = parse_number(text);
      if (!value)
        throw error(box.offset_debug(),
                    fmt::format("<{}> is \"{}\", not a number", edge_names[edge], text.substr(0, 40)));
      edges[edge] = *value;
      file_.fractions |= text.find('.') != std::string_view::npos;
    }
    const auto [left, top, right, bottom] = edges;
    if (left > right || top > bottom)
      throw error(box.offset_debug(), fmt::format("the box has a minimum above its maximum: x {} to {}, y {} to {}",
                                                  left, right, top, bottom));
    return between({left - file_.base, top - file_.base}, {right, bottom});
  }

  [[nodiscard]] InputError error(std::ptrdiff_t offset, std::string_view message) const {
    const auto before = xml_.first(std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(xml_)));
    return InputError{fmt::format("{}:{}: {}", origin_, 1 + std::ranges::count(before, '\n'), message)};
  }

  ByteView xml_;
  std::string_view origin_;
  VocFile& file_;
  pugi::xml_node root_;
};

class VocLabels final : public ObjectLabels {
 public:
  VocLabels(Scene scene, const LabelRules& rules, std::uint64_t hash, std::unique_ptr<VocFile> file, Sidecar sidecar,
            int channels)
      : ObjectLabels(std::move(scene), rules, hash),
        file_(std::move(file)),
        sidecar_(std::move(sidecar)),
        channels_(channels) {}

 private:
  void write(const PlannedOutput& variant, Followed& followed) const override {
    pugi::xml_document document;
    document.reset(file_->document);
    pugi::xml_node root = document.child("annotation");
    set_text(root, "filename", printable(last_part(variant.output)));
    const pugi::xml_node size = root.child("size").empty() ? root.append_child("size") : root.child("size");
    set_text(size, "width", std::to_string(followed.size.width));
    set_text(size, "height", std::to_string(followed.size.height));
    set_text(size, "depth", std::to_string(variant.copy < 0 ? channels_ : output_shape(variant.sampled.plan).channels));

    const std::vector<pugi::xml_node> elements = boxed_elements(root);
    std::vector<bool> kept(elements.size());
    for (const Object& object : followed.objects) {
      update(elements[object.record], object, followed);
      kept[object.record] = true;
    }
    // Backwards, so that parts go before the objects that hold them.
    for (std::size_t record = elements.size(); record-- > 0;) {
      if (kept[record]) continue;
      for ([[maybe_unused]] const auto part : elements[record].children("part")) followed.drop("with_its_object");
      elements[record].parent().remove_child(elements[record]);
    }
    const std::string text = serialised(document);
    followed.report.files.push_back({sidecar_.output_for(variant.output), {text.begin(), text.end()}});
  }

  void update(pugi::xml_node element, const Object& object, Followed& followed) const {
    for (const char* flag : {"truncated", "difficult", "occluded"})
      if (!element.child(flag).empty() && text_of(element, flag).empty()) set_text(element, flag, "0");
    if (!object.changed) return;

    set_box(element.child("bndbox"), std::get<Box>(object.region), followed.size);
    if (object.truncated && std::string_view{element.name()} == "object") set_text(element, "truncated", "1");
    if (const std::string_view pose = text_of(element, "pose");
        object.facing_reversed && (pose == "Left" || pose == "Right"))
      set_text(element, "pose", pose == "Left" ? "Right" : "Left");
    for (const char* name : foreign_geometry)
      while (element.remove_child(name))
        if (auto warning =
                fmt::format("<{}> is not part of VOC's boxes, cannot follow the image, and is left out", name);
            std::ranges::count(followed.report.warnings, warning) == 0)
          followed.report.warnings.push_back(std::move(warning));
  }

  void set_box(pugi::xml_node element, const Box& box, Size size) const {
    // A box keeps at least one pixel: from 1, its minimum would otherwise pass its maximum.
    const auto span = [&](double low, double high, int side) {
      if (!file_->fractions) {
        low = std::round(low);
        high = std::round(high);
      }
      low = std::min(low, side - 1.0);
      return std::pair{low + file_->base, std::max(high, low + 1)};
    };
    const auto [left, right] = span(box.x, box.x + box.width, size.width);
    const auto [top, bottom] = span(box.y, box.y + box.height, size.height);
    for (std::size_t edge = 0; const double value : {left, top, right, bottom}) {
      std::string text;
      append_hundredths(text, value);
      set_text(element, edge_names[edge++], text);
    }
  }

  std::unique_ptr<const VocFile> file_;
  Sidecar sidecar_;
  int channels_;
};

}  // namespace

std::unique_ptr<ImageLabels> parse_voc(ByteView xml, Sidecar sidecar, const EncodedImage& image, const Input& input,
                                       const LabelRules& rules) {
  auto file = std::make_unique<VocFile>();
  file->base = input.voc_zero_based ? 0 : 1;
  Scene scene = VocReader{xml, sidecar.name, *file}.read(image, input.labels_in_stored_frame);
  const std::uint64_t hash = hash_of(xml, file->base);
  return std::make_unique<VocLabels>(std::move(scene), rules, hash, std::move(file), std::move(sidecar),
                                     image.channels);
}

}  // namespace augmill::labels
