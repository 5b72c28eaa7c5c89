// Finds what the keys of a dataset's records mean. Each key is read, carried, or holds coordinates that cannot move.

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/coco/catalogue.hpp"
#include "dataset/csv/coordinates.hpp"
#include "dataset/extra_fields.hpp"
#include "dataset/imagefolder/record_tables.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

// The keys of all records, or of all objects, in the order of their first appearance.
class KeySurvey {
 public:
  struct Key : CarriedKey {
    const ImageRecord* record = nullptr;  // That of the example.
    bool has_coordinates = false, has_lists = false, has_strings = false, has_others = false;
  };

  void add(const JsonMembers& members, const ImageRecord& record) {
    constexpr std::size_t most_keys = 1000;  // Every output gets every key.
    for (const auto& [name, value] : members) {
      const auto [place, is_new] = places_.try_emplace(name, keys.size());
      if (is_new) keys.emplace_back().key = name;
      if (keys.size() > most_keys)
        throw InputError{record.about(fmt::format("the records have more than {} different keys", most_keys),
                                      "Give every record the same keys.")};
      add_value(keys[place->second], value, record);
    }
  }

  // Removes the first key that fits, and returns its name. Returns an empty name if none fits.
  template <class Fits>
  std::string take_if(const Fits& fits) {
    const auto found = std::ranges::find_if(keys, fits);
    if (found == keys.end()) return {};
    std::string name = std::move(found->key);
    keys.erase(found);
    return name;
  }

  std::string take(std::string_view name) {
    return take_if([&](const Key& one) { return one.key == name; });
  }

  std::vector<Key> keys;

 private:
  static void add_value(Key& key, JsonView value, const ImageRecord& record) {
    if (value.is_null()) return;
    if (key.example.is_null() || key.example.text() == "[]")
      std::tie(key.example, key.record) = std::pair{value, &record};
    key.has_lists |= value.is_array();
    if (key.has_coordinates) return;
    key.has_coordinates = holds_coordinates({key.key, value});
    for (const JsonView part : value.is_array() ? value.elements() : std::vector{value}) {
      key.has_strings |= part.is_string();
      if (part.is_string() || part.is_null()) continue;
      const std::optional<double> number = part.number();
      key.has_others |= !number || *number != static_cast<double>(static_cast<std::int64_t>(*number));
      key.has_fractions |= number && part.text().find('.') != std::string_view::npos;
    }
  }

  std::map<std::string_view, std::size_t> places_;
};

std::string squeezed_key(std::string_view key) { return join(name_words(key), "", std::identity{}); }

bool is_box_key(std::string_view key) { return has_word(key, box_words) && names_coordinates(key); }

bool holds_record_objects(const KeySurvey::Key& key) {
  const std::vector<JsonView> list = key.example.elements();
  const bool has_shapes =
      std::ranges::any_of((list.empty() ? key.example : list.front()).members(), [&](const JsonView::Member& one) {
        return (is_box_key(one.key) || one.key == "segmentation") && (!list.empty() || one.value.is_array());
      });
  return has_shapes || (key.key == "objects" && key.example.text() == "[]");
}

// COCO's x, y and visibility for each point.
bool are_keypoint_triples(const std::vector<JsonView>& values) {
  for (std::size_t at = 2; at < values.size(); at += 3)
    if (const double flag = values[at].number().value_or(-1); flag != 0 && flag != 1 && flag != 2) return false;
  return values.size() % 3 == 0;
}

class RecordOpener {
 public:
  RecordOpener(Reading& reading, RecordSet set)
      : reading_(reading), info_(reading.dataset.info), set_(std::move(set)), form_(set_.form) {}

  std::shared_ptr<const RecordSet> open() && {
    const bool is_described = !info_.categories.empty();
    for (const ImageRecord& record : set_.records) of_images_.add(record.json.members(), record);
    for (const std::string& key : set_.own_keys) of_images_.take(key);
    form_.objects =
        of_images_.take_if([](const Key& one) { return one.key == "objects" && holds_record_objects(one); });
    if (form_.objects.empty()) form_.objects = of_images_.take_if(holds_record_objects);
    form_.text = take_caption_key();
    if (form_.objects.empty()) read_labels();
    read_scalars();
    if (!form_.objects.empty()) read_objects(is_described);
    carry(of_images_, set_.carried);
    carry(of_objects_, set_.carried_of_objects);

    info_.has_captions = !form_.text.empty();
    info_.lists_categories = !form_.objects.empty() || !form_.label.name.empty() || !form_.label.id.empty();
    if (info_.lists_categories || info_.class_doubt)
      info_.kind = form_.objects.empty() ? LabelKind::classes : LabelKind::objects;
    else if (info_.kind == LabelKind::none && info_.has_captions)
      info_.kind = LabelKind::captions;
    auto shared = std::make_shared<const RecordSet>(std::move(set_));
    info_.native = shared;
    reading_.dataset.reader = make_record_reader(shared, reading_);
    return shared;
  }

 private:
  using Key = KeySurvey::Key;

