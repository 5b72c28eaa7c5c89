#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/csv/format.hpp"
#include "dataset/csv/source.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

class CsvReader final : public Reader {
 public:
  CsvReader(std::shared_ptr<const CsvSource> source, bool in_stored_frame)
      : source_(std::move(source)), in_stored_frame_(in_stored_frame) {
    if (const auto& columns = source_->columns.coordinates; !columns.empty())
      stale_.push_back(fmt::format("these columns seem to hold coordinates, but are only copied: {}",
                                   join(columns, ", ", [&](std::size_t column) { return source_->header[column]; })));
  }

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    Annotations annotations =
        source_->columns.box ? read_csv_boxes(source_, sample, image, in_stored_frame_) : Reader::read(sample, image);
    annotations.warnings = stale_;
    return annotations;
  }

  [[nodiscard]] std::optional<std::size_t> count_records(const Sample& sample) const override {
    return source_->by_image[sample.record].size();
  }

  [[nodiscard]] std::unique_ptr<Writer> mirror(const WriteRequest& request) const override {
    return make_csv_mirror(request);
  }

 private:
  std::shared_ptr<const CsvSource> source_;
  bool in_stored_frame_;
  std::vector<std::string> stale_;
};

class CsvOpener {
 public:
  CsvOpener(CsvSource source, const ReadRequest& request)
      : source_(std::move(source)), columns_(source_.columns), dataset_(listed_dataset(request)) {
    for (const CsvFile& file : source_.files) file_splits_.push_back(split_in_words(file.name));
  }

  Dataset open(const ImageIndex& images, bool in_stored_frame) && {
    pair_rows(images);
    leave_out_unlisted();
    DatasetInfo& info = dataset_.info;
    info = {.format = "csv", .kind = columns_.box ? LabelKind::objects : LabelKind::classes, .has_index = true};
    for (Sample& sample : dataset_.samples) {
      set_split(sample);
      sample.layout_length = folder_prefix(sample.name).size();  // The rows say all that folders might.
    }
    if (!columns_.box) set_classes();
    tell_columns();
    dataset_.warnings.insert(dataset_.warnings.end(), columns_.warnings.begin(), columns_.warnings.end());
    const auto shared = std::make_shared<const CsvSource>(std::move(source_));
    info.native = shared;
    dataset_.reader = std::make_unique<CsvReader>(shared, in_stored_frame);
    return std::move(dataset_);
  }

 private:
  [[nodiscard]] std::optional<Split> split_of(const CsvRecord& record) const {
    const auto stated = columns_.split ? split_named(record[*columns_.split]) : std::nullopt;
    return stated ? stated : file_splits_[record.file];
  }

  // Where train.csv and test.csv both say "1", the folders train_images and test_images tell them apart.
  [[nodiscard]] std::uint32_t choose(const CsvRecord& record, std::span<const std::uint32_t> found) const {
    if (found.size() == 1) return found.front();
    std::vector<std::uint32_t> in_split;
    std::ranges::copy_if(found, std::back_inserter(in_split), [&](std::uint32_t image) {
      return split_in_words(folder_of(dataset_.samples[image].name)) == split_of(record).value_or(Split::train);
    });
    if (in_split.size() == 1) return in_split.front();
    throw InputError{fmt::format("{}: {} could be {} or {}\n  write its path from INPUT", source_.where(record),
                                 record[columns_.file], dataset_.samples[found[0]].name,
                                 dataset_.samples[found[1]].name)};
  }

  void pair_rows(const ImageIndex& images) {
    source_.by_image.resize(dataset_.samples.size());
    std::vector<const CsvRecord*> missing;
    for (std::uint32_t index = 0; index < source_.records.size(); ++index) {
      const CsvRecord& record = source_.records[index];
      const auto found = images.find(record[columns_.file], folder_prefix(source_.files[record.file].name));
      if (found.empty()) {
        missing.push_back(&record);
        continue;
      }
      const std::uint32_t image = choose(record, found);
      std::vector<std::uint32_t>& rows = source_.by_image[image];
      rows.push_back(index);
      const CsvRecord& first = source_.records[rows.front()];
      const bool is_two_splits = split_of(first) != split_of(record);
      if (is_two_splits || first.file != record.file || first[columns_.file] != record[columns_.file])
        throw InputError{fmt::format("{}: means {}, as {} does, but {}", source_.where(record),
                                     dataset_.samples[image].name, source_.where(first),
                                     is_two_splits ? "in another split" : "in another file or spelling")};
    }
    if (missing.empty()) return;
    const std::string example =
        fmt::format("{} at {}", (*missing.front())[columns_.file], source_.where(*missing.front()));
    if (missing.size() == source_.records.size())
      throw InputError{fmt::format("no row names an image of INPUT, not even {}", example)};
    dataset_.warnings.push_back(
        fmt::format("left out {} rows that name no image, such as {}", missing.size(), example));
  }

