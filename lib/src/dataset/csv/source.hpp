#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dataset/csv/shapes.hpp"
#include "dataset/csv/table.hpp"
#include "dataset/dataset.hpp"
#include "dataset/writer.hpp"

// The CSV files of a dataset, joined into one table.

namespace augmill {

struct Reading;

struct CsvSplitColumn {
  std::size_t column = 0;
  std::optional<Split> flag;  // The split that a true cell stands for. Without it, the cells are names of splits.
};

// What the columns mean. Any other column is carried.
struct CsvColumns {
  std::size_t file = 0;
  std::vector<std::size_t> aliases;          // They name the row's image too, as an id beside a path does.
  std::optional<std::size_t> mask;           // It names the image's mask.
  std::vector<std::size_t> pairs;            // They name paired images.
  std::optional<std::size_t> width, height;  // Of the image.
  std::vector<CsvSplitColumn> splits;
  std::vector<std::size_t> groups;  // The first that has a value counts.
  std::vector<std::size_t> sides;   // Left or right, which a mirror swaps.

  std::optional<std::size_t> caption, label;
  std::optional<CsvList> label_list;     // If a cell of `label` may hold several classes.
  std::vector<std::size_t> label_twins;  // They follow from the class, as class_id does from class_name.
  std::vector<std::size_t> flags;        // A column of 0 and 1 for each class.

  CsvShapes shapes;
  std::vector<std::size_t> unmovable;  // Coordinates that are none of the shapes.
};

struct CsvFile {
  std::string name;                  // Relative to INPUT.
  std::vector<std::size_t> columns;  // Those that it has, in its order.
  std::vector<std::string> header;   // Its own spelling of each.
  std::size_t header_line = 1;
  std::optional<Split> split;  // By its name or its folder's.
};

struct CsvRecord : CsvRow {
  std::uint32_t file = 0;
  std::uint32_t image = 0;  // The Sample::record of its image.
  std::vector<CategoryRef> classes;
};

// A DatasetInfo's `native` points to one.
struct CsvSource {
  std::vector<CsvFile> files;
  std::vector<std::string> header;
  CsvColumns columns;
  bool joins_class_to_file = false;  // The first two columns are written as one: "a.jpg_Fish".

  std::vector<CsvRecord> records;
  std::vector<std::vector<std::uint32_t>> by_image;      // The records of each Sample::record.
  std::vector<std::uint32_t> file_of_image;              // Also of an image without records.
  std::map<std::string, std::uint32_t> record_of_class;  // A record of each class.
  std::optional<std::uint32_t> background;               // A record that shows how the table says "no objects".
  std::map<std::pair<std::uint32_t, std::size_t>, File> paired_files;  // By image and column.

  [[nodiscard]] std::string_view name_of(std::size_t column) const;
  [[nodiscard]] InputError error(const CsvRecord& record, std::string message, std::string hint) const;

  // Names the header of the first file that has the column.
  [[nodiscard]] Diagnostic about(std::size_t column, std::string message, std::string hint) const;
};

// The native record of an object. It shares the ownership of its source.
using CsvRecordRef = std::shared_ptr<const CsvRecord>;

// Finds the header and the column of images, and appends the rows without the ignored columns. Throws InputError.
void add_csv_file(CsvSource& source, std::string name, std::vector<CsvRow> rows, Reading& reading);

// The column of that name, in any case.
std::optional<std::size_t> find_csv_column(std::span<const std::string> header, std::string_view name);

// The same for the argument of a flag. Throws InputError if there is no such column.
std::size_t require_csv_column(std::span<const std::string> header, std::string_view name, std::string_view file);

// Whether a header suits a column of images or of masks.
bool is_image_header(std::string_view name);
bool is_mask_header(std::string_view name);

// The place of the "_" in a cell such as "a.jpg_Fish", if it is one.
std::optional<std::size_t> find_joined_class(std::string_view cell);

// 2 if the cell is the file's name or its end, 1 if the cell has further folders before that name, and otherwise 0.
int rank_path(std::string_view cell, File file);

// Reads the table's samples, classes and masks into the dataset, and sets its reader. Throws InputError.
void open_csv_source(CsvSource source, Reading& reading);

std::unique_ptr<Writer> make_csv_writer(const WriteRequest& request);
std::unique_ptr<Writer> make_csv_mirror(const WriteRequest& request);
void merge_csv_files(std::span<const File> parts, const Append& append);

}  // namespace augmill
