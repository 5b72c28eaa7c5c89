// Reads the objects and the caption of one record.

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/coco/records.hpp"
#include "dataset/extra_fields.hpp"
#include "dataset/imagefolder/record.hpp"
#include "dataset/imagefolder/writer.hpp"
#include "dataset/reading.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

class RecordReader final : public Reader {
 public:
  RecordReader(std::shared_ptr<const RecordSet> set, const Reading& reading)
      : set_(std::move(set)),
        form_(set_->form),
        categories_(reading.dataset.info.categories),
        in_stored_frame_(reading.input.labels_in_stored_frame) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const ImageRecord record = sample.record == Sample::no_record ? ImageRecord{} : set_->records[sample.record];
    const JsonMembers members = record.json.members();
    Annotations annotations;
    try {
      annotations = form_.objects.empty() ? Reader::read(sample, image) : read_objects(members, image);
    } catch (const InputError& error) {
      throw InputError{error.about(record.file, record.line)};
    }
    if (const JsonView text = member(members, form_.text); text.is_string()) annotations.caption = text.string();
    for (const CarriedKey& carried : set_->carried)
      note_number_list({carried.key, member(members, carried.key)}, annotations);
    if (!members.empty() && !set_->unmovable.empty()) annotations.unmovable_fields = {set_->unmovable.front()};
    annotations.hash = hash_of(record.json.text());
    for (const BoxPart part : form_.box.parts)
      annotations.hash = hash_of(std::to_string(static_cast<int>(part)), annotations.hash);
    return annotations;
  }

  [[nodiscard]] std::vector<UnmovableField> unmovable_fields(std::span<const Sample> /*samples*/) const override {
    return set_->unmovable;
  }

  [[nodiscard]] std::optional<Diagnostic> refuse_mirror() const override {
    return Diagnostic{
        .file = std::string{set_->records.front().file},
        .message = "the recipe mirrors images, but it is not known which keypoints swap",
        .hint = fmt::format("Give the classes a flip_idx in {}, as docs/huggingface.md shows, or remove the flips.",
                            categories_file)};
  }

  [[nodiscard]] std::unique_ptr<Writer> same_layout_writer(const WriteRequest& request) const override {
    return make_imagefolder_mirror(request);
  }

 private:
  [[nodiscard]] Frame frame_of_record(const JsonMembers& members, const EncodedImage& image) const {
    const auto side = [&](const std::string& key) {
      return static_cast<int>(std::clamp(member(members, key).number().value_or(0), 0.0, 2e9));
    };
    const Size declared{side(form_.width), side(form_.height)}, size = image.oriented().size;
    if (declared.area() == 0) return frame_of(image, in_stored_frame_);
    if (const auto frame = frame_of(image, in_stored_frame_, declared)) return *frame;
    throw InputError{Diagnostic{.message = fmt::format("the record is for an image of {}x{}, but the image has {}x{}",
                                                       declared.width, declared.height, size.width, size.height),
                                .hint = "If the image was resized, scale the coordinates and the size in its record."}};
  }

  [[nodiscard]] std::optional<Box> read_box(JsonView json, Size size) const {
    if (json.is_null() || json.text() == "[]") return std::nullopt;
    Object object;
    CsvShapes{.box = form_.box}.read({{std::string{json.text()}}}, {&form_.bbox, 1}, size, object);
    return box_of(object.region);
  }

  [[nodiscard]] Annotations read_objects(const JsonMembers& record, const EncodedImage& image) const {
    Annotations annotations = Annotations::of_objects(frame_of_record(record, image));
    const bool has_classes = !form_.category.name.empty() || !form_.category.id.empty();
    for (std::size_t place = 0; JsonMembers & members : objects_in_record(member(record, form_.objects))) {
      if (is_placeholder_object(members, form_)) continue;
      JsonMembers read = members;
      for (const CarriedKey& carried : set_->carried_of_objects) {
        note_number_list({carried.key, member(members, carried.key)}, annotations);
        std::erase_if(read, [&](const JsonView::Member& one) { return one.key == carried.key; });
      }
      Object object = read_coco_geometry(std::move(read), read_box(member(members, form_.bbox), annotations.frame.size),
                                         annotations);
      object.category = has_classes ? find_record_class(categories_, member(members, form_.category.name),
                                                        member(members, form_.category.id))
                                    : categories_.all().front();
      if (!object.category)
        throw InputError{Diagnostic{.message = "an object has no class", .hint = "Fill in its class."}};
      object.record = place++;
      object.has_attributes =
          std::ranges::any_of(set_->carried_of_objects, [](const CarriedKey& one) { return one.key != "id"; });
      object.native = std::move(members);
      annotations.add(std::move(object));
    }
    return annotations;
  }

  std::shared_ptr<const RecordSet> set_;
  const RecordForm& form_;
  Categories categories_;  // Those of INPUT.
  bool in_stored_frame_;
};

}  // namespace

