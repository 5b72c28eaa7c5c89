#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "augmill/error.hpp"
#include "dataset/csv/format.hpp"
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
  CsvWriter(const WriteRequest& request, bool mirrors) : maker_(request), shard_(request.shard), mirrors_(mirrors) {}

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
        const std::string file = path_cell(file_cell(image, table));
        std::vector<std::string> lines;
        for (CsvRowMaker::Cells& cells : maker_.rows_of(image, annotations)) {
          cells[maker_.source().columns.file] = file;
          lines.push_back(line_of(cells, table, std::to_string(image.index)));
        }
        return lines;
      };
      write(table.path, [&](const Append& append) {
        append(line_of(maker_.header(), table, order_column));
        outputs.format_records(table.wanted, format_rows, append);
      });
    }
  }

 private:
  struct Table {
    std::string path;
    std::vector<std::size_t> columns;
    CompletedOutputs::Filter wanted;
  };

  [[nodiscard]] std::vector<Table> tables(std::span<const Sample> samples) const {
    const CsvSource& source = maker_.source();
    std::vector<Table> all;
    const auto add = [&](std::string_view stem, std::span<const std::size_t> columns, CompletedOutputs::Filter wanted) {
      all.push_back({shard_path(fmt::format("{}.csv", stem), shard_), maker_.columns_for(columns), std::move(wanted)});
    };
    if (mirrors_) {
      for (std::size_t file = 0; file < source.files.size(); ++file)
        add(without_extension(source.files[file].name), source.files[file].columns,
            [&source, file](const Sample& sample) { return source.file_of_image[sample.record] == file; });
      return all;
    }
    std::vector<std::size_t> columns(source.header.size());
    std::iota(columns.begin(), columns.end(), 0);
    for (const Split split : splits_in(samples))
      add(name_of(split), columns, [split](const Sample& sample) { return sample.split == split; });
    return all;
  }

  // In the manner of the input's cell, which the user's own loader expects, unless that led out of the dataset.
  [[nodiscard]] std::string file_cell(const OutputImage& image, const Table& table) const {
    if (!mirrors_) return image.path;
    std::string from_table = std::filesystem::path{image.path}.lexically_relative(folder_of(table.path));
    const auto records = maker_.records_of(image.sample);
    if (records.empty()) return from_table;
    const std::string cell = with_slashes((*records.front())[maker_.source().columns.file]);
    const std::string folder = folder_prefix(cell), own = '/' + folder_prefix(image.path);
    if (!own.ends_with('/' + folder.substr(folder.starts_with("./") ? 2 : 0))) return from_table;
    const std::string_view name = last_part(image.path);
    return fmt::format("{}{}", folder, format_by_name(cell) ? name : without_extension(name));
  }

  [[nodiscard]] std::string line_of(const CsvRowMaker::Cells& all, const Table& table, std::string_view order) const {
    CsvRowMaker::Cells cells;
    for (const std::size_t column : table.columns) cells.push_back(all[column]);
    if (shard_.count > 1) cells.emplace_back(order);
    return format_csv_row(cells);
  }

  CsvRowMaker maker_;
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

void merge_csv_files(std::span<const std::filesystem::path> parts, const Append& append) {
  std::string header;
  std::multimap<double, std::string> lines;
  for (const std::filesystem::path& part : parts) {
    std::vector<CsvRow> rows = parse_own_csv(read_text(part, part.native()), part.native());
    if (rows.empty() || rows.front().cells.back() != order_column)
      throw InputError{fmt::format("{}: is not as a shard writes it; run that shard again", part.native())};
    for (const CsvRow& row : rows) {
      const std::string line = format_csv_row(std::span{row.cells}.first(row.cells.size() - 1));
      if (&row == rows.data())
        header = line;
      else if (const auto order = parse_number(row.cells.back()))
        lines.emplace(*order, line);
      else
        throw InputError{fmt::format("{}:{}: has no {}; run that shard again", part.native(), row.line, order_column)};
    }
  }
  append(header);
  for (const auto& [order, line] : lines) append(line);
}

}  // namespace augmill
