// Pairs the rows of a table with the images, and reads the objects of each image.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/csv/carried.hpp"
#include "dataset/csv/columns.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/masks/legend.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

class CsvReader final : public Reader {
 public:
  CsvReader(std::shared_ptr<const CsvSource> source, bool in_stored_frame)
      : source_(std::move(source)),
        columns_(source_->columns),
        in_stored_frame_(in_stored_frame),
        attributes_(carried_csv_columns(*source_)) {
    for (const std::size_t column : columns_.unmovable) {
      const Diagnostic place = source_->about(column, "", "");
      unmovable_.push_back({std::string{source_->name_of(column)}, place.file, place.line});
    }
  }

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const auto rows = rows_of(sample);
    Annotations annotations = columns_.shapes.empty() ? Reader::read(sample, image) : read_objects(rows, image);
    if (!rows.empty() && columns_.caption) {
      annotations.caption = source_->records[rows.front()][*columns_.caption];
      annotations.hash = hash_of(annotations.caption);
    }
    // A tar keeps these cells with the image.
    if (!rows.empty() && columns_.shapes.empty())
      for (const std::size_t column : attributes_)
        annotations.hash = hash_of(source_->records[rows.front()][column], annotations.hash);
    if (!rows.empty() && !unmovable_.empty()) annotations.unmovable_fields = {unmovable_.front()};
    return annotations;
  }

  [[nodiscard]] std::optional<std::size_t> count_records(const Sample& sample) const override {
    // Objects that are made of masks have no rows.
    if (columns_.shapes.empty() && !sample.label_files.empty()) return std::nullopt;
    return rows_of(sample).size();
  }

  [[nodiscard]] std::vector<UnmovableField> unmovable_fields(std::span<const Sample> /*samples*/) const override {
    return unmovable_;
  }

  [[nodiscard]] std::optional<Diagnostic> refuse_mirror() const override {
    const std::size_t column = columns_.shapes.points.front().x;
    return source_->about(
        column,
        fmt::format(
            "the recipe mirrors images, but the names of \"{}\" and the other keypoints do not show which ones swap",
            source_->name_of(column)),
        "Put left and right into the names of the keypoints that swap, or remove the flips from the recipe.");
  }

  [[nodiscard]] std::unique_ptr<Writer> same_layout_writer(const WriteRequest& request) const override {
    return make_csv_mirror(request);
  }

 private:
  using Rows = std::span<const std::uint32_t>;

  [[nodiscard]] Rows rows_of(const Sample& sample) const {
    return sample.record == Sample::no_record ? Rows{} : source_->by_image[sample.record];
  }

  [[nodiscard]] Frame declared_frame(const CsvRecord& record, const EncodedImage& image) const {
    const auto side = [&](std::optional<std::size_t> column) {
      return column ? static_cast<int>(std::clamp(parse_number(record[*column]).value_or(0), 0.0, 2e9)) : 0;
    };
    const Size declared{side(columns_.width), side(columns_.height)}, size = image.oriented().size;
    if (declared.area() == 0) return frame_of(image, in_stored_frame_);
    if (const auto frame = frame_of(image, in_stored_frame_, declared)) return *frame;
    throw source_->error(record,
                         fmt::format("the row is for an image of {}x{}, but the image is {}x{}", declared.width,
                                     declared.height, size.width, size.height),
                         "If the image was resized, scale the coordinates and the size in its rows.");
  }

  [[nodiscard]] Annotations read_objects(Rows rows, const EncodedImage& image) const {
    Annotations annotations = Annotations::of_objects(
        rows.empty() ? frame_of(image, in_stored_frame_) : declared_frame(source_->records[rows.front()], image));
    if (const auto& box = columns_.shapes.box)
      for (const BoxPart part : box->parts)
        annotations.hash = hash_of(std::to_string(static_cast<int>(part)), annotations.hash);
    for (std::size_t place = 0; place < rows.size(); ++place) {
      const CsvRecord& record = source_->records[rows[place]];
      for (const std::string& cell : record.cells) annotations.hash = hash_of(cell, annotations.hash);
      if (!columns_.shapes.are_in(record)) {
        if (columns_.label && !record[*columns_.label].empty()) ++annotations.other_records;
        continue;
      }
      if (record.classes.empty()) throw source_->error(record, "the object has no class", "Fill in its class.");
      Object object{.category = record.classes.front(), .record = place, .native = CsvRecordRef{source_, &record}};
      object.has_attributes =
          std::ranges::any_of(attributes_, [&](std::size_t column) { return !record[column].empty(); });
      try {
        columns_.shapes.read(record, source_->header, annotations.frame.size, object);
      } catch (const InputError& error) {
        throw InputError{error.about(source_->files[record.file].name, static_cast<int>(record.line))};
      }
      annotations.add(std::move(object));
    }
    return annotations;
  }

  std::shared_ptr<const CsvSource> source_;
  const CsvColumns& columns_;
  bool in_stored_frame_;
  std::vector<UnmovableField> unmovable_;
  std::vector<std::size_t> attributes_;  // The columns that are only carried.
};

