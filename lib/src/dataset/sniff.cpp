#include "dataset/sniff.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "codec/codec.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

using Sniffed = std::optional<LabelFileKind>;

// The first few, whatever parts them.
std::vector<std::string_view> leading_fields(std::string_view line, const char* between) {
  std::vector<std::string_view> fields;
  for (std::size_t at = 0; fields.size() < 64 && (at = line.find_first_not_of(between, at)) != std::string_view::npos;
       at += fields.back().size())
    fields.push_back(line.substr(at, line.find_first_of(between, at) - at));
  return fields;
}

bool all_numbers(std::span<const std::string_view> fields) {
  return std::ranges::all_of(fields, [](std::string_view field) { return parse_number(field).has_value(); });
}

Sniffed sniff_rows(std::string_view text, bool is_named_for_image) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const std::vector<std::string_view> all = leading_fields(line, " \t,");
  const std::span fields{all};
  const bool has_commas = line.find(',') != std::string_view::npos;

  if (line.starts_with("imagesource:") || line.starts_with("gsd:")) return LabelFileKind{"DOTA labels", "dota"};
  if (fields.size() < 2) return std::nullopt;
  if (format_by_name(fields[0]) && (parse_number(fields[1]) || format_by_name(fields[1])))
    return LabelFileKind{"images listed with their labels", "", true};
  if (fields.size() < 5) return std::nullopt;

  if (!has_commas && (fields.size() == 9 || fields.size() == 10) && all_numbers(fields.first(8)) &&
      !parse_number(fields[8]))
    return LabelFileKind{"DOTA labels", "dota"};
  if (!has_commas && all_numbers(fields) && std::ranges::all_of(fields.subspan(1, 4), [](std::string_view field) {
        return std::abs(parse_number(field).value_or(0)) < 2;
      }))
    if (const double id = parse_number(fields[0]).value_or(0); id >= 0 && id == std::floor(id))
      return LabelFileKind{"YOLO labels", "yolo"};
  // KITTI, VisDrone, ICDAR, MOT and Open Images.
  if (is_named_for_image && all_numbers(fields.subspan(1, 4))) return LabelFileKind{"rows of coordinates"};
  return std::nullopt;
}

// A table of labels names images, which one of a training's results does not.
Sniffed sniff_table(std::string_view text, const IsImageStem& is_image_stem, bool is_csv) {
  const std::vector<std::string_view> lines = lines_of(text.substr(0, 4096));
  if (lines.empty()) return std::nullopt;
  const std::string header = lowered(lines.front());
  const auto heads = [&](const char* word) { return header.find(word) != std::string::npos; };
  const bool has_classes = heads("label") || heads("class");
  if (heads("caption") && !has_classes) return std::nullopt;

  const auto names_image = [&](std::string_view cell) {
    return format_by_name(trimmed(cell)) || (is_image_stem(last_part(cell)) && (has_classes || !parse_number(cell)));
  };
  for (const std::string_view line : lines)
    if (const auto cells = leading_fields(line, ",;\t\""); cells.size() > 1 && std::ranges::any_of(cells, names_image))
      return LabelFileKind{"labels in a table", is_csv ? "csv" : "", true};
  return std::nullopt;
}

// Two pieces of text that together tell a format. The first signature that fits counts.
struct Signature {
  std::string_view one, other;
  LabelFileKind kind;
};

constexpr LabelFileKind coco_kind{"COCO labels", "coco", true};

