#include "dataset/imagefolder/imagefolder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/csv/columns.hpp"
#include "dataset/imagefolder/metadata_lines.hpp"
#include "dataset/imagefolder/record.hpp"
#include "dataset/imagefolder/writer.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/layout/twins.hpp"
#include "dataset/masks/legend.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

constexpr std::string_view file_key_suffix = "_file_name";

bool is_metadata_name(File file, std::string_view name = metadata_file) {
  return to_lower(base_name(file.name())) == name;
}

// Empty if the first line is no JSON object, or is cut short.
JsonMembers first_record_of(std::string_view head) try {
  head = trimmed(head);
  return JsonView::parse(head.substr(0, head.find('\n'))).members();
} catch (const InputError&) {
  return {};
}

bool names_local_image(JsonView value) {
  return value.is_string() && is_image_name(value.string()) && value.text().find("://") == std::string_view::npos;
}

// Such a file adds only weights to what the class folders or a CSV file say. Rows without a class do not tell.
bool holds_only_weights(std::string_view head) {
  bool has_weights = false;
  for (const std::string_view line : split_lines(head)) {
    const JsonMembers record = first_record_of(line);
    if (!member(record, "weights").is_object()) break;
    has_weights = true;
    if (const JsonView label = member(record, "label"); !label.is_null() && !label.string().empty())
      return member(record, "file_name").string().find(label.string() + '/') != std::string::npos;
  }
  return has_weights;
}

// Any other metadata.csv is a table like others, which dataset/csv/ reads.
bool has_imagefolder_header(std::string_view head) {
  const std::vector<CsvRow> rows = skim_csv(head);
  return !rows.empty() && std::ranges::any_of(rows.front().cells, [](const std::string& name) {
    return trimmed(name).ends_with(file_key_suffix) || trimmed(name) == "objects";
  });
}

bool detect_imagefolder(const Evidence& evidence) {
  if (is_metadata_name(evidence.file, "metadata.csv")) return has_imagefolder_header(evidence.head);
  if (!is_metadata_name(evidence.file)) return false;
  const JsonMembers first = first_record_of(evidence.head);
  return !holds_only_weights(evidence.head) &&
         (evidence.head.find(R"(file_name")") != std::string_view::npos ||
          std::ranges::any_of(first, names_local_image, &JsonView::Member::value));
}

// A cell becomes a number, a list or an object only if all cells of its column do. pandas writes the last two with
// Python's quotes.
std::optional<std::string> json_in_cell(std::string cell) {
  if (!parse_number(cell) && !cell.starts_with('[') && !cell.starts_with('{')) return std::nullopt;
  for (int attempt = 0; attempt < 2; ++attempt) try {
      std::string json;
      JsonView::parse(cell).append_to(json);
      return json;
    } catch (const InputError&) {
      std::ranges::replace(cell, '\'', '"');
    }
  return std::nullopt;
}

// Each row keeps the number of its line.
std::string csv_as_json_lines(File file) {
  const std::vector<CsvRow> rows = parse_csv(file.text(), file.name());
  const std::span body = std::span{rows}.subspan(std::min<std::size_t>(rows.size(), 1));
  std::vector<std::string> records(body.size());
  for (std::size_t column = 0; !rows.empty() && column < rows.front().cells.size(); ++column) {
    const std::string_view name = rows.front()[column];
    if (name.empty()) continue;
    const bool is_json = !is_caption_key(name) && std::ranges::all_of(body, [&](const CsvRow& row) {
      return row[column].empty() || json_in_cell(std::string{row[column]});
    });
    for (auto record = records.begin(); const CsvRow& row : body) {
      const std::string cell{row[column]};
      *record += fmt::format("{}{}:{}", record->empty() ? "" : ",", json_string(name),
                             cell.empty() ? "null"
                             : is_json    ? json_in_cell(cell).value()
                                          : json_string(cell));
      ++record;
    }
  }
  std::string text;
  std::size_t line = 1;
  for (auto record = records.begin(); const CsvRow& row : body) {
    if (std::ranges::any_of(std::span{row.cells}.subspan(std::min(rows[0].cells.size(), row.cells.size())),
                            [](const std::string& cell) { return !cell.empty(); }))
      throw csv_error(file.name(), row.line, "the row has more cells than the header",
                      "Put a cell that has the separator in quotes.");
    text.append(row.line - std::exchange(line, row.line), '\n') += '{' + *record++ + '}';
  }
  return text;
}

