#pragma once

#include <array>
#include <memory>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dataset/writer.hpp"

// The XML file of one image.

namespace augmill {

// The native record of Annotations points to one.
struct VocFile {
  pugi::xml_document document;
  std::vector<pugi::xml_node> elements;  // The objects, each followed by its parts: a record is a place in this list.
  std::vector<std::pair<std::size_t, pugi::xml_node>> others;  // The root's other children, by the records before each.
  int base = 1;                                                // What the first column and row are called.
  bool fractions = false;  // Readers of a file without them often take the numbers for integers.
};

inline constexpr std::array voc_edges{"xmin", "ymin", "xmax", "ymax"};

void add_with_parts(pugi::xml_node element, std::vector<pugi::xml_node>& elements);

std::string_view text_of(pugi::xml_node parent, const char* name);

// The <value> of the <attribute> called rotation, where CVAT puts the angle of a box. Empty if there is none.
pugi::xml_node rotation_of(pugi::xml_node object);

std::string serialised(const pugi::xml_document& document);

// Throws InputError, naming the file and line.
Annotations parse_voc(ByteView xml, std::string_view origin, const EncodedImage& image, const Input& input);

std::string format_voc(const OutputImage& image, const Annotations& annotations);

}  // namespace augmill