class CsvOpener {
 public:
  CsvOpener(CsvSource source, Reading& reading)
      : source_(std::move(source)), columns_(source_.columns), reading_(reading), dataset_(reading.dataset) {}

  void open() && {
    pair_rows();
    find_csv_columns(source_, reading_);
    group_rows();
    number_samples();
    DatasetInfo& info = dataset_.info;
    const bool has_labels = !columns_.shapes.empty() || columns_.label || !columns_.flags.empty() || info.class_doubt;
    for (Sample& sample : dataset_.samples) {
      if (sample.record != Sample::no_record) describe(sample);
      if (has_labels) sample.layout_length = folder_prefix(sample.name).size();  // The rows say all that folders might.
    }
    std::ranges::stable_sort(dataset_.samples, {}, &Sample::name);
    if (columns_.mask) attach_masks(*columns_.mask);
    find_background();
    tell_columns();

    if (has_labels) {
      info.kind = columns_.shapes.empty() ? LabelKind::classes : LabelKind::objects;
      info.lists_categories = true;
    }
    info.has_captions =
        columns_.caption && std::ranges::all_of(source_.by_image, [](const auto& rows) { return rows.size() < 2; });
    if (info.has_captions && info.kind == LabelKind::none) info.kind = LabelKind::captions;
    const auto shared = std::make_shared<const CsvSource>(std::move(source_));
    info.native = shared;
    dataset_.reader = std::make_unique<CsvReader>(shared, reading_.input.labels_in_stored_frame);
  }

 private:
  [[nodiscard]] std::optional<Split> split_of(const CsvRecord& record) const {
    return stated_split(source_, record, dataset_.samples[record.image].split);
  }

  // Where train.csv and test.csv both say "1", the folders train_images and test_images tell them apart.
  [[nodiscard]] std::uint32_t choose(const CsvRecord& record, ImageIndex::Found found) const {
    const CsvFile& file = source_.files[record.file];
    std::optional<Split> split = file.split;
    for (std::size_t column = 0; found.size() > 1 && column < record.cells.size(); ++column)
      if (const auto named = split_named(record[column]); named && !is_class_key(source_.name_of(column)))
        split = named;
    if (const auto chosen = reading_.images.choose(found, file.name, split)) return *chosen;
    throw source_.error(record,
                        fmt::format("{} could be {} or {}", record[columns_.file], dataset_.samples[found[0]].name,
                                    dataset_.samples[found[1]].name),
                        "Write the image's path relative to INPUT, or choose the folder of the images with --images.");
  }

  // A missing image becomes a sample too, beside the other images of its table, so that it fails by name.
  void pair_rows() {
    constexpr std::uint32_t none = Sample::no_record;
    std::map<std::uint32_t, std::uint32_t> neighbours;  // An image of each file.
    for (CsvRecord& record : source_.records) {
      const auto found = reading_.images.find(record[columns_.file], folder_prefix(source_.files[record.file].name));
      record.image = found.empty() ? none : choose(record, found);
      if (!found.empty()) neighbours.emplace(record.file, record.image);
    }
    if (neighbours.empty())
      throw source_.error(source_.records.front(),
                          fmt::format("{} is not an image in INPUT, and no other row names one either",
                                      source_.records.front()[columns_.file]),
                          "Give the folder that holds the images as INPUT.");
    std::erase_if(source_.records, [&](const CsvRecord& record) {
      return record.image == none && !reading_.left_out.find(record[columns_.file]).empty();
    });
    std::map<std::string, std::uint32_t> missing;
    for (CsvRecord& record : source_.records) {
      if (record.image != none) continue;
      const Sample neighbour =
          dataset_.samples[neighbours.try_emplace(record.file, neighbours.begin()->second).first->second];
      const std::string cell = with_slashes(record[columns_.file].substr(0, 1024));
      std::string name = stays_inside(cell) && cell.find('/') != std::string::npos
                             ? cell
                             : fmt::format("{}{}", folder_prefix(neighbour.name), base_name(cell));
      if (!is_image_name(name)) name += extension_of(neighbour.name);
      if (name.find('\0') != std::string::npos || reading_.files.find(name))
        throw source_.error(record, fmt::format("{} is not one of the dataset's images", cell),
                            "Correct the name, or delete the row.");
      const auto [entry, is_new] = missing.try_emplace(name, dataset_.samples.size());
      if (is_new)
        dataset_.samples.push_back(
            {.name = name, .image = reading_.files.expect(name), .output = name, .split = neighbour.split});
      record.image = entry->second;
    }
  }