Diagnostic ImageRecord::about(std::string message, std::string hint) const {
  return {.file = std::string{file}, .line = line, .message = std::move(message), .hint = std::move(hint)};
}

std::vector<JsonMembers> objects_in_record(JsonView objects) {
  std::vector<JsonMembers> all;
  if (objects.is_null()) return all;
  const auto malformed = [](std::string message) {
    return InputError{Diagnostic{.kind = DiagnosticKind::malformed_label,
                                 .message = std::move(message),
                                 .hint = "Give each list one entry for each object."}};
  };
  for (const JsonView object : objects.elements()) all.push_back(object.members());
  if (!objects.is_object() && !(objects.is_array() && std::ranges::none_of(all, &JsonMembers::empty)))
    throw malformed(fmt::format("{} is not a list of objects", objects.text().substr(0, 40)));
  std::string_view first;
  for (const auto& [key, list] : objects.members()) {
    if (list.is_null()) continue;
    if (!list.is_array()) throw malformed(fmt::format(R"("{}" of the objects is not a list)", key));
    const std::vector<JsonView> values = list.elements();
    if (values.empty() && (key == "segmentation" || key == "keypoints")) continue;
    if (first.empty()) std::tie(first, all) = std::pair{key, std::vector<JsonMembers>(values.size())};
    if (values.size() != all.size())
      throw malformed(fmt::format(R"(the list "{}" has a length of {}, but "{}" has a length of {})", key,
                                  values.size(), first, all.size()));
    for (std::size_t at = 0; at < all.size(); ++at) all[at].push_back({key, values[at]});
  }
  return all;
}

CategoryRef find_record_class(const Categories& categories, JsonView name, JsonView id) {
  if (const auto number = id.number()) return categories.with_id(static_cast<std::int64_t>(*number));
  return name.is_null() ? nullptr : categories.named(name.string());
}

bool is_placeholder_object(const JsonMembers& object, const RecordForm& form) {
  return (member(object, form.category.id).text() == "-1" || member(object, form.category.name).text() == R"("")" ||
          (form.category.id.empty() && form.category.name.empty())) &&
         member(object, form.bbox).text() == "[0.0,0.0,0.0,0.0]";
}

ClassWeights read_class_weights(JsonView weights, Categories& categories) {
  ClassWeights own;
  const auto add = [&](JsonView label, JsonView value) {
    const double weight = value.is_null() ? 0 : value.number().value_or(-1);
    if (weight < 0 || weight > 1) throw InputError{"a weight must be a number from 0 to 1"};
    const std::string name = read_class_name(label.string());
    if (weight > 0) own[categories.intern(name)->name] += weight;
  };
  const JsonMembers members = weights.members();
  if (member(members, "label").is_array())
    for (const JsonMembers& one : objects_in_record(weights)) add(member(one, "label"), member(one, "weight"));
  else
    for (const auto& [key, value] : members) add(JsonView::parse({key.data() - 1, key.size() + 2}), value);
  return own;
}

std::unique_ptr<Reader> make_record_reader(std::shared_ptr<const RecordSet> set, const Reading& reading) {
  return std::make_unique<RecordReader>(std::move(set), reading);
}

std::string with_nan_as_null(std::string json) {
  if (json.find("NaN") == std::string::npos) return json;
  std::string replaced;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size();) {
    if (!in_string && json.compare(at, 3, "NaN") == 0) {
      replaced += "null";
      at += 3;
      continue;
    }
    const std::size_t length = json[at] == '\\' ? 2 : 1;
    in_string ^= json[at] == '"';
    replaced.append(json, at, length);
    at += length;
  }
  return replaced;
}

}  // namespace augmill