  // A list of boxes has no row for an image without any, so such an image counts if it lies among the others.
  void leave_out_unlisted() {
    std::vector<Sample>& samples = dataset_.samples;
    std::map<std::string, std::uint32_t> folders;  // With a row about an image in each.
    for (std::uint32_t index = 0; index < samples.size(); ++index) {
      samples[index].record = index;
      if (columns_.box && !source_.by_image[index].empty())
        folders.emplace(folder_of(samples[index].name), source_.by_image[index].front());
    }
    // Where the rows tell the splits, one that has no row has no split either.
    const bool needs_row = columns_.split || std::ranges::any_of(folders, [&](const auto& folder) {
                             const auto split = file_splits_[source_.records[folder.second].file];
                             return split && split != split_in_words(folder.first);
                           });
    std::vector<std::string> unlisted;
    source_.file_of_image.resize(samples.size());
    std::erase_if(samples, [&](const Sample& sample) {
      const std::vector<std::uint32_t>& rows = source_.by_image[sample.record];
      const auto folder = folders.find(std::string{folder_of(sample.name)});
      if (rows.empty() && (needs_row || folder == folders.end())) {
        unlisted.push_back(sample.name);
        return true;
      }
      source_.file_of_image[sample.record] = source_.records[rows.empty() ? folder->second : rows.front()].file;
      return false;
    });
    if (!unlisted.empty())
      dataset_.warnings.push_back(
          fmt::format("left out {} images that no row names, such as {}", unlisted.size(), unlisted.front()));
  }

  // A file called train.csv does not bring back what a folder holds out.
  void set_split(Sample& sample) const {
    const std::vector<std::uint32_t>& rows = source_.by_image[sample.record];
    const auto of_file = file_splits_[source_.file_of_image[sample.record]];
    if (of_file && of_file != Split::train) sample.split = *of_file;
    if (columns_.split && !rows.empty())
      sample.split = split_named(source_.records[rows.front()][*columns_.split]).value_or(sample.split);
  }

  // A category's native record is its name as read, by which the writer finds its row after a renaming.
  CategoryRef category_named(std::string_view cell, std::optional<std::int64_t> id) {
    const std::string name{name_in_cell(cell)};
    const CategoryRef known = dataset_.info.categories.named(name);
    return known ? known : dataset_.info.categories.add({.id = id, .name = name, .native = name});
  }

  void set_classes() {
    dataset_.info.lists_categories = true;
    std::vector<CategoryRef> flagged;
    flagged.reserve(columns_.flags.size());
    for (const std::size_t column : columns_.flags)
      flagged.push_back(category_named(trimmed(source_.header[column]), column));
    for (Sample& sample : dataset_.samples) {
      std::set<CategoryRef> seen;
      const auto add = [&](const CategoryRef& category) {
        if (seen.insert(category).second) sample.classes.push_back(category);
      };
      for (const std::uint32_t row : source_.by_image[sample.record]) {
        const CsvRecord& record = source_.records[row];
        if (columns_.label && !record[*columns_.label].empty()) {
          check_class_name(record[*columns_.label], source_.where(record));
          add(category_named(record[*columns_.label], std::nullopt));
        }
        for (std::size_t flag = 0; flag < flagged.size(); ++flag)
          if (csv_flag(record[columns_.flags[flag]]).value_or(false)) add(flagged[flag]);
      }
    }
  }

  void tell_columns() {
    const auto name = [&](std::size_t column) { return fmt::format("\"{}\"", trimmed(source_.header[column])); };
    std::string classes = "no column, so all are \"object\"";
    if (columns_.label) classes = name(*columns_.label);
    if (!columns_.flags.empty())
      classes = fmt::format("{} columns of 0 and 1, {} to {}", columns_.flags.size(), name(columns_.flags.front()),
                            name(columns_.flags.back()));
    dataset_.notices.push_back(fmt::format("csv: images in {}, {}classes in {}", name(columns_.file),
                                           columns_.box ? "a box in each row, " : "", classes));
  }

  CsvSource source_;
  const CsvColumns& columns_;
  Dataset dataset_;
  std::vector<std::optional<Split>> file_splits_;
};

}  // namespace

Dataset csv_dataset(CsvSource source, const ImageIndex& images, const ReadRequest& request) {
  return CsvOpener{std::move(source), request}.open(images, request.input.labels_in_stored_frame);
}

}  // namespace augmill