  void group_rows() {
    source_.by_image.resize(dataset_.samples.size());
    for (std::uint32_t index = 0; index < source_.records.size(); ++index) {
      const CsvRecord& record = source_.records[index];
      std::vector<std::uint32_t>& rows = source_.by_image[record.image];
      rows.push_back(index);
      const CsvRecord& first = source_.records[rows.front()];
      const bool is_two_splits =
          split_of(first) != split_of(record) || source_.files[first.file].split != source_.files[record.file].split;
      if (is_two_splits || first.file != record.file || first[columns_.file] != record[columns_.file])
        throw source_.error(
            record,
            fmt::format("the row refers to {}, and so does {}:{}, but {}", dataset_.samples[record.image].name,
                        source_.files[first.file].name, first.line,
                        is_two_splits ? "in another split" : "in another file or with another spelling"),
            "Put all the rows of an image in one file and one split, and spell its name the same way.");
    }
  }

  // A list of boxes has no row for an image without any, so such an image counts if it lies among the others.
  void number_samples() {
    std::vector<Sample>& samples = dataset_.samples;
    std::map<std::string, std::uint32_t, std::less<>> folders;  // With the file that lists an image in each.
    if (columns_.shapes.box || columns_.shapes.runs)
      for (const CsvRecord& record : source_.records)
        if (const auto folder = folder_of(samples[record.image].name); !folders.contains(folder))
          folders.emplace(folder, record.file);
    // Where the rows give the splits, an image that has no row has no split either.
    const bool needs_row = !columns_.splits.empty() || std::ranges::any_of(folders, [&](const auto& folder) {
      const auto split = source_.files[folder.second].split;
      return split && split != split_of_folders(folder.first);
    });
    source_.file_of_image.resize(samples.size());
    for (std::uint32_t index = 0; index < samples.size(); ++index) {
      const std::vector<std::uint32_t>& rows = source_.by_image[index];
      const auto folder = folders.find(folder_of(samples[index].name));
      if (rows.empty() && (needs_row || folder == folders.end())) continue;
      samples[index].record = index;
      source_.file_of_image[index] = rows.empty() ? folder->second : source_.records[rows.front()].file;
    }
    reading_.states_splits |= !columns_.splits.empty() || std::ranges::any_of(source_.files, [](const CsvFile& file) {
      return split_in_words(file_stem(file.name)).has_value();
    });
  }

  void describe(Sample& sample) const {
    // A file called train.csv does not bring back what a folder holds out.
    const auto of_file = source_.files[source_.file_of_image[sample.record]].split;
    if (of_file && of_file != Split::train) sample.split = *of_file;
    const std::vector<std::uint32_t>& rows = source_.by_image[sample.record];
    if (rows.empty()) return;
    const CsvRecord& first = source_.records[rows.front()];
    sample.split = split_of(first).value_or(sample.split);
    if (sample.group.empty()) sample.group = stated_group(source_, first);
    std::set<CategoryRef> seen;
    for (const std::uint32_t row : rows)
      for (const CategoryRef& category : source_.records[row].classes)
        if (columns_.shapes.empty() && seen.insert(category).second) sample.classes.push_back(category);
  }

