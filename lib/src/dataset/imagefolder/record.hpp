#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/csv/shapes.hpp"
#include "dataset/json_view.hpp"
#include "dataset/writer.hpp"

// The JSON record of one image, as a line of metadata.jsonl or a KEY.json of WebDataset holds it:
//
//   {"label": "cat", "label_id": 0, "weights": {"cat": 0.7, "dog": 0.3}, "text": "A cat.",
//    "objects": {"bbox": [[1.0, 2.0, 3.5, 4.0]], "category": ["cat"], "category_id": [0], "area": [14.0]}}
//
// `datasets` infers the types from the first records, so all records get the same keys, and a float always has a point.

namespace augmill {

struct Reading;

// It lists the classes with their ids and keypoints, and states the format of the boxes.
inline constexpr std::string_view categories_file = "categories.json";

// The keys that hold a class's name and its id. Either may be empty.
struct ClassKeys {
  std::string name, id;
};

// How a dataset spells its records. A key is empty if no record has it.
struct RecordForm {
  ClassKeys label, category;
  std::string text, objects, bbox, width, height;
  bool lists_labels = false;  // The label is a list of classes.
  bool has_crowds = false;    // The objects have the key iscrowd.
  CsvBox box;
  bool keys_box_parts = false;  // A box is an object such as {"x": 1, "y": 2, "w": 3, "h": 4}.
};

// A key that augmill does not read, and copies to the outputs.
struct CarriedKey {
  std::string key;
  JsonView example;            // A value that is not null, if there is one.
  bool has_fractions = false;  // Some value is a number with a point.
};

struct ImageRecord {
  JsonView json;
  std::string_view file;  // For messages.
  int line = 0;

  [[nodiscard]] Diagnostic about(std::string message, std::string hint) const;
};

struct RecordSet {
  std::deque<std::string> texts;      // What the records view.
  std::vector<ImageRecord> records;   // By Sample::record.
  std::vector<std::string> own_keys;  // Those that the container reads itself, such as file_name.

  // `open_records` fills in the rest. It keeps a `form.label` that is given.
  RecordForm form;
  std::vector<CarriedKey> carried, carried_of_objects;
  std::vector<UnmovableField> unmovable;
  bool has_splits = false;  // A key gives each image its split.

  bool is_joined = false;                                // It has the records of several datasets, and no form.
  std::vector<std::shared_ptr<const RecordSet>> tables;  // Those that were made of CSV files, which its records view.
};

// Adds the categories of a file that `format_categories` wrote, and claims it. Does nothing for any other file.
void read_categories(Reading& reading, File file);
std::string format_categories(const Categories& categories);

// Finds what the keys mean, and sets the dataset's info and reader, and the classes of its samples. The info's `native`
// becomes the result. Throws InputError.
std::shared_ptr<const RecordSet> open_records(Reading& reading, RecordSet set);

// Python writes a missing number as NaN, which is not JSON. It becomes null.
std::string with_nan_as_null(std::string json);

// The members of each object, whether `objects` has parallel lists or is a list itself. Throws InputError.
std::vector<JsonMembers> objects_in_record(JsonView objects);

// Reads {"cat": 0.6, "dog": 0.4} or {"label": ["cat", "dog"], "weight": [0.6, 0.4]}, and adds the classes to the table.
// Throws InputError.
ClassWeights read_class_weights(JsonView weights, Categories& categories);

// For the reader that `open_records` sets.
std::unique_ptr<Reader> make_record_reader(std::shared_ptr<const RecordSet> set, const Reading& reading);

// The class that the keys give, among those that `open_records` has listed. Null if they give none.
CategoryRef find_record_class(const Categories& categories, JsonView name, JsonView id);

// A split without any object gets one like this, so that `datasets` finds the types of the lists. It is no object.
bool is_placeholder_object(const JsonMembers& object, const RecordForm& form);

// Records that were read keep their own keys and box format, unless the user chose the format of OUTPUT.
class RecordWriter {
 public:
  explicit RecordWriter(const WriteRequest& request);

  [[nodiscard]] Capacity capacity() const;

  // Whether the records have the keys and the boxes that `format_categories` describes.
  [[nodiscard]] bool is_standard() const { return is_standard_; }

  [[nodiscard]] bool lists_labels() const { return form_.lists_labels; }

  // Whether the records get this key from those of INPUT.
  [[nodiscard]] bool carries(std::string_view key) const;

  // A text that changes whenever the same labels would give another record.
  [[nodiscard]] std::string describe_form() const;

  // Returns "-1" for no class.
  [[nodiscard]] std::string format_id(const CategoryRef& category) const;

  // Each returns the text between the braces, which may be empty.
  [[nodiscard]] std::string members(const OutputImage& image, const Annotations& annotations) const;
  [[nodiscard]] std::string class_members(const Annotations& annotations) const;

  // A value of the right type, which means nothing, for each member that may be an empty list or lack keys.
  [[nodiscard]] std::string placeholder_members() const;

 private:
  [[nodiscard]] std::string format_objects(std::span<const Object> objects, Size size, bool outlines_boxes) const;

  const DatasetInfo& info_;
  std::shared_ptr<const RecordSet> source_;  // Null for a dataset of another format.
  RecordForm form_;
  LabelContents contents_;  // Of all splits.
  bool is_standard_ = true;
  bool lists_weights_;          // In a tar, five samples must show every key, so the names of classes cannot be keys.
  bool names_are_ids_ = false;  // INPUT gives only numbers, and those stay as they are.
};

}  // namespace augmill
