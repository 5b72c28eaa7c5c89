#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "augmill/error.hpp"
#include "dataset/csv/rows.hpp"
#include "dataset/indexes.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

// A shard's part has this last column, by which `merge` restores the order of a single run.
constexpr std::string_view order_column = "output_index";

// Mirrored, it writes each of INPUT's files. In the standard layout it writes one for each split.
class CsvWriter final : public Writer {
 public:
  CsvWriter(const WriteRequest& request, bool mirrors)
      : maker_(request), pairs_(request.info.pairs), shard_(request.shard), mirrors_(mirrors) {}

  void place(Sample& sample, std::string_view name) const override {
    if (!mirrors_) place_sample(sample, name, split_folder("images/", sample));
  }

  [[nodiscard]] std::optional<Capacity> capacity() const override {
    return maker_.source().files.empty() ? std::optional{Capacity{.boxes = true}} : std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> index_paths(std::span<const Sample> samples) const override {
    std::vector<std::string> paths;
    for (const Table& table : tables(samples)) paths.push_back(table.path);
    return paths;
  }

  void write_indexes(std::span<const Sample> samples, const CompletedOutputs& outputs,
                     const WriteFile& write) const override {
    for (const Table& table : tables(samples)) {
      const auto format_rows = [&](const OutputImage& image, Annotations& annotations) {
        const auto paths = path_cells(image, table);
        std::vector<std::string> lines;
        for (CsvRowMaker::Cells& cells : maker_.rows_of(image, annotations)) {
          for (const auto& [column, path] : paths) cells[column] = path;
          lines.push_back(line_of(cells, table, std::to_string(image.index)));
        }
        return lines;
      };
      write(table.path, [&](const Append& append) {
        append(line_of(table.header, table, order_column));
        outputs.format_records(table.wanted, format_rows, append);
      });
    }
  }

 private:
  struct Table {
    std::string path;
    std::vector<std::size_t> columns;
    CompletedOutputs::Filter wanted;
    CsvRowMaker::Cells header;  // Of all the source's columns.
  };

  [[nodiscard]] std::vector<Table> tables(std::span<const Sample> samples) const {
    const CsvSource& source = maker_.source();
    std::vector<Table> all;
    const auto add = [&](std::string_view stem, std::span<const std::size_t> columns, CompletedOutputs::Filter wanted) {
      all.push_back({shard_path(fmt::format("{}.csv", stem), shard_), maker_.columns_for(columns), std::move(wanted),
                     maker_.header()});
    };
    if (mirrors_) {
      for (std::size_t file = 0; file < source.files.size(); ++file) {
        const CsvFile& own = source.files[file];
        add(without_extension(own.name), own.columns, [&source, file](const Sample& sample) {
          return sample.record != Sample::no_record && source.file_of_image[sample.record] == file;
        });
        for (std::size_t at = 0; at < own.columns.size(); ++at) all.back().header[own.columns[at]] = own.header[at];
      }
      return all;
    }
    std::vector<std::size_t> columns(source.header.size());
    std::iota(columns.begin(), columns.end(), 0);
    for (const Split split : splits_in(samples))
      add(name_of(split), columns, [split](const Sample& sample) { return sample.split == split; });
    return all;
  }

  // In the manner of the input's cell, which the user's own loader expects, unless that led out of the dataset.
  [[nodiscard]] static std::string path_like(std::string_view old, const std::string& path, const Table& table) {
    const std::string cell = with_slashes(old), folder = folder_prefix(cell);
    if (cell.empty() || !('/' + folder_prefix(path)).ends_with('/' + folder.substr(folder.starts_with("./") ? 2 : 0)))
      return path_cell(std::filesystem::path{path}.lexically_relative(folder_of(table.path)));
    return path_cell(fmt::format("{}{}", folder, is_image_name(cell) ? base_name(path) : file_stem(path)));
  }

  // The cells that name the output's files, by their columns.
  [[nodiscard]] std::map<std::size_t, std::string> path_cells(const OutputImage& image, const Table& table) const {
    const CsvSource& source = maker_.source();
    const Sample& sample = image.sample;
    const auto records = maker_.records_of(sample);
    // An image without a row is named as the others are.
    const bool has_example = mirrors_ || !records.empty();
    const CsvRow& example = !records.empty() ? *records.front() : has_example ? first_record_of(sample) : no_row_;
    std::map<std::size_t, std::string> cells;
    const auto set = [&](std::size_t column, const std::string& path, bool keeps_manner) {
      cells[column] = path_like(keeps_manner ? example[column] : "", path, table);
    };
    const auto set_companion = [&](std::size_t column, const std::string& path, File input) {
      set(column, path, mirrors_ && input && folder_of(path) == folder_of(input.name()));
    };
    set(source.columns.file, image.path, mirrors_);
    for (const std::size_t column : source.columns.aliases) set(column, image.path, true);
    if (const auto& column = source.columns.mask) {
      cells[*column] = "";
      if (!sample.label_files.empty())
        set_companion(*column, sample.label_files.front().output_for(image.path), sample.label_files.front().file);
    }
    for (const std::size_t column : source.columns.pairs) {
      cells[column] = "";
      const auto file = source.paired_files.find({sample.record, column});
      for (std::size_t pair = 0; file != source.paired_files.end() && pair < sample.pairs.size(); ++pair)
        if (sample.pairs[pair] == file->second)
          set_companion(column, paired_path(image.path, pairs_[pair], file->second.name()), file->second);
    }
    return cells;
  }

  [[nodiscard]] const CsvRow& first_record_of(const Sample& sample) const {
    const CsvSource& source = maker_.source();
    const auto first =
        std::ranges::lower_bound(source.records, source.file_of_image[sample.record], {}, &CsvRecord::file);
    return first == source.records.end() ? no_row_ : *first;
  }

  [[nodiscard]] std::string line_of(const CsvRowMaker::Cells& all, const Table& table, std::string_view order) const {
    CsvRowMaker::Cells cells;
    for (const std::size_t column : table.columns) cells.push_back(all[column]);
    if (maker_.source().joins_class_to_file && table.columns.size() > 1 && table.columns[1] == 1) {
      cells[0] += '_' + cells[1];
      cells.erase(cells.begin() + 1);
    }
    if (shard_.count > 1) cells.emplace_back(order);
    return format_csv_row(cells);
  }

  CsvRowMaker maker_;
  const std::vector<ImagePair>& pairs_;
  CsvRow no_row_;
  Shard shard_;
  bool mirrors_;
};

}  // namespace

std::unique_ptr<Writer> make_csv_writer(const WriteRequest& request) {
  return std::make_unique<CsvWriter>(request, false);
}

std::unique_ptr<Writer> make_csv_mirror(const WriteRequest& request) {
  return std::make_unique<CsvWriter>(request, true);
}

void merge_csv_files(std::span<const File> parts, const Append& append) {
  std::string header;
  std::multimap<double, std::string> lines;
  for (const File part : parts) {
    std::vector<CsvRow> rows = parse_own_csv(part.text(), part.name());
    if (rows.empty() || rows.front().cells.back() != order_column)
      throw csv_error(part.name(), 1, "the file is not as its shard wrote it", "Run that shard again.");
    for (const CsvRow& row : rows) {
      const std::string line = format_csv_row(std::span{row.cells}.first(row.cells.size() - 1));
      if (&row == rows.data())
        header = line;
      else if (const auto order = parse_number(row.cells.back()))
        lines.emplace(*order, line);
      else
        throw csv_error(part.name(), row.line, fmt::format("the row has no {}", order_column), "Run that shard again.");
    }
  }
  append(header);
  for (const auto& [order, line] : lines) append(line);
}

}  // namespace augmill
