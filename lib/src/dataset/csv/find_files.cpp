#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/csv/format.hpp"
#include "dataset/csv/source.hpp"
#include "dataset/names.hpp"
#include "dataset/probe.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// Kaggle's sample submission names images too, with labels that mean nothing.
std::vector<std::string> csv_files_in(const Listing& listing) {
  constexpr std::size_t most_files = 64;  // More are some other format's, with a file for each image.
  std::vector<std::string> names;
  std::ranges::copy_if(listing.others, std::back_inserter(names), [](const std::string& name) {
    return (has_extension(name, ".csv") || has_extension(name, ".tsv")) && std::ranges::count(name, '/') < 3 &&
           lowered(last_part(name)).find("submission") == std::string::npos;
  });
  if (names.size() > most_files) names.clear();
  return names;
}

// A bare number matches an image too easily, so it counts only under a header that says what it is.
bool lists_images(std::span<const CsvRow> rows, std::string_view folder, const ImageIndex& images) {
  const auto is_for_files = [&](std::size_t column) {
    return std::ranges::any_of(std::array{"id", "file", "im", "name", "path"}, [&](const char* word) {
      return lowered(rows.front()[column]).find(word) != std::string::npos;
    });
  };
  for (const CsvRow& row : rows)
    for (std::size_t column = 0; column < row.cells.size(); ++column)
      if (!images.find(row[column], folder).empty() && (!parse_number(row[column]) || is_for_files(column)))
        return true;
  return false;
}

// Enough to hold a whole row below the header, however wide that is.
std::vector<CsvRow> first_rows_of(const std::filesystem::path& file) {
  for (std::size_t count = 1 << 16;; count *= 8) {
    std::string start = first_bytes_of(file, count);
    const bool is_last = start.size() <= count || std::ssize(start) > max_label_file_bytes;
    if (std::vector<CsvRow> rows = skim_csv(to_utf8(std::move(start))); is_last || rows.size() > 2) return rows;
  }
}

// A list of names alone holds no labels, but beside other files it tells the images of a split.
std::vector<std::string> label_files_among(std::vector<std::string> names, const std::filesystem::path& root,
                                           const ImageIndex& images) {
  bool has_labels = false;
  std::erase_if(names, [&](const std::string& name) {
    const std::vector<CsvRow> rows = first_rows_of(root / name);
    if (!lists_images(rows, folder_prefix(name), images)) return true;
    has_labels |= std::ranges::any_of(rows, [](const CsvRow& row) { return row.cells.size() > 1; });
    return false;
  });
  return has_labels ? names : std::vector<std::string>{};
}

// Several files belong together if each has a folder or a split of its own.
bool are_one_dataset(std::span<const std::string> names) {
  std::map<std::pair<std::string, Split>, int> counts;
  return std::ranges::all_of(names, [&](const std::string& name) {
    return ++counts[{folder_prefix(name), split_in_words(name).value_or(Split::train)}] == 1;
  });
}

std::string csv_choices(const Input& input, std::span<const std::string> names) {
  return join(names, " or ",
              [&](const std::string& name) { return "--annotations " + shell_word((input.path / name).native()); });
}

// The files to read, by their names in OUTPUT and in messages.
std::map<std::string, std::filesystem::path> csv_files_for(const ReadRequest& request, const ImageIndex& images) {
  const Input& input = request.input;
  if (!input.annotations.empty()) {
    const std::string inside = spelled_out(input.annotations).lexically_relative(spelled_out(input.path));
    return {{stays_inside(inside) ? inside : input.annotations.filename().native(), input.annotations}};
  }
  std::vector<std::string> names = csv_files_in(request.listing);
  if (names.size() > 1) names = label_files_among(names, input.path, images);
  if (names.empty())
    throw UsageError{fmt::format("{}: has no CSV file that names its images\n  give it with --annotations FILE",
                                 input.path.native())};
  if (!are_one_dataset(names))
    throw UsageError{fmt::format("{}: several CSV files name its images\n  give {}", input.path.native(),
                                 csv_choices(input, names))};
  std::map<std::string, std::filesystem::path> files;
  for (const std::string& name : names) files.emplace(name, input.path / name);
  return files;
}

}  // namespace

std::optional<Detection> detect_csv(const Input& input, const Listing& listing) {
  std::vector<std::string> names = csv_files_in(listing);
  if (!names.empty()) names = label_files_among(names, input.path, ImageIndex{listing.images});
  if (names.empty()) return std::nullopt;
  Detection detection = detected(input, "csv", names.front());
  if (!are_one_dataset(names)) detection.hint = csv_choices(input, names);
  return detection;
}

Dataset open_csv(const ReadRequest& request) {
  const Input& input = request.input;
  if (!is_folder(input.path))
    throw UsageError{fmt::format("{}: with CSV labels, INPUT is a folder", input.path.native())};
  if (request.listing.images.empty()) return listed_dataset(request);
  const ImageIndex images{request.listing.images};
  const auto files = csv_files_for(request, images);
  CsvSource source;
  for (const auto& [name, file] : files)
    add_csv_file(source, name, parse_csv(read_text(file, file.native()), name), images, input.file_column);
  find_csv_columns(source, input.label_column);
  Dataset dataset = csv_dataset(std::move(source), images, request);
  for (const auto& [name, file] : files) dataset.files.push_back(file);
  return dataset;
}

}  // namespace augmill
