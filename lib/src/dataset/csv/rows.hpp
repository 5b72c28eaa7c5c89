#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dataset/csv/source.hpp"
#include "dataset/writer.hpp"

namespace augmill {

// Makes the rows of outputs. They have the columns of `header`, and each cell that still holds is as it was read.
class CsvRowMaker {
 public:
  using Cells = std::vector<std::string>;

  explicit CsvRowMaker(const WriteRequest& request);

  // For a dataset of another format, it has the usual header and no records.
  [[nodiscard]] const CsvSource& source() const { return *source_; }
  [[nodiscard]] const Cells& header() const { return header_; }

  // Of the source's columns, those to write. Any column of 0 and 1 brings all of them, as the classes now are.
  [[nodiscard]] std::vector<std::size_t> columns_for(std::span<const std::size_t> own) const;

  // At least one. The cells that name files are left to the caller.
  [[nodiscard]] std::vector<Cells> rows_of(const OutputImage& image, const Annotations& annotations) const;

  [[nodiscard]] std::vector<const CsvRecord*> records_of(const Sample& sample) const;

 private:
  using Records = std::span<const CsvRecord* const>;

  [[nodiscard]] Cells cells_of(const CsvRecord* record) const;
  void set_class(Cells& cells, const Category& category) const;
  [[nodiscard]] Cells shared_cells(Records records) const;
  [[nodiscard]] Cells empty_row(Records records) const;
  [[nodiscard]] std::vector<Cells> object_rows(Records records, const Annotations& annotations) const;
  [[nodiscard]] std::vector<Cells> label_rows(Records records, const Annotations& annotations) const;
  [[nodiscard]] Cells list_row(Records records, const Annotations& annotations) const;
  [[nodiscard]] Cells flag_row(Records records, const Annotations& annotations) const;

  std::shared_ptr<const CsvSource> source_;
  Cells header_;  // The source's, and then a column of 0 and 1 for each new class.
  std::vector<std::size_t> flags_;
  Cells flag_names_;  // The class of each of those, by its column.
  bool changes_classes_;
};

}  // namespace augmill
