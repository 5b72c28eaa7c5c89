// Detects tables of labels, and chooses those that make up the dataset.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "dataset/csv/source.hpp"
#include "dataset/formats.hpp"
#include "dataset/layout/file_kinds.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

// Enough to hold a whole row below the header, however wide that is.
std::vector<CsvRow> first_rows(const Evidence& evidence) {
  std::vector<CsvRow> rows = skim_csv(evidence.head);
  for (std::size_t count = 1 << 16, got = evidence.head.size();
       rows.size() <= 2 && 2 * got >= count && count < 1 << 25;) {
    const std::string head = evidence.file.text_head(count *= 8);
    got = head.size();
    rows = skim_csv(head);
  }
  return rows;
}

// A bare number matches an image too easily, so it counts only under a header that says what it is.
bool names_images(std::span<const CsvRow> rows, File file, const ImageIndex& images) {
  const std::string folder = folder_prefix(file.name());
  const bool needs_extension = is_class_list(file.name()) && !has_word(file_stem(file.name()), "labels");
  std::vector<bool> is_for_images;
  for (const CsvRow& row : rows) {
    is_for_images.resize(std::max(is_for_images.size(), row.cells.size()));
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::string_view cell = row[column].substr(0, find_joined_class(row[column]).value_or(row[column].size()));
      if ((!parse_number(cell) || is_for_images[column]) && (!needs_extension || is_image_name(cell)) &&
          !images.find(cell, folder).empty())
        return true;
      if (&row < rows.data() + 8 && is_image_header(cell)) is_for_images[column] = true;  // A title may come first.
    }
  }
  return false;
}

// Under any other header, it takes a column of numbers that names most of the images, or very many.
bool numbers_images(std::span<const CsvRow> rows, File file, const ImageIndex& images) {
  constexpr std::size_t least_images = 8, enough_images = 64;
  const std::size_t needed = std::clamp(images.images().size() * 3 / 4, least_images, enough_images);
  const std::string folder = folder_prefix(file.name());
  for (std::size_t column = 0; column < rows.front().cells.size() && rows.size() > needed; ++column) {
    const std::string_view header = rows.front()[column];
    if (header.empty() || parse_number(header) || counts_training_steps(header)) continue;
    std::set<std::uint32_t> named;
    for (const CsvRow& row : rows.subspan(1))
      if (const auto found = images.find(row[column], folder); !found.empty()) named.insert(found.front());
    if (named.size() >= needed) return true;
  }
  return false;
}

bool has_shape_header(std::span<const CsvRow> rows) {
  return !rows.empty() && std::ranges::any_of(rows.front().cells, [](const std::string& name) {
    return has_word(name, "x xmin bbox boxes encoded encodedpixels rle segmentation annotations");
  });
}

// A table of labels names images, which one of a training's results does not. A single column is a list of images.
// A table of train with shapes, or one that has lost its rows, is detected too, so that it refuses the run.
bool detect_csv(const Evidence& evidence) {
  if (imagefolder_format.detect(evidence)) return false;
  const std::vector<CsvRow> rows = first_rows(evidence);
  if (std::ranges::none_of(rows, [](const CsvRow& row) { return row.cells.size() > 1; })) return false;
  const std::string_view stem = file_stem(evidence.file.name());
  return names_images(rows, evidence.file, evidence.images) || numbers_images(rows, evidence.file, evidence.images) ||
         (split_in_words(stem) == Split::train && has_shape_header(rows)) ||
         (rows.size() == 1 && has_word(stem, "train labels annotations") &&
          std::ranges::any_of(rows[0].cells, is_image_header));
}

// Several tables belong together if each has a folder or a split of its own. Of others, only the likeliest is read.
std::vector<File> choose_tables(Reading& reading, std::span<const File> files) {
  std::map<std::pair<std::string, Split>, std::vector<File>> rivals;
  for (const File file : files)
    rivals[{folder_prefix(file.name()), split_in_words(file_stem(file.name())).value_or(Split::train)}].push_back(file);
  std::vector<File> chosen;
  for (auto& [place, tables] : rivals) {
    const File best = tables.size() == 1 ? tables.front() : std::ranges::max(tables, {}, [](File one) {
      const std::string_view stem = file_stem(one.name());
      return std::tuple{has_shape_header(skim_csv(one.text_head(4096))), has_word(stem, "labels annotations"),
                        split_in_words(stem).has_value(), -std::ssize(stem)};
    });
    chosen.push_back(best);
    std::erase(tables, best);
    reading.refuse_files(tables,
                         {.other = best.name(),
                          .message = fmt::format("the table names the images of INPUT, and so does {}", best.name()),
                          .hint = "Choose one table with --annotations, or leave one out with --ignore."});
  }
  std::ranges::sort(chosen, {}, &File::name);
  return chosen;
}

// Beside a train.csv, a test.csv may have only a header and names.
std::vector<File> find_name_tables(const Reading& reading) {
  std::vector<File> tables = reading.claimed_as(Role::unclaimed);
  std::erase_if(tables, [&](File file) {
    if (!has_extension(file.name(), ".csv") || split_in_words(file_stem(file.name())) != Split::test) return true;
    const std::vector<CsvRow> rows = skim_csv(file.text_head());
    return rows.empty() || rows.front().cells.size() > 1 || is_image_name(rows.front()[0]) ||
           !reading.images.find(rows.front()[0]).empty() || !names_images(rows, file, reading.images);
  });
  return tables;
}

void open_csv(Reading& reading, std::span<const File> indexes) {
  CsvSource source;
  const auto add = [&](File file) {
    reading.claims.claim(file, Role::annotation);
    const std::string name{is_under(file.name(), "") ? file.name() : base_name(file.name())};
    add_csv_file(source, name, parse_csv(file.text(), name), reading);
  };
  std::vector<File> tables = choose_tables(reading, indexes);
  // The table of train has the most columns, so it gives their order.
  std::ranges::stable_sort(tables, {}, [](File file) { return split_in_words(file.name()).value_or(Split::train); });
  std::ranges::for_each(tables, add);
  std::ranges::for_each(find_name_tables(reading), add);
  open_csv_source(std::move(source), reading);
}

}  // namespace

const DatasetFormat csv_format{.name = "csv",
                               .title = "labels in a CSV file",
                               .extensions = ".csv .tsv",
                               .has_index = true,
                               .detect = detect_csv,
                               .open = open_csv,
                               .make_writer = make_csv_writer,
                               .merge = merge_csv_files,
                               .needs_objects = true,
                               .holds_classes = true};

}  // namespace augmill
