#include "dataset/webdataset/sample_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/imagefolder/record.hpp"
#include "dataset/layout/file_kinds.hpp"
#include "dataset/masks/legend_file.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "dataset/webdataset/writer.hpp"
#include "util/machine.hpp"
#include "util/parallel.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

using RecordFailures = std::map<std::uint32_t, Diagnostic>;  // By Sample::record.

class ShardReader final : public Reader {
 public:
  ShardReader(std::unique_ptr<const Reader> records, RecordFailures failures)
      : records_(std::move(records)), failures_(std::move(failures)) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    if (const auto failure = failures_.find(sample.record); failure != failures_.end())
      throw InputError{failure->second};
    return records_->read(sample, image);
  }

  [[nodiscard]] std::vector<UnmovableField> unmovable_fields(std::span<const Sample> samples) const override {
    return records_->unmovable_fields(samples);
  }

  [[nodiscard]] std::optional<Diagnostic> refuse_mirror() const override { return records_->refuse_mirror(); }

 private:
  std::unique_ptr<const Reader> records_;
  RecordFailures failures_;
};

InputError malformed_member(File file, std::string message, std::string hint) {
  return InputError{Diagnostic{.kind = DiagnosticKind::malformed_label,
                               .file = file.name(),
                               .message = std::move(message),
                               .hint = std::move(hint)}};
}

std::int64_t read_class_number(File file) {
  const auto number = parse_number(trimmed(file.text(max_label_file_bytes)));
  if (!number || *number != static_cast<double>(static_cast<std::int64_t>(*number)))
    throw malformed_member(file, "the class is not a whole number", "Write the index of the class, such as 7.");
  return static_cast<std::int64_t>(*number);
}

// A list such as the classnames.txt of CLIP Benchmark has a line for each number.
void read_names_of_numbers(Reading& reading) {
  std::vector<File> lists = reading.claimed_as(Role::unclaimed);
  std::erase_if(lists, [](File file) { return !is_class_list(file.name()) || !folder_of(file.name()).empty(); });
  if (lists.size() != 1) return;  // Several are carried, as nothing says which is meant.
  const LegendFile list = parse_legend(lists[0].text(max_config_bytes), lists[0].name());
  for (int line = 0; const LegendEntry& entry : list.entries)
    reading.dataset.info.categories.add({.id = entry.value.value_or(line++), .name = entry.name});
  if (!list.entries.empty()) reading.claims.claim(lists[0], Role::config);
}

// A few tars of a dataset may lack some classes. The others must keep their numbers when OUTPUT numbers them again.
void add_skipped_numbers(Categories& categories) {
  constexpr std::int64_t most_classes = 1'000'000;
  std::int64_t last = -1;
  for (const CategoryRef& category : categories.all()) last = std::max(last, category->id.value_or(-1));
  for (std::int64_t id = 0; id < last && last < most_classes; ++id)
    if (!categories.with_id(id) && !categories.named(std::to_string(id)))
      categories.add({.id = id, .name = std::to_string(id)});
}

struct JoinedRecord {
  std::string text = "{}";
  std::string name;
  bool names_class = false;
};

