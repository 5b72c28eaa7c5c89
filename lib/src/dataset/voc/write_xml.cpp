#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <new>
#include <utility>

#include "annotation/oriented_box.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "dataset/voc/xml.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// pugixml tells of a failed allocation only by its result, and its own copies do not tell at all.
void require_memory(bool was_found) {
  if (!was_found) throw std::bad_alloc{};
}

pugi::xml_node append_element(pugi::xml_node parent, const char* name) {
  pugi::xml_node element = parent.append_child(pugi::node_element);
  require_memory(element.set_name(name));
  return element;
}

pugi::xml_node append_without_children(pugi::xml_node parent, pugi::xml_node node) {
  if (node.type() != pugi::node_element) {
    pugi::xml_node text = parent.append_child(node.type());
    require_memory(text.set_value(node.value()));
    return text;
  }
  pugi::xml_node element = append_element(parent, node.name());
  for (const pugi::xml_attribute attribute : node.attributes()) {
    pugi::xml_attribute copy = element.append_attribute("");
    require_memory(copy.set_name(attribute.name()) && copy.set_value(attribute.value()));
  }
  return element;
}

pugi::xml_node append_whole(pugi::xml_node parent, pugi::xml_node node) {
  const pugi::xml_node copy = append_without_children(parent, node);
  for (const pugi::xml_node child : node) append_whole(copy, child);
  return copy;
}

void set_text(pugi::xml_node parent, const char* name, const std::string& text) {
  const pugi::xml_node child = parent.child(name);
  require_memory((child.empty() ? append_element(parent, name) : child).text().set(text.c_str()));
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

void update(pugi::xml_node element, const Object& object, const VocFile& file, Size size) {
  for (const char* flag : {"truncated", "difficult", "occluded"})
    if (!element.child(flag).empty() && text_of(element, flag).empty()) set_text(element, flag, "0");
  if (text_of(element, "name") != object.category->name) set_text(element, "name", object.category->name);
  if (!object.changed) return;

  Box box = box_of(object.region);
  if (const auto* oriented = std::get_if<OrientedBox>(&object.region)) {
    const RotatedBox rotated = to_rotated(*oriented);
    std::string degrees;
    append_hundredths(degrees, rotated.degrees);
    require_memory(rotation_of(element).text().set(degrees.c_str()));
    box = rotated.upright;
  }
  set_box(element.child("bndbox"), box, size, file);
  if (object.truncated && !object.parent) set_text(element, "truncated", "1");
  if (const std::string_view pose = text_of(element, "pose");
      object.facing_reversed && (pose == "Left" || pose == "Right"))
    set_text(element, "pose", pose == "Left" ? "Right" : "Left");
}

void describe_image(pugi::xml_node root, const OutputImage& image) {
  set_text(root, "filename", printable(base_name(image.path)));
  const pugi::xml_node size = root.child("size").empty() ? append_element(root, "size") : root.child("size");
  set_text(size, "width", std::to_string(image.shape.size.width));
  set_text(size, "height", std::to_string(image.shape.size.height));
  set_text(size, "depth", std::to_string(image.shape.channels));
}

void append_object(pugi::xml_node root, const Object& object, Size size) {
  const pugi::xml_node element = append_element(root, "object");
  set_text(element, "name", object.category->name);
  set_text(element, "pose", "Unspecified");
  set_text(element, "truncated", object.truncated ? "1" : "0");
  set_text(element, "difficult", object.difficult ? "1" : "0");
  set_box(append_element(element, "bndbox"), box_of(object.region), size, {});
}

// Copies only the objects that are left, so that a tile costs by its own.
class VocCopier {
 public:
  VocCopier(const VocFile& file, const Annotations& annotations) : file_(file), size_(annotations.frame.size) {
    for (const Object& object : annotations.objects) kept_[{object.source, object.record}] = &object;
  }

  void fill(pugi::xml_node root, const OutputImage& image) {
    auto next = kept_.begin();
    for (const auto& [records, node] : file_.others) {
      for (; next != kept_.end() && next->first < Key{0, records}; ++next) append(root, *next->second);
      append_whole(root, node);
    }
    for (; next != kept_.end() && next->second->source == 0; ++next) append(root, *next->second);
    describe_image(root, image);
    for (; next != kept_.end(); ++next) append(root, *next->second);
  }

 private:
  using Key = std::pair<int, std::size_t>;  // The source and the record.

  // One that was mixed in keeps all that its own file said of it, and is numbered as this file is.
  void append(pugi::xml_node root, const Object& object) {
    const pugi::xml_node original =
        std::any_cast<const std::shared_ptr<const VocFile>&>(object.native)->elements[object.record];
    if (std::string_view{original.name()} == "part") return;  // It came with its object.
    std::vector<pugi::xml_node> elements;
    add_with_parts(append_whole(root, original), elements);
    // Backwards, so that parts go before those that hold them.
    for (std::size_t index = elements.size(); index-- > 0;) {
      if (const auto found = kept_.find({object.source, object.record + index}); found != kept_.end())
        update(elements[index], *found->second, file_, size_);
      else
        elements[index].parent().remove_child(elements[index]);
    }
  }

  const VocFile& file_;
  Size size_;
  std::map<Key, const Object*> kept_;
};

}  // namespace

std::string format_voc(const OutputImage& image, const Annotations& annotations) {
  pugi::xml_document document;
  if (const auto* file = std::any_cast<std::shared_ptr<const VocFile>>(&annotations.native)) {
    const pugi::xml_node root = (*file)->document.child("annotation");
    for (const pugi::xml_node node : (*file)->document) {
      if (node == root)
        VocCopier{**file, annotations}.fill(append_without_children(document, node), image);
      else
        append_whole(document, node);
    }
  } else {
    const pugi::xml_node root = append_element(document, "annotation");
    describe_image(root, image);
    for (const Object& object : annotations.objects) append_object(root, object, annotations.frame.size);
  }
  return serialised(document);
}

}  // namespace augmill