  std::string take_caption_key() {
    const auto is_caption = [](const Key& one) { return is_caption_key(one.key) && one.has_strings && !one.has_lists; };
    const std::string text = of_images_.take_if([&](const Key& one) { return one.key == "text" && is_caption(one); });
    return text.empty() ? of_images_.take_if(is_caption) : text;
  }

  // One key of names and one of numbers may both give the class. Returns why any other choice is in doubt.
  std::optional<Diagnostic> take_class_keys(KeySurvey& survey, ClassKeys& keys, bool of_objects) {
    const std::string& asked = reading_.input.label_column;
    const auto gives_classes = [&](const Key& one) {
      if (!asked.empty()) return one.key == asked;
      const std::string key = squeezed_key(one.key);
      return (is_class_key(key) || (of_objects && key == "name")) && !one.has_others &&
             !(of_objects && one.has_lists) && !one.example.is_null();
    };
    std::vector<Key> found;
    std::ranges::copy_if(survey.keys, std::back_inserter(found), gives_classes);
    if (found.empty() && !asked.empty() && asked != "none")
      throw InputError{
          set_.records.front().about(fmt::format(R"(no {} has the key "{}")", of_objects ? "object" : "record", asked),
                                     fmt::format("Give --label-column one of: {}.",
                                                 join(survey.keys, ", ", [](const Key& one) { return one.key; })))};
    if (found.empty()) return std::nullopt;
    candidates_ = join(found, " or ", [](const Key& one) { return '"' + one.key + '"'; });
    if (found.size() > 2 || (found.size() == 2 && (found[0].has_strings == found[1].has_strings ||
                                                   found[0].has_lists != found[1].has_lists)))
      return doubt_of_keys(*found[0].record, found[0].key);
    for (const Key& one : found) (one.has_strings || one.has_others ? keys.name : keys.id) = survey.take(one.key);
    form_.lists_labels = found[0].has_lists;
    return std::nullopt;
  }

  [[nodiscard]] Diagnostic doubt_of_keys(const ImageRecord& record, const std::string& likeliest) const {
    Diagnostic doubt =
        record.about(fmt::format("the class could be in {}", candidates_), "Choose a key with --label-column.");
    Input retry = reading_.retry;
    retry.label_column = likeliest;
    doubt.retry = std::make_shared<const Input>(std::move(retry));
    return doubt;
  }

  // Null for an empty name or a negative number, which is how `datasets` marks an image without a class.
  CategoryRef intern_class(const ClassKeys& keys, JsonView name, JsonView id, const ImageRecord& record) {
    const bool has_name = !name.is_null() && !trimmed(name.string()).empty();
    if (id.number().value_or(has_name ? 0 : -1) < 0) return nullptr;
    const auto clean_name = [&] { return read_class_name(name.string(), record.file, record.line); };
    CategoryRef known = find_record_class(info_.categories, name, id);
    if (known && has_name && known->name != name.string() && known->name != clean_name())
      throw UsageError{keys.name.empty() || keys.id.empty() || is_listed_
                           ? record.about(fmt::format(R"(the class {} is "{}" here, but "{}" in {})", id.text(),
                                                      name.string(), known->name, categories_file),
                                          "Correct one of the two files.")
                           : doubt_of_keys(record, keys.name)};
    if (known) return known;
    if (!id.number()) return info_.categories.intern(clean_name());
    const auto number = static_cast<std::int64_t>(*id.number());
    // Several numbers for one name are no ids of classes.
    if (has_name && info_.categories.named(clean_name())) throw UsageError{doubt_of_keys(record, keys.name)};
    return info_.categories.add({.id = number, .name = has_name ? clean_name() : std::to_string(number)});
  }

  void read_labels() {
    if (form_.label.id.empty())
      info_.class_doubt = take_class_keys(of_images_, form_.label, false);
    else
      for (const std::string& key : {form_.label.name, form_.label.id}) of_images_.take(key);
    if (form_.label.name.empty() && form_.label.id.empty()) return;
    const std::string weights =
        of_images_.take_if([](const Key& one) { return one.key == "weights" && one.example.is_object(); });
    const auto list_of = [](JsonView value) { return value.is_array() ? value.elements() : std::vector{value}; };
    for (Sample& sample : reading_.dataset.samples) {
      if (sample.record == Sample::no_record) continue;
      const ImageRecord& record = set_.records[sample.record];
      const JsonMembers members = record.json.members();
      std::vector<JsonView> names = list_of(member(members, form_.label.name)),
                            ids = list_of(member(members, form_.label.id));
      names.resize(std::max(names.size(), ids.size()));
      ids.resize(names.size());
      for (std::size_t at = 0; at < names.size(); ++at)
        if (CategoryRef category = intern_class(form_.label, names[at], ids[at], record);
            category && std::ranges::count(sample.classes, category) == 0)
          sample.classes.push_back(std::move(category));
    }
    // The classes have their ids by now.
    for (const Sample& sample : reading_.dataset.samples)
      if (!weights.empty() && sample.record != Sample::no_record) {
        const ImageRecord& record = set_.records[sample.record];
        try {
          reading_.dataset.weights[sample.image_key()] =
              read_class_weights(member(record.json.members(), weights), info_.categories);
        } catch (const InputError& error) {
          throw InputError{error.about(record.file, record.line)};
        }
      }
  }

