#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "dataset/voc/xml.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// Elements with coordinates of their own, which other tools add to an object.
constexpr std::array foreign_geometry{"polygon", "point", "points", "robndbox", "segm", "keypoints"};

void set_text(pugi::xml_node parent, const char* name, const std::string& text) {
  const pugi::xml_node child = parent.child(name);
  (child.empty() ? parent.append_child(name) : child).text().set(text.c_str());
}

// A box keeps at least one pixel: from 1, its minimum would otherwise pass its maximum.
void set_box(pugi::xml_node element, const Box& box, Size size, const VocFile& file) {
  const auto span = [&](double low, double high, int side) {
    if (!file.fractions) {
      low = std::round(low);
      high = std::round(high);
    }
    low = std::min(low, side - 1.0);
    return std::pair{low + file.base, std::max(high, low + 1)};
  };
  const auto [left, right] = span(box.x, box.x + box.width, size.width);
  const auto [top, bottom] = span(box.y, box.y + box.height, size.height);
  for (std::size_t edge = 0; const double value : {left, top, right, bottom}) {
    std::string text;
    append_hundredths(text, value);
    set_text(element, voc_edges[edge++], text);
  }
}

void update(pugi::xml_node element, const Object& object, const VocFile& file, Annotations& annotations) {
  for (const char* flag : {"truncated", "difficult", "occluded"})
    if (!element.child(flag).empty() && text_of(element, flag).empty()) set_text(element, flag, "0");
  if (text_of(element, "name") != object.category->name) set_text(element, "name", object.category->name);
  if (!object.changed) return;

  set_box(element.child("bndbox"), box_of(object.region), annotations.frame.size, file);
  if (object.truncated && !object.parent) set_text(element, "truncated", "1");
  if (const std::string_view pose = text_of(element, "pose");
      object.facing_reversed && (pose == "Left" || pose == "Right"))
    set_text(element, "pose", pose == "Left" ? "Right" : "Left");
  for (const char* name : foreign_geometry)
    while (element.remove_child(name))
      annotations.warn(fmt::format("<{}> is not part of VOC's boxes, cannot follow the image, and is left out", name));
}

void update_objects(pugi::xml_node root, const VocFile& file, int source, Annotations& annotations) {
  const std::vector<pugi::xml_node> elements = boxed_elements(root);
  std::vector<bool> kept(elements.size());
  for (const Object& object : annotations.objects) {
    if (object.source != source) continue;
    update(elements[object.record], object, file, annotations);
    kept[object.record] = true;
  }
  // Backwards, so that parts go before the objects that hold them.
  for (std::size_t record = elements.size(); record-- > 0;)
    if (!kept[record]) elements[record].parent().remove_child(elements[record]);
}

// Each keeps all that its own file said of it, and is numbered as this file is.
void append_mixed_objects(pugi::xml_node root, const VocFile& file, Annotations& annotations) {
  for (int source = 0; const Object& object : annotations.objects) {
    if (std::exchange(source, object.source) == object.source) continue;
    pugi::xml_document other;
    other.reset(std::any_cast<std::shared_ptr<const VocFile>>(object.native)->document);
    update_objects(other.child("annotation"), file, source, annotations);
    for (const pugi::xml_node element : other.child("annotation").children("object")) root.append_copy(element);
  }
}

void describe_image(pugi::xml_node root, const OutputImage& image) {
  set_text(root, "filename", printable(last_part(image.path)));
  const pugi::xml_node size = root.child("size").empty() ? root.append_child("size") : root.child("size");
  set_text(size, "width", std::to_string(image.shape.size.width));
  set_text(size, "height", std::to_string(image.shape.size.height));
  set_text(size, "depth", std::to_string(image.shape.channels));
}

void append_object(pugi::xml_node root, const Object& object, Size size) {
  pugi::xml_node element = root.append_child("object");
  set_text(element, "name", object.category->name);
  set_text(element, "pose", "Unspecified");
  set_text(element, "truncated", object.truncated ? "1" : "0");
  set_text(element, "difficult", object.difficult ? "1" : "0");
  set_box(element.append_child("bndbox"), box_of(object.region), size, {});
}

}  // namespace

std::string format_voc(const OutputImage& image, Annotations& annotations) {
  pugi::xml_document document;
  if (const auto* file = std::any_cast<std::shared_ptr<const VocFile>>(&annotations.native)) {
    document.reset((*file)->document);
    describe_image(document.child("annotation"), image);
    update_objects(document.child("annotation"), **file, 0, annotations);
    append_mixed_objects(document.child("annotation"), **file, annotations);
  } else {
    const pugi::xml_node root = document.append_child("annotation");
    describe_image(root, image);
    for (const Object& object : annotations.objects) append_object(root, object, annotations.frame.size);
  }
  return serialised(document);
}

}  // namespace augmill
