#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dataset/csv/image_index.hpp"
#include "dataset/csv/table.hpp"
#include "dataset/dataset.hpp"

// The CSV files of a dataset, joined into one table.

namespace augmill {

// What the columns mean. Any other is carried along.
struct CsvColumns {
  std::size_t file = 0;
  std::optional<std::size_t> label, split, width, height;
  std::optional<std::array<std::size_t, 4>> box;  // xmin, ymin, xmax and ymax.
  std::vector<std::size_t> flags;                 // A column of 0 and 1 for each class.
  std::vector<std::size_t> coordinates;           // Others that seem to hold some.
  bool has_fractions = false;                     // Readers of a file without them often take boxes for integers.
  std::vector<std::string> warnings;              // Of columns that may mean more than they are taken for.
};

struct CsvFile {
  std::string name;                  // Relative to INPUT.
  std::vector<std::size_t> columns;  // Those that it has, in its order.
};

struct CsvRecord : CsvRow {
  std::uint32_t file = 0;
};

// A DatasetInfo's `native` points to one.
struct CsvSource {
  std::vector<CsvFile> files;
  std::vector<std::string> header;
  CsvColumns columns;
  std::vector<CsvRecord> records;
  std::vector<std::vector<std::uint32_t>> by_image;  // The records of each Sample::record.
  std::vector<std::uint32_t> file_of_image;          // Also of one without any.

  // "train.csv:12".
  [[nodiscard]] std::string where(const CsvRecord& record) const;
  [[nodiscard]] bool has_box(const CsvRecord& record) const;
};

// The native record of an object. It shares the ownership of its source.
using CsvRecordRef = std::shared_ptr<const CsvRecord>;

// These throw InputError, naming the file and line.

// Checks the header, finds the column of file names, and appends the rows.
void add_csv_file(CsvSource& source, std::string name, std::vector<CsvRow> rows, const ImageIndex& images,
                  const std::string& file_column);

// Once all the files are added.
void find_csv_columns(CsvSource& source, const std::string& label_column);

// The column of that name, in any case.
std::size_t csv_column_named(std::span<const std::string> header, std::string_view name, std::string_view origin);

// 1, 0 or an empty cell. Nothing for other text.
std::optional<bool> csv_flag(std::string_view cell);

// Gives each image of the listing its rows, and from them its split and classes.
Dataset csv_dataset(CsvSource source, const ImageIndex& images, const ReadRequest& request);

Annotations read_csv_boxes(const std::shared_ptr<const CsvSource>& source, const Sample& sample,
                           const EncodedImage& image, bool in_stored_frame);

}  // namespace augmill