  void read_scalars() {
    std::vector<std::string> scalars;
    for (const Key& key : of_images_.keys)
      if (!key.has_lists && !key.example.is_object() && !key.key.empty()) scalars.push_back(key.key);
    for (const std::string& key : read_splits_and_groups(reading_, set_, scalars)) {
      of_images_.take(key);
      set_.has_splits = reading_.states_splits = true;
    }
    of_images_.take(form_.width);
    of_images_.take(form_.height);
  }

  template <class Visit>
  void for_each_object(const Visit& visit) const {
    for (const ImageRecord& record : set_.records) {
      std::vector<JsonMembers> objects;
      try {
        objects = objects_in_record(member(record.json.members(), form_.objects));
      } catch (const InputError&) {
        continue;  // It fails by name when it is read.
      }
      for (const JsonMembers& object : objects) visit(object, record);
    }
  }

  void read_objects(bool is_described) {
    for_each_object([&](const JsonMembers& object, const ImageRecord& record) { of_objects_.add(object, record); });
    form_.bbox = of_objects_.take("bbox");
    if (form_.bbox.empty()) form_.bbox = of_objects_.take_if([](const Key& one) { return is_box_key(one.key); });
    if (const auto doubt = take_class_keys(of_objects_, form_.category, true)) throw UsageError{*doubt};
    if (form_.category.name.empty() && form_.category.id.empty()) info_.categories = only_class();

    bool has_triples = true;
    std::map<CategoryRef, std::size_t> keypoint_counts;
    for_each_object([&](const JsonMembers& object, const ImageRecord& record) {
      CategoryRef category =
          intern_class(form_.category, member(object, form_.category.name), member(object, form_.category.id), record);
      const std::vector<JsonView> values = member(object, "keypoints").elements();
      if (values.empty() || is_placeholder_object(object, form_)) return;
      has_triples &= are_keypoint_triples(values);
      std::size_t& count = keypoint_counts[category || info_.categories.empty() ? category : info_.categories.all()[0]];
      count = std::max(count, values.size() / 3);
    });
    if (!settle_record_boxes(reading_, set_, is_described))
      throw InputError{set_.records.front().about(
          fmt::format(R"("{}" of "{}" is not four numbers for each object)", form_.bbox, form_.objects),
          fmt::format("Convert the boxes, or give --ignore-column {}.", form_.objects))};

    // Beside boxes in fractions, nothing says which units the points have.
    if (!form_.box.units.are_fractions) {
      of_objects_.take("segmentation");
      if (has_triples && !of_objects_.take("keypoints").empty()) add_keypoint_slots(keypoint_counts);
    }
    form_.has_crowds = !of_objects_.take("iscrowd").empty();
    for (const char* key : {"area", "score", "num_keypoints"}) of_objects_.take(key);
  }

  static Categories only_class() {
    Categories categories;
    categories.intern("object");
    return categories;
  }

  // Keypoints that no file names get empty names.
  void add_keypoint_slots(std::map<CategoryRef, std::size_t>& counts) {
    const Categories before = std::exchange(info_.categories, {});
    for (const CategoryRef& old : before.all()) {
      Category category = *old;
      if (category.keypoints.empty()) category.keypoints.resize(counts[old]);
      info_.categories.add(std::move(category));
    }
  }

  void carry(const KeySurvey& survey, std::vector<CarriedKey>& carried) {
    for (const Key& key : survey.keys) {
      carried.push_back(key);
      if (key.has_coordinates)
        add_unmovable(set_.unmovable, key.key, key.record->file, [&] { return key.record->line; });
    }
  }

  Reading& reading_;
  DatasetInfo& info_;
  RecordSet set_;
  RecordForm& form_;
  KeySurvey of_images_, of_objects_;
  std::string candidates_;                      // The keys that may give the class, for a message.
  bool is_listed_ = !info_.categories.empty();  // A file lists the classes.
};

}  // namespace

void read_categories(Reading& reading, File file) try {
  if (!file || reading.claims.role(file) == Role::ignored ||
      file.text_head().find(R"("box_format")") == std::string::npos)
    return;
  reading.claims.claim(file, Role::config);
  const std::string text = file.text(max_config_bytes);
  const JsonMembers members = JsonView::parse(text).members();
  if (member(members, "box_format").string() != "xywh")
    throw InputError{Diagnostic{.message = R"(the box_format is not "xywh")",
                                .hint = "Write xywh there, and give any other format with --box-format."}};
  Categories table;
  const auto catalogue = parse_coco(
      fmt::format(R"({{"images":[],"categories":{}}})", member(members, "classes").text()), file.name(), table);
  for (const CategoryRef& listed : table.all()) {
    Category category = *listed;
    category.native.reset();
    reading.dataset.info.categories.add(std::move(category));
  }
} catch (const InputError& error) {
  throw InputError{error.about(file.name())};
}

std::shared_ptr<const RecordSet> open_records(Reading& reading, RecordSet set) {
  return RecordOpener{reading, std::move(set)}.open();
}

}  // namespace augmill