  // The table says which mask is whose, and which images have none.
  void attach_masks(std::size_t column) {
    for (Sample& sample : dataset_.samples) {
      const auto found = source_.paired_files.find({sample.record, column});
      if (found == source_.paired_files.end()) continue;
      const std::string& mask = found->second.name();
      const bool can_stay =
          is_under(mask, "") && folder_of(mask) != folder_of(sample.name) && file_stem(mask) == file_stem(sample.name);
      sample.label_files.push_back(
          {"masks", found->second, can_stay ? folder_prefix(mask) : "masks/" + folder_prefix(sample.name), ".png"});
      if (is_present(dataset_, found->second)) reading_.claims.claim(found->second, Role::mask);
    }
    std::erase_if(dataset_.samples,
                  [&](const Sample& sample) { return reading_.claims.role(sample.image) == Role::mask; });
    reading_.lists_masks = dataset_.info.has_masks = true;
    dataset_.info.kind = LabelKind::masks;
    read_legend(reading_);
  }

  // Its class, if it has one, is that of no object: a Target of 0, or "No finding".
  void find_background() {
    const auto found = std::ranges::find_if(source_.records, [&](const CsvRecord& record) {
      return record.file == 0 && !columns_.shapes.empty() && !columns_.shapes.are_in(record) &&
             (!columns_.label || !dataset_.info.categories.named(record[*columns_.label]));
    });
    if (found != source_.records.end()) source_.background = found - source_.records.begin();
  }

  void tell_columns() {
    const auto name = [&](std::size_t column) { return fmt::format("\"{}\"", source_.name_of(column)); };
    const CsvShapes& shapes = columns_.shapes;
    std::string text = "csv: images in " + name(columns_.file);
    if (columns_.mask) text += ", masks in " + name(*columns_.mask);
    if (const auto& box = shapes.box) {
      const auto has = [&](BoxPart part) { return std::ranges::count(std::span{box->parts}.first(4), part) > 0; };
      text += fmt::format(", boxes as {}{} in {}{}",
                          has(BoxPart::right)  ? "xyxy"
                          : has(BoxPart::left) ? "xywh"
                                               : "cxcywh",
                          box->units.full_side == 100 ? " percentages"
                          : box->units.are_fractions  ? " fractions"
                                                      : "",
                          name(box->columns[0]), box->columns.size() > 1 ? " and so on" : "");
    }
    if (shapes.runs)
      text += fmt::format(", runs {} in {}", shapes.runs->are_along_rows ? "along the rows" : "down the columns",
                          name(shapes.runs->column));
    if (!shapes.points.empty())
      text += fmt::format(", {} from {}", count_of(shapes.points.size(), "keypoint"), name(shapes.points[0].x));
    if (columns_.label)
      text += fmt::format(", {} in {}", columns_.label_list ? "lists of classes" : "classes", name(*columns_.label));
    else if (!columns_.flags.empty())
      text += fmt::format(", classes in {} columns of 0 and 1, {} to {}", columns_.flags.size(),
                          name(columns_.flags.front()), name(columns_.flags.back()));
    else
      text += shapes.empty() ? ", no classes" : ", no classes, so every object is an \"object\"";
    if (!columns_.splits.empty())
      text +=
          ", splits in " + join(columns_.splits, " and ", [&](const CsvSplitColumn& one) { return name(one.column); });
    if (!columns_.groups.empty()) text += ", groups in " + join(columns_.groups, " or else ", name);
    dataset_.notices.push_back(std::move(text));
  }

  CsvSource source_;
  const CsvColumns& columns_;
  Reading& reading_;
  Dataset& dataset_;
};

}  // namespace

std::vector<std::size_t> carried_csv_columns(const CsvSource& source) {
  const CsvColumns& columns = source.columns;
  std::set<std::optional<std::size_t>> read{columns.file, columns.label, columns.mask, columns.width, columns.height};
  for (const auto& list :
       {columns.shapes.columns(), columns.aliases, columns.label_twins, columns.flags, columns.pairs})
    read.insert(list.begin(), list.end());
  for (const CsvSplitColumn& split : columns.splits) read.insert(split.column);
  std::vector<std::size_t> carried;
  for (std::size_t column = 0; column < source.header.size(); ++column)
    if (!read.contains(column) && !source.header[column].empty()) carried.push_back(column);
  return carried;
}

void open_csv_source(CsvSource source, Reading& reading) { CsvOpener{std::move(source), reading}.open(); }

}  // namespace augmill