constexpr auto json_signatures = std::to_array<Signature>({
    {R"("shapes")", R"("imagePath")", {"LabelMe labels", "labelme"}},
    {R"("shapes")", R"("points")", {"LabelMe labels", "labelme"}},
    {"_via_", "", {"VIA labels", "", true}},
    {R"("regions")", R"("filename")", {"VIA labels", "", true}},
    {R"("from_name")", R"("to_name")", {"Label Studio labels", "", true}},
    {"rectanglelabels", "", {"Label Studio labels", "", true}},
    {R"("coordinates")", R"("label")", {"Create ML labels", "", true}},
    {R"("classTitle")", "", {"Supervisely labels"}},
    {R"("imgHeight")", R"("objects")", {"Cityscapes polygons"}},
    {R"("images")", R"("file_name")", coco_kind},
    {R"("images")", R"("categories")", coco_kind},
    {R"("annotations")", R"("image_id")", coco_kind},
    {R"("annotations")", R"("categories")", coco_kind},
    {R"("bbox")", "", {"labels in JSON", "", true}},
    {R"("box2d")", "", {"labels in JSON", "", true}},
    {R"("boxes")", "", {"labels in JSON", "", true}},
    {R"("polygon")", "", {"labels in JSON", "", true}},
});

constexpr auto xml_signatures = std::to_array<Signature>({
    {"<annotations", "", {"CVAT XML", "", true}},
    {"<annotation", "", {"Pascal VOC labels", "voc"}},
    {"<images", "<box", {"dlib XML", "", true}},
});

Sniffed first_signed(std::span<const Signature> signatures, std::string_view text) {
  const auto found = std::ranges::find_if(signatures, [&](const Signature& signature) {
    return text.find(signature.one) != std::string_view::npos && text.find(signature.other) != std::string_view::npos;
  });
  return found == signatures.end() ? std::nullopt : Sniffed{found->kind};
}

}  // namespace

std::optional<LabelFileKind> sniff_labels(std::string_view name, std::string_view beginning,
                                          const IsImageStem& is_image_stem) {
  const std::string_view text = trimmed(beginning), stem = without_extension(last_part(name));
  const std::string extension = lowered(extension_of(name));

  if (extension == ".txt") return sniff_rows(text, is_image_stem(stem) || stem == "gt" || stem.starts_with("gt_"));
  if (extension == ".pts" && text.find("n_points") != std::string_view::npos) return LabelFileKind{"landmarks"};
  if (extension == ".xml") return first_signed(xml_signatures, text);
  if (extension == ".csv" || extension == ".tsv") return sniff_table(text, is_image_stem, extension == ".csv");
  if (extension == ".json" && !stem.starts_with("captions_")) return first_signed(json_signatures, text);
  if (extension == ".jsonl" &&
      (text.find(R"("file_name")") != std::string_view::npos || first_signed(json_signatures, text).has_value()))
    return LabelFileKind{"labels in JSON Lines", "", true};
  return std::nullopt;
}

bool is_documentation(std::string_view name) {
  const std::string own = lowered(last_part(name));
  return own.starts_with("readme") || own.starts_with("license") || own.starts_with("licence") ||
         (own.starts_with("manifest.") && own.ends_with(".jsonl"));
}

bool is_class_list(std::string_view name) {
  constexpr auto stems = std::to_array<std::string_view>({"_classes", "categories", "class_dict", "class_names",
                                                          "classes", "classnames", "id2label", "label_map", "labelmap",
                                                          "labels", "predefined_classes", "synset_words"});
  return has_extension(name, ".names") || has_extension(name, ".labels") ||
         std::ranges::count(stems, lowered(without_extension(last_part(name)))) > 0;
}

bool looks_like_mask(const std::filesystem::path& file) try {
  const auto format = format_by_name(file.native());
  if (format != OutputFormat::png) return format != OutputFormat::jpeg && format != OutputFormat::webp;

  const Bytes png = read_named(file, "");
  if (read_header(png, {}, std::int64_t{1} << 26).format != Format::png) return false;
  const Mask mask = decode_mask(png);
  std::int64_t edges = 0;
  for (std::int64_t pixel = 1; pixel < mask.size.area(); ++pixel)
    if (value_at(mask, pixel) != value_at(mask, pixel - 1)) ++edges;
  return edges * 4 < mask.size.area();
} catch (const InputError&) {
  return false;
}

}  // namespace augmill
