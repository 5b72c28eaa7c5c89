#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <new>
#include <optional>
#include <span>
#include <utility>

#include "annotation/oriented_box.hpp"
#include "augmill/error.hpp"
#include "dataset/extra_fields.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "dataset/voc/xml.hpp"
#include "util/hash.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// The file is written with indentation, whose size is the square of the depth.
struct DepthCheck final : pugi::xml_tree_walker {
  static constexpr int limit = 32;
  bool for_each(pugi::xml_node& /*node*/) override { return depth() <= limit; }
};

// A stream would swallow a failed allocation, and end the text there.
struct TextWriter final : pugi::xml_writer {
  std::string text;
  void write(const void* data, std::size_t size) override { text.append(static_cast<const char*>(data), size); }
};

// Tools write pose and the flags for every object, mostly with nothing to say.
bool has_attributes(pugi::xml_node object) {
  // NOLINTNEXTLINE(modernize-use-ranges): pugixml's iterators fall short of the concepts.
  return std::any_of(object.begin(), object.end(), [](pugi::xml_node child) {
    constexpr std::array known{"", "name", "bndbox", "difficult", "part"};
    constexpr std::array idle{"", "0", "Unspecified", "unspecified", "Unknown"};
    return std::ranges::count(known, std::string_view{child.name()}) == 0 &&
           (child.first_child().type() == pugi::node_element ||
            std::ranges::count(idle, trimmed(child.text().get())) == 0);
  });
}

// As <visible_box>, <polygon> and <landmarks> do.
bool holds_other_coordinates(pugi::xml_node element) {
  const std::string_view name = element.name();
  if (is_listed(name, "bndbox part object name size")) return false;
  const auto is_x = [](pugi::xml_node node) {
    return parse_number(trimmed(node.text().get())) && names_x_coordinate(node.name());
  };
  const auto has_numbers = [](pugi::xml_node node) { return is_number_list(node.value()); };
  return is_x(element) || !element.find_node(is_x).empty() ||
         (!element.find_node(has_numbers).empty() && names_coordinates(name));
}

void remove_elements(pugi::xml_node parent, std::span<const std::string> names) {
  for (const std::string& name : names)
    while (!parent.child(name.c_str()).empty()) parent.remove_child(name.c_str());
  for (const pugi::xml_node child : parent) remove_elements(child, names);
}

std::optional<double> degrees_of(pugi::xml_node object) {
  return parse_number(trimmed(rotation_of(object).text().get()));
}