void add_records(RecordSet& set, File file, std::span<const std::string> ignored_keys) {
  const std::string text = has_extension(file.name(), ".csv") ? csv_as_json_lines(file) : file.text();
  int number = 0;
  for (const std::string_view line : split_lines(text)) try {
      ++number;
      if (line.empty()) continue;
      std::string& own = set.texts.emplace_back(with_nan_as_null(std::string{line}));
      erase_members(own, ignored_keys);
      set.records.push_back({JsonView::parse(own), file.name(), number});
      if (!set.records.back().json.is_object()) throw InputError{"the line is not a JSON object"};
    } catch (const InputError& error) {
      Diagnostic located = error.about(file.name());
      located.line = number;
      located.hint = "Write one JSON object on each line.";
      throw InputError{std::move(located)};
    }
}

class ImageFolderOpener {
 public:
  explicit ImageFolderOpener(Reading& reading) : reading_(reading), dataset_(reading.dataset) {}

  void open(std::span<const File> indexes) && {
    for (const File file : indexes) {
      reading_.claims.claim(file, Role::annotation);
      add_records(set_, file, reading_.input.ignore_columns);
    }
    // The file of a split without classes is not detected by itself.
    for (const File file : reading_.claimed_as(Role::unclaimed))
      if (reading_.input.annotations.empty() && is_metadata_name(file) && holds_only_weights(file.text_head())) {
        reading_.claims.claim(file, Role::annotation);
        add_records(set_, file, reading_.input.ignore_columns);
      }
    if (set_.records.empty())
      throw InputError{Diagnostic{.file = indexes.front().name(),
                                  .message = "the file lists no image",
                                  .hint = "Export it again, or leave it out with --ignore."}};
    find_file_keys();
    pair_records();
    for (const std::string& key : std::span{set_.own_keys}.subspan(1)) attach_files(key);
    std::erase_if(dataset_.samples, [&](const Sample& sample) {
      return sample.record == Sample::no_record && reading_.claims.role(sample.image) != Role::image;
    });
    std::ranges::stable_sort(dataset_.samples, {}, &Sample::name);

    const std::string_view folder = folder_of(indexes.front().name());
    File categories = reading_.files.find(folder_prefix(indexes.front().name()) + std::string{categories_file});
    if (!categories) categories = reading_.files.find(folder_prefix(folder) + std::string{categories_file});
    read_categories(reading_, categories);
    const std::shared_ptr<const RecordSet> set = open_records(reading_, std::move(set_));
    if (reading_.lists_masks) read_legend(reading_);
    dataset_.info.keeps_layout = can_keep_layout(*set);
  }

 private:
  // The key of the image comes first, and then those of its masks and pairs.
  void find_file_keys() {
    std::vector<std::string>& keys = set_.own_keys;
    for (const ImageRecord& record : set_.records)
      for (const auto& [key, value] : record.json.members()) {
        if (!value.is_string() || std::ranges::count(keys, key) > 0) continue;
        const bool is_named = key == "file_name" || key.ends_with(file_key_suffix) || key == reading_.input.file_column;
        if (is_named || (&record == set_.records.data() && names_local_image(value) && find_file(record, value)))
          keys.emplace_back(key);
      }
    const std::string& asked = reading_.input.file_column;
    std::ranges::stable_sort(keys, {}, [&](const std::string& key) {
      return key == asked ? 0 : key == "file_name" ? 1 : is_mask_key(key) ? 3 : 2;
    });
    if (keys.empty() || (!asked.empty() && keys.front() != asked))
      throw InputError{set_.records.front().about(
          fmt::format(R"(no record has the key "{}")", asked.empty() ? "file_name" : asked),
          "Give each record the path of its image as file_name, or name the key with --file-column.")};
  }

  static std::string_view name_in_key(std::string_view key) {
    return key.substr(0, key.ends_with(file_key_suffix) ? key.size() - file_key_suffix.size() : key.size());
  }

  static bool is_mask_key(std::string_view key) {
    return is_mask_header(name_in_key(key)) || names_masks(name_in_key(key));
  }

  static std::string path_of(const ImageRecord& record, JsonView name) {
    return std::filesystem::path{folder_prefix(record.file) + with_slashes(name.string())}.lexically_normal();
  }

  // By its path from the record's file, or else by a path that can only mean one image there.
  [[nodiscard]] File find_file(const ImageRecord& record, JsonView name) const {
    if (const File file = reading_.files.find(path_of(record, name))) return file;
    const ImageIndex::Found found = reading_.images.find(name.string(), folder_prefix(record.file));
    const File file = found.size() == 1 ? reading_.images.images()[found.front()] : File{};
    return file && is_under(file.name(), folder_of(record.file)) ? file : File{};
  }