JoinedRecord join_fields(const SampleFields& fields, const Reading& reading) {
  JoinedRecord joined;
  JsonMembers members;
  if (fields.json) try {
      joined.text = with_nan_as_null(fields.json.text(max_label_file_bytes));
      erase_members(joined.text, reading.input.ignore_columns);
      const JsonView json = JsonView::parse(joined.text);
      if (!json.is_object())
        throw malformed_member(fields.json, "the JSON is not an object", "Put its value under a key, in braces.");
      members = json.members();
    } catch (const InputError& error) {
      throw InputError{error.about(fields.json.name())};
    }

  std::string added;
  if (fields.label && reading.input.label_column.empty()) {
    const std::int64_t number = read_class_number(fields.label);
    const JsonView label = member(members, "label");
    for (const JsonView other : {label, member(members, "label_id")})
      if (!other.is_string() && other.number().value_or(number) != static_cast<double>(number))
        throw malformed_member(
            fields.label,
            fmt::format("the class is {} here, but {} in {}", number, other.text(), base_name(fields.json.name())),
            "Correct one of the two members.");
    const Categories& listed = reading.dataset.info.categories;
    const CategoryRef category = listed.with_id(number);
    if (!category && !listed.empty() && number >= 0)
      throw malformed_member(fields.label, fmt::format("the list of classes has no class {}", number),
                             "Add the class to the list, or leave the list out with --ignore.");
    joined.names_class = label.is_string() || !listed.empty();
    added = fmt::format(R"(,"{}":{})", joined.names_class ? "label_id" : "label", number);
    if (joined.names_class && !label.is_string()) added += R"(,"label":)" + json_string(category ? category->name : "");
  }
  // img2dataset writes each caption to both members.
  if (fields.caption)
    if (const std::string text = fields.caption.text(max_config_bytes); member(members, "caption").string() != text)
      added += R"(,"text":)" + json_string(text);

  const std::string name = member(members, "file_name").string();
  if (member(members, "source").is_string() && stays_inside(name) &&
      extension_of(name) == extension_of(fields.image.name()) &&
      file_stem(fields.image.name()).ends_with(key_for_name(name)))
    joined.name = name;
  // Of two members with one key, the later counts.
  if (!added.empty()) joined.text.insert(joined.text.rfind('}'), added.substr(members.empty() ? 1 : 0));
  return joined;
}

}  // namespace

std::vector<std::string> open_sample_records(Reading& reading, std::span<const SampleFields> fields) {
  Dataset& dataset = reading.dataset;
  const auto has_label = [](const SampleFields& one) { return static_cast<bool>(one.label); };
  const bool has_labels = reading.input.label_column.empty() && std::ranges::any_of(fields, has_label);
  for (const File file : reading.claimed_as(Role::unclaimed))
    if (base_name(file.name()) == categories_file && dataset.info.categories.empty()) read_categories(reading, file);
  if (has_labels && dataset.info.categories.empty()) read_names_of_numbers(reading);

  std::vector<JoinedRecord> joined(fields.size());
  std::mutex mutex;
  RecordFailures failures;
  for_each_index(dataset.samples.size(), usable_cpus(group_limits()), [&](std::size_t index, int /*worker*/) {
    const Sample& sample = dataset.samples[index];
    const SampleFields& own = fields[sample.record];
    try {
      if (has_labels && !own.label && sample.split != Split::test)
        throw malformed_member(own.image, "the sample has no .cls, though other samples have one",
                               "Add the member, or leave the sample out with --ignore.");
      joined[sample.record] = join_fields(own, reading);
    } catch (const InputError& error) {
      const std::scoped_lock lock{mutex};
      failures.emplace(sample.record, error.diagnostic());
    }
  });

  RecordSet set;
  std::vector<std::string> names;
  for (auto own = fields.begin(); JoinedRecord & record : joined) {
    const File file = own->json ? own->json : own->label ? own->label : own->image;
    set.records.push_back(
        {JsonView::parse(set.texts.emplace_back(std::move(record.text))), file ? file.name() : std::string_view{}});
    names.push_back(std::move(record.name));
    ++own;
  }
  if (!std::ranges::all_of(names, &std::string::empty)) set.own_keys = {"file_name", "source"};
  if (has_labels)
    set.form.label = std::ranges::any_of(joined, &JoinedRecord::names_class) ? ClassKeys{"label", "label_id"}
                                                                             : ClassKeys{.id = "label"};
  const bool is_listed = !dataset.info.categories.empty();
  open_records(reading, std::move(set));
  if (has_labels && !is_listed) add_skipped_numbers(dataset.info.categories);
  dataset.reader = std::make_unique<ShardReader>(std::move(dataset.reader), std::move(failures));
  return names;
}

}  // namespace augmill