class VocParser {
 public:
  VocParser(ByteView xml, std::string_view origin, std::span<const std::string> ignored, VocFile& file)
      : xml_(xml), origin_(origin), file_(file) {
    // pugixml resolves no entity but XML's own, and this leaves out any DOCTYPE.
    const auto result = file.document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_comments);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc{};
    if (!result) throw error(result.offset, fmt::format("the file is not valid XML: {}", result.description()));
    root_ = file.document.child("annotation");
    if (!root_.next_sibling("annotation").empty())
      throw error(root_.next_sibling("annotation").offset_debug(), "the file has a second <annotation>",
                  "Keep one <annotation> in each file.");
    if (root_.empty()) throw error(0, "the file has no <annotation>, so it is not Pascal VOC");
    if (DepthCheck check; !file.document.traverse(check))
      throw error(0, fmt::format("the XML is nested too deeply: the limit is {} levels", DepthCheck::limit));
    root_.remove_child("path");  // It names the input, often in a local encoding.
    if (!ignored.empty()) remove_elements(root_, ignored);
    if (!is_utf8(serialised(file.document))) throw wrong_encoding();
    for (const pugi::xml_node child : root_) {
      if (std::string_view{child.name()} == "object")
        add_with_parts(child, file.elements);
      else
        file.others.emplace_back(file.elements.size(), child);
    }
  }

  Annotations read(const EncodedImage& image, bool stored_frame) {
    const auto side = [&](const char* name) {
      return static_cast<int>(std::clamp(parse_number(text_of(root_.child("size"), name)).value_or(0), 0.0, 2e9));
    };
    const Size stated{side("width"), side("height")};
    const auto declared = frame_of(image, stored_frame, stated);
    Annotations annotations = Annotations::of_objects(declared.value_or(frame_of(image, stored_frame)));
    if (!declared)
      annotations.warn("the size in an XML file differs from the image's real size, so the real size is used");
    const std::string filename = case_fold(with_slashes(text_of(root_, "filename")));
    if (const std::string stem = case_fold(without_extension(base_name(origin_)));
        !filename.empty() && without_extension(base_name(filename)) != stem && filename != stem)
      annotations.warn(
          "the <filename> in an XML file is not the name of its image; the files are paired by their own names");

    find_unmovable(root_, annotations);
    const std::vector<pugi::xml_node>& elements = file_.elements;
    if (const auto& other = annotations.unmovable_fields; elements.empty() && !other.empty() && has_box(other[0].name))
      throw error(root_.child(other[0].name.c_str()).offset_debug(),
                  fmt::format("the boxes are in <{}>, and not in <object>", other[0].name),
                  "Put each box in an <object> directly under <annotation>.");
    // CVAT gives every box a rotation, so they are oriented boxes only if some are turned.
    const bool has_rotations =
        std::ranges::any_of(elements, [](pugi::xml_node element) { return degrees_of(element).value_or(0) != 0; });
    std::vector<std::size_t> owners;
    for (std::size_t record = 0; record < elements.size(); ++record) {
      const pugi::xml_node element = elements[record];
      const Box box = read_box(element);
      if (!declared) require_drawn_on(box, annotations.frame.size, stated);
      if (file_.base == 1 && std::min(box.x, box.y) == -1)
        annotations.warn("a box starts at 0, but VOC counts from 1; if all boxes count from 0, give --voc-zero-based");
      Object object{.category = read_category(element),
                    .region = box,
                    .difficult = is_listed(to_lower(text_of(element, "difficult")), "1 1.0 true"),
                    .record = record};
      object.has_attributes = has_attributes(element);
      if (object.has_attributes) find_unmovable(element, annotations);
      if (const auto degrees = has_rotations ? degrees_of(element) : std::nullopt)
        object.region = to_oriented({box, *degrees});
      while (!owners.empty() && elements[owners.back()] != element.parent()) owners.pop_back();
      if (!owners.empty()) object.parent = owners.back();
      owners.push_back(record);
      annotations.add(std::move(object));
    }
    return annotations;
  }

 private:
  // The name of a part is no class, and may be empty.
  [[nodiscard]] CategoryRef read_category(pugi::xml_node element) const try {
    const std::string_view name = text_of(element, "name");
    return unlisted({.name = element.parent() == root_ ? read_class_name(name) : std::string{name}});
  } catch (const InputError& wrong) {
    throw InputError{wrong.about(origin_, line_at(element.offset_debug()))};
  }

  [[nodiscard]] bool has_box(const std::string& child) const {
    const auto is_box = [](pugi::xml_node node) { return is_listed(to_lower(node.name()), "object bndbox"); };
    return !root_.child(child.c_str()).find_node(is_box).empty();
  }

  // A wrong size is harmless, unless the boxes show that the image was shrunk after they were drawn.
  void require_drawn_on(const Box& box, Size image, Size stated) const {
    const auto fits = [&](Size size) {
      return box.x + box.width <= size.width + 1 && box.y + box.height <= size.height + 1;
    };
    if (fits(image) || !fits(stated)) return;
    throw error(root_.child("size").offset_debug(),
                fmt::format("the boxes were drawn on an image of {}x{}, but the image is {}x{}", stated.width,
                            stated.height, image.width, image.height),
                "Use the image that was labelled, or scale the boxes.");
  }

  void find_unmovable(pugi::xml_node parent, Annotations& annotations) const {
    for (const pugi::xml_node child : parent)
      if (holds_other_coordinates(child))
        add_unmovable(annotations.unmovable_fields, child.name(), origin_,
                      [&] { return line_at(child.offset_debug()); });
  }

  Box read_box(pugi::xml_node element) {
    const pugi::xml_node box = element.child("bndbox");
    if (box.empty()) throw error(element.offset_debug(), fmt::format("the <{}> has no <bndbox>", element.name()));
    if (!box.next_sibling("bndbox").empty())
      throw error(box.offset_debug(), "the object has several <bndbox>", "Give each box an <object> of its own.");
    std::array<double, 4> edges{};
    for (std::size_t edge = 0; edge < 4; ++edge) {
      const std::string_view text = text_of(box, voc_edges[edge]);
      const auto value = parse_number(text);
      if (!value)
        throw error(box.offset_debug(),
                    fmt::format("<{}> is \"{}\", not a number", voc_edges[edge], text.substr(0, 40)));
      edges[edge] = *value;
      file_.fractions |= text.find('.') != std::string_view::npos;
    }
    const auto [left, top, right, bottom] = edges;
    if (left > right || top > bottom)
      throw error(box.offset_debug(), fmt::format("the box has a minimum above its maximum: x {} to {}, y {} to {}",
                                                  left, right, top, bottom));
    return between({left - file_.base, top - file_.base}, {right, bottom});
  }

  [[nodiscard]] InputError wrong_encoding() const {
    const std::string text(xml_.begin(), xml_.end());
    return error(static_cast<std::ptrdiff_t>(first_invalid_utf8(text).value_or(0)), "the file is not UTF-8",
                 "Save the file as UTF-8.");
  }

  [[nodiscard]] int line_at(std::ptrdiff_t offset) const {
    return static_cast<int>(
        1 + std::ranges::count(xml_.first(std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(xml_))), '\n'));
  }

  [[nodiscard]] InputError error(std::ptrdiff_t offset, std::string message, std::string hint = {}) const {
    return InputError{Diagnostic{
        .file = std::string{origin_}, .line = line_at(offset), .message = std::move(message), .hint = std::move(hint)}};
  }

  ByteView xml_;
  std::string_view origin_;
  VocFile& file_;
  pugi::xml_node root_;
};

}  // namespace

