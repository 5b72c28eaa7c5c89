#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <regex>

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

// The first child that has coordinates besides those of the box, as <visible_box> or <landmarks> would.
pugi::xml_node other_coordinates(pugi::xml_node element) {
  const auto is_x = [](pugi::xml_node node) {
    constexpr std::array names{"x", "x1", "xmin", "cx"};
    return std::ranges::count(names, std::string_view{node.name()}) > 0;
  };
  return element.find_child([&](pugi::xml_node child) {
    const std::string_view name = child.name();
    if (name == "bndbox" || name == "part" || name == "object") return false;
    return !child.find_node(is_x).empty() ||
           (names_coordinates(name) && trimmed(child.text().get()).find_first_of(" ,") != std::string_view::npos);
  });
}

void note_other_coordinates(pugi::xml_node element, Annotations& annotations) {
  if (const pugi::xml_node other = other_coordinates(element); !other.empty() && annotations.warnings_if_moved.empty())
    annotations.warnings_if_moved.push_back(
        fmt::format("<{}> holds coordinates that are not read; it is kept as it is, and has not moved", other.name()));
}

class VocParser {
 public:
  VocParser(ByteView xml, std::string_view origin, VocFile& file) : xml_(xml), origin_(origin), file_(file) {
    // pugixml resolves no entity but XML's own, and this leaves out any DOCTYPE.
    const auto result = file.document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_comments);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc{};
    if (!result) throw error(result.offset, fmt::format("is not XML: {}", result.description()));
    root_ = file.document.child("annotation");
    if (root_.empty()) throw error(0, "has no <annotation>, so it is not Pascal VOC");
    if (DepthCheck check; !file.document.traverse(check))
      throw error(0, fmt::format("is nested too deeply: the limit is {} levels", DepthCheck::limit));
    root_.remove_child("path");  // It names the input, often in a local encoding.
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
    const auto declared = frame_of(image, stored_frame, {side("width"), side("height")});
    Annotations annotations = Annotations::of_objects(declared.value_or(frame_of(image, stored_frame)));
    if (!declared) annotations.warn("the size in an XML file is not its image's; the image's own is used");
    const std::string filename = folded(with_slashes(text_of(root_, "filename")));
    if (const std::string stem = folded(without_extension(last_part(origin_)));
        !filename.empty() && without_extension(last_part(filename)) != stem && filename != stem)
      annotations.warn("the filename in an XML file is not its image's; they are paired by the names of the files");

    note_other_coordinates(root_, annotations);
    const std::vector<pugi::xml_node>& elements = file_.elements;
    std::vector<std::size_t> owners;
    for (std::size_t record = 0; record < elements.size(); ++record) {
      const pugi::xml_node element = elements[record];
      const std::string name{text_of(element, "name")};
      const Box box = read_box(element);
      for (const pugi::xml_node attribute : element.child("attributes").children("attribute"))
        if (text_of(attribute, "name") == "rotation" && parse_number(text_of(attribute, "value")).value_or(0) != 0)
          annotations.warn(
              "a box has a rotation among its attributes, which is not read: the box moves as if it were axis-aligned");
      if (file_.base == 1 && std::min(box.x, box.y) == -1)
        annotations.warn(
            "a box starts at 0, though VOC counts from 1, and is clipped; if all count from 0, give --voc-zero-based");
      Object object{.category = unlisted({.name = name}),
                    .region = box,
                    .difficult = text_of(element, "difficult") == "1",
                    .record = record};
      object.has_attributes = has_attributes(element);
      if (object.has_attributes) note_other_coordinates(element, annotations);
      while (!owners.empty() && elements[owners.back()] != element.parent()) owners.pop_back();
      if (!owners.empty()) object.parent = owners.back();
      owners.push_back(record);
      annotations.add(std::move(object));
    }
    return annotations;
  }

 private:
  Box read_box(pugi::xml_node element) {
    const pugi::xml_node box = element.child("bndbox");
    if (box.empty()) throw error(element.offset_debug(), fmt::format("the <{}> has no <bndbox>", element.name()));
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
    const std::string start = text.substr(0, 200);
    std::smatch declared;
    const bool declares = std::regex_search(start, declared, std::regex{R"(<\?xml[^>]*encoding=["']([\w-]+))"}) &&
                          lowered(declared.str(1)) != "utf-8";
    return error(static_cast<std::ptrdiff_t>(first_invalid_utf8(text).value_or(0)),
                 declares
                     ? fmt::format("is not in UTF-8 but in {}, which is not read; convert it to UTF-8", declared.str(1))
                     : "is not in UTF-8; convert it to that");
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

}  // namespace

void add_with_parts(pugi::xml_node element, std::vector<pugi::xml_node>& elements) {
  elements.push_back(element);
  for (const pugi::xml_node part : element.children("part")) add_with_parts(part, elements);
}

std::string_view text_of(pugi::xml_node parent, const char* name) { return trimmed(parent.child(name).text().get()); }

std::string serialised(const pugi::xml_document& document) {
  TextWriter writer;
  document.save(writer, "\t", pugi::format_indent | pugi::format_no_declaration, pugi::encoding_utf8);
  return std::move(writer.text);
}

Annotations parse_voc(ByteView xml, std::string_view origin, const EncodedImage& image, const Input& input) {
  auto file = std::make_shared<VocFile>();
  file->base = input.voc_zero_based ? 0 : 1;
  Annotations annotations = VocParser{xml, origin, *file}.read(image, input.labels_in_stored_frame);
  annotations.hash = hash_of(xml, file->base);
  annotations.native = std::shared_ptr<const VocFile>{std::move(file)};
  for (Object& object : annotations.objects) object.native = annotations.native;
  return annotations;
}

}  // namespace augmill
