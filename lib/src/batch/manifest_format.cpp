#include <fmt/format.h>

#include <charconv>

#include "batch/manifest.hpp"
#include "dataset/indexes.hpp"
#include "storage/workspace.hpp"
#include "util/join.hpp"
#include "util/overloaded.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

// Lines are written by hand: a JSON tree for each would cost several times as much, and refuse names that are not
// UTF-8.

namespace augmill {
namespace {

std::string json_step(const SampledStep& step) {
  std::string text = fmt::format(R"({{"op":"{}","id":{})", step.op, json_string(step.id));
  for (const auto& [name, value] : step.values) text += fmt::format(R"(,"{}":{})", name, format_value(value));
  return text += '}';
}

std::string json_counts(const ObjectCounts& counts) {
  return '{' +
         join(counts, ",",
              [](const auto& entry) { return fmt::format("{}:{}", json_string(entry.first), entry.second); }) +
         '}';
}

std::string json_labels(const Record& record) {
  if (record.label_files.empty() && record.objects.empty()) return {};
  const auto file = [](const StoredFile& stored) {
    return fmt::format(R"({{"path":{},"hash":"{:016x}"}})", json_string(stored.path), stored.hash);
  };
  return fmt::format(R"(,"label_files":[{}],"objects":{})", join(record.label_files, ",", file),
                     json_counts(record.objects));
}

std::string json_place(const Record& record) {
  std::string text;
  if (!record.split.empty()) text += R"(,"split":)" + json_string(record.split);
  if (const auto& tile = record.tile)
    text += fmt::format(R"(,"tile":[{},{},{},{}])", tile->x, tile->y, tile->width, tile->height);
  const auto source = [](const StoredFile& one) {
    return fmt::format(R"({{"input":{},"hash":"{:016x}"}})", json_string(one.path), one.hash);
  };
  if (!record.sources.empty()) text += fmt::format(R"(,"sources":[{}])", join(record.sources, ",", source));
  if (!record.classes.empty()) text += R"(,"classes":)" + json_counts(record.classes);
  return text;
}

constexpr std::string_view tar_range_start = R"(,"tar":{"path":)";

std::string json_tar_range(const TarRange& range) {
  return fmt::format(R"({}{},"offset":{},"size":{},"hash":"{:016x}"}})", tar_range_start, json_string(range.path),
                     range.offset, range.size, range.hash);
}

std::string json_warnings(const Record& record) {
  const auto list = [](const char* key, const std::vector<std::string>& all) {
    return all.empty() ? "" : fmt::format(R"(,"{}":[{}])", key, join(all, ",", json_string));
  };
  return list("warnings", record.warnings) + list("losses", record.losses);
}

std::string json_input_members(const Input& input) {
  const auto json_other = [](const Input& other) { return '{' + json_input_members(other) + '}'; };
  std::string text = fmt::format(
      R"("format":{},"annotations":{},"masks":{},"file_column":{},"label_column":{},"image_suffix":{},)"
      R"("mask_suffix":{},"in_stored_frame":{},"voc_zero_based":{},"images":{},"ignore":[{}],)"
      R"("ignore_columns":[{}],"box_format":{},"group_column":{})",
      json_string(input.format), json_string(input.annotations.native()), json_string(input.masks.native()),
      json_string(input.file_column), json_string(input.label_column), json_string(input.image_suffix),
      json_string(input.mask_suffix), input.labels_in_stored_frame, input.voc_zero_based, json_string(input.images),
      join(input.ignore, ",", json_string), join(input.ignore_columns, ",", json_string), json_string(input.box_format),
      json_string(input.group_column));
  if (!input.path.empty()) text += R"(,"name":)" + json_string(input.path.native());
  if (!input.others.empty()) text += fmt::format(R"(,"others":[{}])", join(input.others, ",", json_other));
  return text;
}

std::string json_reading(const ManifestHeader& header) {
  if (!header.labels) return {};
  return fmt::format(R"("labels":{{{},"to":{}}},)", json_input_members(*header.labels), json_string(header.to));
}

}  // namespace

std::string format_value(const SampledValue& value) {
  return std::visit(Overloaded{[](std::int64_t whole) { return fmt::to_string(whole); },
                               [](double number) { return fmt::to_string(number); },
                               [](const std::vector<double>& list) {
                                 return '[' + join(list, ",", [](double x) { return fmt::to_string(x); }) + ']';
                               }},
                    value);
}

std::string format_header(const ManifestHeader& header) {
  const auto index_hash = [](const auto& entry) {
    return fmt::format(R"({}:"{:016x}")", json_string(entry.first), entry.second);
  };
  return fmt::format(
      R"({{"version":{},"augmill":{},"finished":{},"records":{},"shard":[{},{}],"device":{},)"
      R"("renderer":{},"listing_hash":"{:016x}","indexes":[{}],"index_hashes":{{{}}},{}"recipe":{}}})"
      "\n",
      manifest_version, json_string(header.program), header.records.has_value(),
      header.records ? fmt::to_string(*header.records) : "null", header.shard.index, header.shard.count,
      json_string(header.device), header.renderer, header.listing_hash, join(header.indexes, ",", json_string),
      join(header.index_hashes, ",", index_hash),
      (header.tar_size == 0 ? "" : fmt::format(R"("tar_size":{},)", header.tar_size)) + json_reading(header),
      header.recipe);
}

std::string format_record(const Record& record, std::span<const SampledStep> steps) {
  std::string start = fmt::format(R"({{"input":{},"output":{},"copy":{})", json_string(record.input),
                                  json_string(record.output), record.copy);
  if (record.tar) start += fmt::format(R"({},"fields":{})", json_tar_range(*record.tar), record.fields);
  if (record.status == Status::stale)
    return fmt::format(R"({},"status":"stale"{}{}{}}})"
                       "\n",
                       start, json_place(record),
                       record.output_hash == 0 ? "" : fmt::format(R"(,"output_hash":"{:016x}")", record.output_hash),
                       record.error.empty() ? "" : R"(,"error":)" + json_string(record.error));
  if (record.status == Status::failed)
    return start + R"(,"status":"failed","error":)" + json_string(record.error) + "}\n";
  const Size size = record.input_shape.size;
  const int channels = record.input_shape.planes();
  return fmt::format(R"({},"status":"ok","width":{},"height":{},"input_shape":[{},{},{}],"input_hash":"{:016x}",)"
                     R"("settings_hash":"{:016x}","output_hash":"{:016x}"{},"steps":[{}]}})"
                     "\n",
                     start, record.size.width, record.size.height, size.height, size.width, channels, record.input_hash,
                     record.settings_hash, record.output_hash,
                     json_place(record) + json_labels(record) + json_warnings(record), join(steps, ",", json_step));
}

// Parsing and formatting the line would lose its steps, so that is only for a line that another program has rewritten.
std::string with_tar_range(std::string line, const TarRange& range) {
  const std::size_t start = line.find(tar_range_start), end = line.find(R"(,"fields":)", start);
  if (end != std::string::npos) return line.replace(start, end - start, json_tar_range(range));
  Record record = parse_record(line);
  record.tar = range;
  return format_record(record);
}

std::vector<StoredFile> claimed_files(const Record& record) {
  if (record.status == Status::failed) return {};
  std::vector<StoredFile> files{{record.output, record.output_hash}};
  if (!record.tar) files.insert(files.end(), record.label_files.begin(), record.label_files.end());
  return files;
}

std::string manifest_name(Shard shard) { return "manifest" + shard_tag(shard) + ".jsonl"; }

std::optional<Shard> manifest_shard(std::string_view name) {
  constexpr std::string_view stem = "manifest.";
  constexpr std::string_view of = "-of-";
  if (!name.starts_with(stem)) return std::nullopt;
  Shard shard;
  if (const std::size_t middle = name.find(of); middle != std::string_view::npos) {
    std::from_chars(name.data() + stem.size(), name.data() + middle, shard.index);
    std::from_chars(name.data() + middle + of.size(), name.data() + name.size(), shard.count);
  }
  if (shard.index < 0 || shard.index >= shard.count || name != manifest_name(shard)) return std::nullopt;
  return shard;
}

bool is_output_path(std::string_view path) {
  const std::string_view top = path.substr(0, path.find('/'));
  return stays_inside(path) && top != work_folder && !manifest_shard(top);
}

}  // namespace augmill
