#include "dataset/webdataset/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dataset/layout/appearance.hpp"
#include "dataset/layout/twins.hpp"
#include "dataset/names.hpp"

namespace augmill {
namespace {

// Returns "mask" for the field "mask.png", and nothing for "png".
std::string_view field_prefix(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

// The lowest is the sample's image: KEY.jpg before KEY.png, and both before KEY.input.png. 3 is never the image.
int rank_as_image(const ShardField& field) {
  if (!is_image_name(field.file.name())) return 3;
  const std::string_view prefix = field_prefix(field.name);
  if (field.name == "npy") return 2;  // Beside an image, it holds features.
  if (prefix.empty()) return format_by_name(field.file.name()) == OutputFormat::jpeg ? 0 : 1;
  return is_listed(prefix, "image img input rgb") ? 1 : 3;
}

class FieldAssigner {
 public:
  explicit FieldAssigner(Reading& reading) : reading_(reading) {}

  SampleFields assign(const ShardSample& sample) {
    SampleFields fields;
    const ShardField& image = *std::ranges::min_element(sample.fields, {}, rank_as_image);
    if (rank_as_image(image) == 3) {
      for (const ShardField& field : sample.fields) without_image_.push_back(field.file);
      return fields;
    }
    reading_.claims.claim(fields.image = image.file, Role::image);
    for (const ShardField& field : sample.fields)
      if (&field != &image && reading_.format_asked() != &plain_format && !take(field, fields))
        unknown_[field.name].push_back(field.file);
    return fields;
  }

  void refuse_others() {
    reading_.refuse_files(without_image_,
                          {.message = "none of the sample's fields is named as its image",
                           .hint = "Say which is the image and which its pair, as in --images '**/{id}.left.jpg' "
                                   "--pair 'right=**/{id}.right.jpg'."});
    for (const auto& [name, files] : unknown_)
      reading_.refuse_files(files, {.message = fmt::format(R"(augmill does not know what the field "{}" holds)", name),
                                    .hint = "The field would not follow its image. Leave it out."});
  }

 private:
  bool take(const ShardField& field, SampleFields& fields) {
    const auto take_as = [&](File& place, Role role) {
      if (place) return false;
      reading_.claims.claim(place = field.file, role);
      return true;
    };
    const std::string_view prefix = field_prefix(field.name);
    if (field.name.ends_with("cls") || is_listed(field.name, "class label"))
      return take_as(fields.label, Role::annotation);
    if (is_listed(field.name, "txt text caption caption.txt")) return take_as(fields.caption, Role::annotation);
    if (is_listed(field.name, "json meta.json metadata.json")) return take_as(fields.json, Role::annotation);
    if (!is_image_name(field.file.name())) return false;
    if (is_listed(prefix, "instances instance")) return take_as(fields.instances, Role::mask);
    // KEY.gt.png may also be the clean version of the image.
    if (has_word(prefix, "mask masks seg segmentation") ||
        ((prefix.empty() || names_masks(prefix)) && looks_like_mask(field)))
      return take_as(fields.mask, Role::mask);
    // An array may hold features or points, unless it is named as a map of pixels.
    if (prefix.empty() || prefix.find('.') != std::string_view::npos ||
        (field.name.ends_with(".npy") && prefix != "depth"))
      return false;
    return take_as(fields.pairs[std::string{prefix}], Role::pair);
  }

  // The first sample that has the field decides for all.
  bool looks_like_mask(const ShardField& field) {
    const auto [entry, is_new] = is_mask_.try_emplace(field.name);
    if (is_new) entry->second = appearance_of(field.file).value_or(Appearance{}).is_mask;
    return entry->second;
  }

  Reading& reading_;
  std::map<std::string, bool> is_mask_;
  std::map<std::string, std::vector<File>> unknown_;
  std::vector<File> without_image_;
};

}  // namespace

std::vector<SampleFields> assign_fields(Reading& reading, const Shards& shards) {
  FieldAssigner assigner{reading};
  std::vector<SampleFields> all;
  all.reserve(shards.samples.size());
  for (const ShardSample& sample : shards.samples) all.push_back(assigner.assign(sample));
  assigner.refuse_others();
  return all;
}

}  // namespace augmill