  // It fails by name when it is read.
  File expect_file(const ImageRecord& record, JsonView name) {
    const std::string path = path_of(record, name);
    if (!stays_inside(path) || !is_image_name(path) || path.find('\0') != std::string::npos ||
        reading_.files.find(path))
      throw InputError{record.about(fmt::format("{} is not an image in INPUT", name.text().substr(0, 200)),
                                    "Correct the name, or delete the line.")};
    return reading_.files.expect(path);
  }

  void pair_records() {
    std::vector<Sample>& samples = dataset_.samples;
    std::unordered_map<std::string, std::size_t> places;
    for (std::size_t place = 0; place < samples.size(); ++place) places[samples[place].image.name()] = place;
    bool has_any = false;
    for (std::uint32_t index = 0; index < set_.records.size(); ++index) {
      const ImageRecord& record = set_.records[index];
      const JsonView name = member(record.json.members(), set_.own_keys.front());
      if (!name.is_string())
        throw InputError{record.about(fmt::format(R"(the record has no "{}")", set_.own_keys.front()),
                                      "Fill in the image, or delete the line.")};
      const File file = find_file(record, name);
      has_any |= static_cast<bool>(file);
      const Role role = file && is_image_name(file.name()) ? reading_.claims.role(file) : Role::image;
      if (role == Role::ignored || role == Role::unclaimed) continue;  // The user left it out.
      const auto [place, is_new] = places.try_emplace(file ? file.name() : path_of(record, name), samples.size());
      // It is missing, or its name made it pass for a mask or an illustration.
      if (is_new)
        samples.push_back({.name = place->first,
                           .image = role == Role::image ? expect_file(record, name) : file,
                           .output = place->first});
      if (file) reading_.claims.claim(file, Role::image);
      Sample& sample = samples[place->second];
      if (sample.record != Sample::no_record)
        throw InputError{record.about(fmt::format("{} has a record at {}:{} too", sample.name,
                                                  set_.records[sample.record].file, set_.records[sample.record].line),
                                      "Give each image one record, with lists for its classes or its objects.")};
      sample.record = index;
      // As in `datasets`, the folders below the metadata name no split and no class.
      if (const auto split = split_of_folders(folder_of(record.file))) sample.split = *split;
      sample.layout_length = folder_prefix(sample.name).size();
    }
    if (!has_any)
      throw InputError{set_.records.front().about("no record names an image of INPUT",
                                                  "Write each file_name as a path from the folder of this file.")};
  }

  void attach_files(const std::string& key) {
    const std::string name{name_in_key(key)};
    const auto name_for = [&](const Sample& sample) {
      if (sample.record == Sample::no_record) return JsonView{};
      const JsonView value = member(set_.records[sample.record].json.members(), key);
      return value.text() == R"("")" ? JsonView{} : value;
    };
    // Such as "image": "a.jpg" beside "file_name": "a.jpg".
    if (std::ranges::all_of(dataset_.samples, [&](const Sample& sample) {
          return name_for(sample).is_null() || find_file(set_.records[sample.record], name_for(sample)) == sample.image;
        }))
      return;
    const bool numbers_objects = has_word(name, "instance instances");
    const bool is_mask = is_mask_key(key) && !(numbers_objects ? has_object_masks_ : dataset_.info.has_masks);
    if (is_mask) {
      reading_.lists_masks = true;
      (numbers_objects ? has_object_masks_ : dataset_.info.has_masks) = true;
      dataset_.info.kind = LabelKind::masks;
    } else {
      const bool holds_values = is_mask_key(key) || has_word(name, "depth disparity disp dsm");
      dataset_.info.pairs.push_back({.name = join(name_words(name), "_", std::identity{}), .nearest = holds_values});
    }
    for (Sample& sample : dataset_.samples) {
      const JsonView value = name_for(sample);
      if (value.is_null()) {
        if (!is_mask) sample.pairs.push_back(reading_.files.expect(fmt::format("{} (missing).png", key)));
        continue;
      }
      const ImageRecord& record = set_.records[sample.record];
      File file = find_file(record, value);
      if (file) reading_.claims.claim(file, is_mask ? Role::mask : Role::pair);
      if (!file) file = expect_file(record, value);
      if (!is_mask)
        sample.pairs.push_back(file);
      else if (value.string() != placeholder_mask)
        sample.label_files.insert(numbers_objects ? sample.label_files.end() : sample.label_files.begin(),
                                  {numbers_objects ? "SegmentationObject" : "masks", file, "", ".png"});
    }
    // The images of a table may also be each other's pairs.
    for (const Sample& sample : dataset_.samples)
      if (sample.record != Sample::no_record && is_present(dataset_, sample.image))
        reading_.claims.claim(sample.image, Role::image);
  }

