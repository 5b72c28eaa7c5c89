#include <fmt/core.h>

#include <charconv>
#include <limits>
#include <nlohmann/json.hpp>

#include "augmill/error.hpp"
#include "batch/manifest.hpp"
#include "dataset/webdataset/tar_names.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

using ManifestJson = nlohmann::json;

// The JSON library refuses the lone "\udcXX" that stands for a byte. No name holds a NUL, so "\u0000XX" stands in for
// it while a line is parsed, and `name_of` puts the byte back.
std::string with_bytes_marked(std::string_view line) {
  std::string marked{line};
  for (std::size_t at = 0; (at = marked.find('\\', at)) != std::string::npos; at += 2) {
    const std::string_view escape = std::string_view{marked}.substr(at, 4);
    if (escape == "\\udc")
      marked.replace(at, escape.size(), "\\u0000");
    else if (escape >= "\\ud8" && escape <= "\\udb")
      at += 6;  // The first half of a pair, whose second half is no byte.
  }
  return marked;
}

ManifestJson parse_line(std::string_view line) {
  if (!line.ends_with('\n')) throw InputError{"is cut short"};
  std::string text = with_bytes_marked(line);
  // The steps are most of a record, come last, and are there for people: nothing reads them back.
  if (const std::size_t steps = text.find(",\"steps\":[");
      text.starts_with("{\"input\":") && steps != std::string::npos)
    text.replace(steps, std::string::npos, "}");
  ManifestJson json = ManifestJson::parse(text, nullptr, false);
  if (!json.is_object()) throw InputError{"is not a JSON object"};
  return json;
}

void require_form(bool holds, std::string_view what) {
  if (!holds) throw InputError{fmt::format("has no valid {}", what)};
}

const ManifestJson& member(const ManifestJson& object, const char* key,
                           ManifestJson::value_t type = ManifestJson::value_t::string) {
  const auto found = object.find(key);
  require_form(found != object.end() && found->type() == type, key);
  return *found;
}

template <class Whole>
Whole whole_of(const ManifestJson& value, Whole least = 0) {
  require_form(value.is_number_integer(), "number");
  const auto whole = value.get<std::int64_t>();
  require_form(whole >= least && whole <= std::numeric_limits<Whole>::max(), "number");
  return static_cast<Whole>(whole);
}

template <class Whole>
Whole whole_member(const ManifestJson& object, const char* key, Whole least = 0) {
  require_form(object.contains(key), key);
  return whole_of(object[key], least);
}

template <class Number>
Number from_hex(std::string_view digits) {
  Number number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
  require_form(error == std::errc{} && end == digits.data() + 2 * sizeof number, "hexadecimal number");
  return number;
}

std::uint64_t hash_member(const ManifestJson& object, const char* key) {
  return from_hex<std::uint64_t>(member(object, key).get_ref<const std::string&>());
}

std::string name_of(const ManifestJson& value) {
  require_form(value.is_string(), "name");
  auto name = value.get<std::string>();
  for (std::size_t at = 0; (at = name.find('\0', at)) != std::string::npos; ++at)
    name.replace(at, 3, 1, static_cast<char>(from_hex<std::uint8_t>(name.substr(at + 1, 2))));
  return name;
}

std::string output_path_of(const ManifestJson& value) {
  std::string path = name_of(value);
  if (!is_output_path(path))
    throw InputError{fmt::format("names {}, which is not a valid output path", printable(path))};
  return path;
}

std::vector<std::string> texts_member(const ManifestJson& object, const char* key) {
  std::vector<std::string> texts;
  if (object.contains(key))
    for (const ManifestJson& text : member(object, key, ManifestJson::value_t::array)) texts.push_back(name_of(text));
  return texts;
}

void read_made_output(const ManifestJson& json, Record& record) {
  record.size = {whole_member(json, "width", 1), whole_member(json, "height", 1)};
  const ManifestJson& shape = member(json, "input_shape", ManifestJson::value_t::array);
  require_form(shape.size() == 3, "input_shape");
  record.input_shape = {{whole_of(shape[1], 1), whole_of(shape[0], 1)}, whole_of(shape[2], 1)};
  record.input_hash = hash_member(json, "input_hash");
  record.settings_hash = hash_member(json, "settings_hash");
  record.output_hash = hash_member(json, "output_hash");
  if (json.contains("tile")) {
    const ManifestJson& tile = member(json, "tile", ManifestJson::value_t::array);
    require_form(tile.size() == 4, "tile");
    record.tile = {whole_of(tile[0], 0), whole_of(tile[1], 0), whole_of(tile[2], 1), whole_of(tile[3], 1)};
    const Size size = record.input_shape.size;
    require_form(
        record.tile->x <= size.width - record.tile->width && record.tile->y <= size.height - record.tile->height,
        "tile");
  }
  if (json.contains("sources"))
    for (const ManifestJson& source : member(json, "sources", ManifestJson::value_t::array))
      record.sources.push_back({name_of(member(source, "input")), hash_member(source, "hash")});
  if (json.contains("classes"))
    for (const auto& entry : member(json, "classes", ManifestJson::value_t::object).items())
      record.classes[name_of(entry.key())] = whole_of(entry.value(), 0);
  record.warnings = texts_member(json, "warnings");
  record.losses = texts_member(json, "losses");
  if (!json.contains("label_files")) return;
  for (const ManifestJson& file : member(json, "label_files", ManifestJson::value_t::array))
    record.label_files.push_back({output_path_of(member(file, "path")), hash_member(file, "hash")});
  for (const auto& entry : member(json, "objects", ManifestJson::value_t::object).items())
    record.objects[entry.key()] = whole_of(entry.value(), 0);
}

