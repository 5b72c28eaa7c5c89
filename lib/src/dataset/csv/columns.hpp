#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/csv/source.hpp"

// Finds what the columns of a table mean. Each step takes the columns that it reads, and leaves the rest to the next.

namespace augmill {

class FreeColumns {
 public:
  using Columns = std::vector<std::size_t>;

  // Each record knows its image by now.
  FreeColumns(CsvSource& source, Reading& reading);

  [[nodiscard]] CsvSource& source() const { return source_; }
  [[nodiscard]] Reading& reading() const { return reading_; }

  // Its name in lower case and without punctuation: "xmin" for "X_min".
  [[nodiscard]] const std::string& key(std::size_t column) const { return keys_[column]; }

  [[nodiscard]] bool is_free(std::size_t column) const { return is_free_[column]; }
  [[nodiscard]] Columns where(const std::function<bool(std::size_t)>& fits) const;
  [[nodiscard]] Columns all() const;

  // Those whose key is among the words of `keys`.
  [[nodiscard]] Columns called(std::string_view keys) const;

  std::size_t take(std::size_t column);

  // The first record whose cell has a value that passes `fits`. Null if there is none.
  template <class Fits>
  [[nodiscard]] const CsvRecord* find(std::size_t column, const Fits& fits) const {
    const auto found = std::ranges::find_if(source_.records, [&](const CsvRecord& record) {
      return !is_missing_value(record[column]) && fits(record[column]);
    });
    return found == source_.records.end() ? nullptr : &*found;
  }

  // The first value of the column, or an empty view.
  [[nodiscard]] std::string_view first(std::size_t column) const;

  // Whether the column has values, and they all pass `fits`.
  template <class Fits>
  [[nodiscard]] bool holds(std::size_t column, const Fits& fits) const {
    return !first(column).empty() && !find(column, [&](std::string_view cell) { return !fits(cell); });
  }

  [[nodiscard]] bool holds_flags(std::size_t column) const;

  // Whether the column has values, and at least half of them pass `fits`. A few slips then fail only their images.
  [[nodiscard]] bool mostly_holds(std::size_t column, const std::function<bool(std::string_view)>& fits) const;

 private:
  CsvSource& source_;
  Reading& reading_;
  std::vector<std::string> keys_;
  std::vector<bool> is_free_;
};

// Fills in source.columns, the classes of the records, and the dataset's categories. Throws InputError.
void find_csv_columns(CsvSource& source, Reading& reading);

// Its steps.
void find_group_columns(FreeColumns& free);
void find_split_columns(FreeColumns& free);
void find_shape_columns(FreeColumns& columns);
void find_class_columns(FreeColumns& columns, bool may_list_classes);

// Whether a key is the usual name of a column of classes.
bool is_class_key(std::string_view key);

// Whether a column is named for left or right, which a mirror swaps.
bool is_side_key(std::string_view name);

// "R" for "L", and "left" for "right". Any other cell is returned as it is.
std::string_view other_side(std::string_view cell);

// Whether a column's name is the usual one for captions.
bool is_caption_key(std::string_view name);

// The split that a record's cells give, if any. `by_folder` is that of its image's folder.
std::optional<Split> stated_split(const CsvSource& source, const CsvRecord& record, Split by_folder);

// Empty if the record's cells name no group.
std::string stated_group(const CsvSource& source, const CsvRecord& record);

}  // namespace augmill