  // `datasets` gives all the images of a file one split, and takes no name that leads out of the file's folder.
  [[nodiscard]] bool can_keep_layout(const RecordSet& set) const {
    std::map<std::string_view, Split> splits;
    return !set.has_splits && std::ranges::all_of(dataset_.samples, [&](const Sample& sample) {
      if (sample.record == Sample::no_record) return true;
      const std::string_view file = set.records[sample.record].file;
      return sample.label_files.empty() && is_under(file, "") && is_under(sample.name, folder_of(file)) &&
             splits.emplace(file, sample.split).first->second == sample.split;
    });
  }

  Reading& reading_;
  Dataset& dataset_;
  RecordSet set_;
  bool has_object_masks_ = false;
};

}  // namespace

const DatasetFormat imagefolder_format{
    .name = "imagefolder",
    .title = "Hugging Face metadata",
    .extensions = ".jsonl .csv",
    .has_index = true,
    .detect = detect_imagefolder,
    .open = [](Reading& reading, std::span<const File> indexes) { ImageFolderOpener{reading}.open(indexes); },
    .make_writer = make_imagefolder_writer,
    .merge = merge_metadata_files,
    .has_records = true};

void find_metadata_files(Reading& reading) {
  const DatasetFormat* typed = find_format(reading.input.format);
  if (typed != nullptr && typed != &imagefolder_format) return;
  for (const File file : reading.claimed_as(Role::unclaimed)) {
    if (!is_metadata_name(file) && !is_metadata_name(file, "metadata.csv")) continue;
    const std::string head = file.text_head();
    if (!detect_imagefolder({file, head, reading.images})) continue;
    reading.has_metadata = true;
    reading.lists_companions |=
        head.find(file_key_suffix) != std::string::npos ||
        std::ranges::count_if(first_record_of(head), names_local_image, &JsonView::Member::value) > 1;
  }
}

void read_soft_labels(Reading& reading) {
  if (reading.dataset.info.kind != LabelKind::classes) return;
  for (const File file : reading.claimed_as(Role::unclaimed)) {
    if (!is_metadata_name(file) || file.text_head(1 << 20).find(R"("weights")") == std::string::npos) continue;
    reading.claims.claim(file, Role::annotation);
    RecordSet set;
    add_records(set, file, {});
    for (const ImageRecord& record : set.records) try {
        const JsonMembers members = record.json.members();
        const JsonView name = member(members, "file_name"), weights = member(members, "weights");
        if (!name.is_string() || !weights.is_object()) throw InputError{"the record needs a file_name and weights"};
        // A record whose image is gone is skipped.
        if (const auto found = reading.images.find(name.string(), folder_prefix(file.name()));
            found.size() == 1 && is_under(reading.images.images()[found.front()].name(), folder_of(file.name())))
          reading.dataset.weights[reading.images.images()[found.front()].id()] =
              read_class_weights(weights, reading.dataset.info.categories);
      } catch (const InputError& error) {
        throw InputError{error.about(record.file, record.line)};
      }
  }
}

void refuse_parquet_files(Reading& reading) {
  if (reading.chooses_labels() || reading.dataset.info.has_index) return;
  std::vector<File> tables = reading.claimed_as(Role::unclaimed);
  std::erase_if(tables, [](File file) { return !has_extension(file.name(), ".parquet"); });
  if (!tables.empty() && reading.dataset.samples.empty())
    throw UsageError{Diagnostic{
        .file = tables.front().name(),
        .message = "augmill does not read images from Parquet files",
        .hint = "Save them as an image folder, as docs/huggingface.md#parquet shows. In Python, you can also give the "
                "result of datasets.load_dataset to augmill.Loader."}};
  std::erase_if(tables, [](File file) { return !is_metadata_name(file, "metadata.parquet"); });
  reading.refuse_files(
      tables,
      {.message = "the file holds the labels, but augmill does not read Parquet",
       .hint = "Convert it in its folder with `python -c \"import pandas; pandas.read_parquet('metadata.parquet')"
               ".to_json('metadata.jsonl', orient='records', lines=True)\"`, or leave it out."});
}

}  // namespace augmill
