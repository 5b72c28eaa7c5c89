#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

// A class of objects, or of whole images.
struct Category {
  std::optional<std::int64_t> id;  // Only where the format numbers its classes.
  std::string name;
  std::vector<std::string> keypoints;  // Their names, which may be empty.
  std::vector<int> flip_index;         // After a mirror, slot i takes slot flip_index[i]. Empty if that is not known.
  bool is_heading = false;             // It only groups others, as the first category of a Roboflow export does.
  std::any native;                     // The format's own record of it.
};

// Objects share their category, so they can outlive the dataset that they were read from.
using CategoryRef = std::shared_ptr<const Category>;

// The one table of a dataset's categories, in the order in which they were added. Names are cleaned as they come.
class Categories {
 public:
  CategoryRef add(Category category);

  [[nodiscard]] std::span<const CategoryRef> all() const { return all_; }
  [[nodiscard]] bool empty() const { return all_.empty(); }

  // The first that matches; null if there is none.
  [[nodiscard]] CategoryRef with_id(std::int64_t id) const;
  [[nodiscard]] CategoryRef named(std::string_view name) const;

  // Adds it if it is not there.
  CategoryRef intern(std::string_view name);

 private:
  std::vector<CategoryRef> all_;
  std::map<std::int64_t, CategoryRef> by_id_;
  std::map<std::string, CategoryRef, std::less<>> by_name_;
};

// Trims a name, turns no-break spaces into spaces and composes accents, so that names that look the same are equal.
std::string clean_class_name(std::string_view name);

// Throws InputError if a name is too long or has a control character.
void check_class_name(std::string_view name, std::string_view file, int line = 0);

// Returns the clean name of a class in a file. Throws InputError as check_class_name does, and for an empty name.
std::string read_class_name(std::string_view text, std::string_view file = {}, int line = 0);

// For formats that list no classes, and for ids that a list lacks.
CategoryRef unlisted(Category category);

// Whether the table has `count` entries, and undoes itself.
bool is_flip_index(std::span<const int> table, std::size_t count);

}  // namespace augmill