void read_tar_range(const ManifestJson& json, Record& record) {
  require_form(split_of_member(record.output).has_value(), "output");
  const ManifestJson& tar = member(json, "tar", ManifestJson::value_t::object);
  record.tar = {output_path_of(member(tar, "path")), whole_member<std::int64_t>(tar, "offset"),
                whole_member<std::int64_t>(tar, "size"), hash_member(tar, "hash")};
  record.fields = whole_member<int>(json, "fields");
}

Input read_input(const ManifestJson& json) {
  const auto text = [&](const char* key) { return name_of(member(json, key)); };
  const auto later_text = [&](const char* key) { return json.contains(key) ? text(key) : ""; };  // 1.1 lacks these.
  const auto flag = [&](const char* key) { return member(json, key, ManifestJson::value_t::boolean).get<bool>(); };
  return {.path = later_text("name"),
          .annotations = text("annotations"),
          .masks = text("masks"),
          .labels_in_stored_frame = flag("in_stored_frame"),
          .voc_zero_based = flag("voc_zero_based"),
          .format = text("format"),
          .file_column = text("file_column"),
          .label_column = text("label_column"),
          .image_suffix = text("image_suffix"),
          .mask_suffix = text("mask_suffix"),
          .images = later_text("images"),
          .ignore = texts_member(json, "ignore"),
          .ignore_columns = texts_member(json, "ignore_columns"),
          .box_format = later_text("box_format"),
          .group_column = later_text("group_column")};
}

void read_reading(const ManifestJson& json, ManifestHeader& header) {
  Input& input = header.labels.emplace(read_input(json));
  header.to = name_of(member(json, "to"));
  if (json.contains("others"))
    for (const ManifestJson& other : member(json, "others", ManifestJson::value_t::array))
      input.others.push_back(read_input(other));
}

// Printing JSON recurses, so a damaged line must not lead it deep.
void require_shallow(const ManifestJson& value, int levels) {
  require_form(levels > 0, "recipe");
  if (value.is_structured())
    for (const ManifestJson& inner : value) require_shallow(inner, levels - 1);
}

}  // namespace

ManifestHeader parse_header(std::string_view line) {
  const ManifestJson json = parse_line(line);
  if (const int version = whole_member(json, "version", 1); version > manifest_version)
    throw InputError{fmt::format("has version {}, which needs a newer augmill", version)};

  const ManifestJson& recipe = member(json, "recipe", ManifestJson::value_t::object);
  require_shallow(recipe, 256);
  const ManifestJson& shard = member(json, "shard", ManifestJson::value_t::array);
  require_form(shard.size() == 2, "shard");
  ManifestHeader header{.program = name_of(member(json, "augmill")),
                        .recipe = recipe.dump(),
                        .device = name_of(member(json, "device")),
                        .renderer = json.contains("renderer") ? whole_member(json, "renderer", 1) : 1,
                        .shard = {whole_of(shard[0], 0), whole_of(shard[1], 1)},
                        .listing_hash = hash_member(json, "listing_hash")};
  for (const ManifestJson& path : member(json, "indexes", ManifestJson::value_t::array))
    header.indexes.push_back(output_path_of(path));
  if (json.contains("index_hashes"))
    for (const auto& entry : member(json, "index_hashes", ManifestJson::value_t::object).items())
      header.index_hashes[output_path_of(entry.key())] = from_hex<std::uint64_t>(name_of(entry.value()));
  if (json.contains("tar_size")) header.tar_size = whole_member(json, "tar_size", 1);
  if (json.contains("labels")) read_reading(member(json, "labels", ManifestJson::value_t::object), header);
  if (member(json, "finished", ManifestJson::value_t::boolean).get<bool>())
    header.records = whole_member<std::int64_t>(json, "records");
  return header;
}

Record parse_record(std::string_view line) {
  const ManifestJson json = parse_line(line);
  Record record{.input = name_of(member(json, "input")),
                .output = output_path_of(member(json, "output")),
                .copy = whole_member(json, "copy", -1)};
  if (json.contains("tar")) read_tar_range(json, record);
  if (json.contains("split")) record.split = name_of(member(json, "split"));
  const auto& status = member(json, "status").get_ref<const std::string&>();
  if (status == "ok") {
    read_made_output(json, record);
  } else if (status == "failed") {
    record.status = Status::failed;
    record.error = name_of(member(json, "error"));
  } else {
    require_form(status == "stale", "status");
    record.status = Status::stale;
    if (json.contains("output_hash")) record.output_hash = hash_member(json, "output_hash");
    if (json.contains("error")) record.error = name_of(member(json, "error"));
  }
  return record;
}

Record parse_tar_place(std::string_view line) {
  const std::size_t end = line.find(R"(,"status":)", line.find(R"(,"fields":)"));
  if (!line.starts_with(R"({"input":)") || end == std::string_view::npos) return parse_record(line);
  const ManifestJson json = parse_line(fmt::format("{}}}\n", line.substr(0, end)));
  if (!json.contains("output") || !json.contains("tar")) return parse_record(line);  // Another program reordered it.
  Record record{.output = output_path_of(member(json, "output"))};
  read_tar_range(json, record);
  return record;
}

std::string recipe_line(const Recipe& recipe) { return ManifestJson::parse(to_json(recipe)).dump(); }

}  // namespace augmill