void add_with_parts(pugi::xml_node element, std::vector<pugi::xml_node>& elements) {
  elements.push_back(element);
  for (const pugi::xml_node part : element.children("part")) add_with_parts(part, elements);
}

std::string_view text_of(pugi::xml_node parent, const char* name) { return trimmed(parent.child(name).text().get()); }

pugi::xml_node rotation_of(pugi::xml_node object) {
  const auto is_rotation = [](pugi::xml_node attribute) { return text_of(attribute, "name") == "rotation"; };
  return object.child("attributes").find_child(is_rotation).child("value");
}

std::string serialised(const pugi::xml_document& document) {
  TextWriter writer;
  document.save(writer, "\t", pugi::format_indent | pugi::format_no_declaration, pugi::encoding_utf8);
  return std::move(writer.text);
}

Annotations parse_voc(ByteView xml, std::string_view origin, const EncodedImage& image, const Input& input) {
  auto file = std::make_shared<VocFile>();
  file->base = input.voc_zero_based ? 0 : 1;
  Annotations annotations =
      VocParser{xml, origin, input.ignore_columns, *file}.read(image, input.labels_in_stored_frame);
  annotations.hash = hash_of(xml, file->base);
  for (const std::string& name : input.ignore_columns) annotations.hash = hash_of(name, annotations.hash);
  annotations.native = std::shared_ptr<const VocFile>{std::move(file)};
  for (Object& object : annotations.objects) object.native = annotations.native;
  return annotations;
}

}  // namespace augmill
