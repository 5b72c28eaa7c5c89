#include "dataset/webdataset/shards.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/layout/infer.hpp"
#include "dataset/layout/input_files.hpp"
#include "dataset/layout/samples.hpp"
#include "dataset/layout/twins.hpp"
#include "dataset/layout/unexplained.hpp"
#include "dataset/names.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// As train-000012.tar, 00012.tar and shard000.tar are, and voc-2012.tar and ImageNet's n01440764.tar are not.
bool is_numbered_tar(std::string_view name) {
  static const RE2 number{R"((?i)((^|/)\d+|[-_.]0\d\d+|\D00+[01])(\.\d+-of-\d+)?\.t(ar|ar\.gz|gz)$)", RE2::Latin1};
  return is_tar_name(name) && RE2::PartialMatch(std::string{name}, number);
}

// What the names of some members show.
struct MemberEvidence {
  bool has_images = false, has_classes = false, has_json = false, has_other_fields = false;

  template <class Names>
  explicit MemberEvidence(const Names& names) {
    const auto key_of = [](std::string_view name) { return name.substr(0, name.find('.', name.rfind('/') + 1)); };
    std::unordered_set<std::string_view> keys;
    for (const std::string_view name : names)
      if (is_image_name(name)) has_other_fields |= !keys.insert(key_of(name)).second;
    has_images = !keys.empty();
    std::size_t records = 0;
    for (const std::string_view name : names) {
      if (is_image_name(name) || !keys.contains(key_of(name))) continue;
      has_other_fields = true;
      has_classes |= has_extension(name, ".cls");
      if (has_extension(name, ".json")) ++records;
    }
    has_json = 2 * records > keys.size();
  }
};

// Beside other images, a tar is more likely the download that they came from, so it takes more evidence.
bool is_shard(File tar, bool has_other_images, const Reading& reading) {
  const MemberEvidence members{tar.first_members(16)};
  const bool is_numbered = is_numbered_tar(tar.name());
  return members.has_images &&
         (members.has_classes || reading.format_asked() == &webdataset_format ||
          (has_other_images ? is_numbered && members.has_other_fields : is_numbered || members.has_other_fields));
}

// INPUT is one tar, which is read as its unpacked folder, or is such a folder.
bool is_unpacked_shard(const Reading& reading, const std::vector<File>& files) {
  const std::string root = reading.files.source().root();
  if (reading.format_asked() == &webdataset_format) return true;
  if (!is_tar_name(root) && std::ranges::none_of(files, [](File file) { return file.name().ends_with(".cls"); }))
    return false;
  std::vector<std::string_view> names;
  names.reserve(files.size());
  for (const File file : files) names.push_back(file.name());
  const MemberEvidence members{names};
  return members.has_classes ||
         (is_tar_name(root) && (members.has_json || (members.has_other_fields && is_numbered_tar(root))));
}

// An earlier OUTPUT inside INPUT holds copies of its samples.
void skip_tars_of_earlier_outputs(Reading& reading, std::vector<File>& tars) {
  std::set<std::string_view> outputs;
  for (const File manifest : reading.dataset.manifests)
    if (const std::string_view folder = folder_of(manifest.name()); !folder.empty() && !split_named(base_name(folder)))
      outputs.insert(folder);
  const auto is_in_output = [&](File file) { return outputs.contains(folder_of(file.name())); };
  if (std::ranges::all_of(tars, is_in_output)) return;
  std::erase_if(tars, is_in_output);
  for (const File file : reading.files.all())
    if (is_in_output(file)) reading.claims.claim(file, Role::harmless);
  for (const std::string_view folder : outputs)
    reading.dataset.notices.push_back(fmt::format("skipped {}/, which is the output of an earlier run", folder));
}

// The format says that a key ends at the first dot. People also put names such as x.rf.1a.jpg into tars, so a dot ends
// the key only before the extension, after the key of an image, or before a usual name of a field.
std::string_view key_of_member(std::string_view name, const std::unordered_set<std::string_view>& image_stems) {
  constexpr std::string_view field_words =
      "image img input rgb output target depth instances instance left right normal normals meta metadata caption";
  const std::string_view stem = without_extension(name);
  for (std::size_t dot = name.rfind('/'); (dot = stem.find('.', dot + 1)) != std::string_view::npos;) {
    const std::string prefix = to_lower(stem.substr(dot + 1));
    const bool is_one_word = name_words(prefix).size() == 1;
    if (image_stems.contains(stem.substr(0, dot)) || is_listed(prefix, field_words) ||
        (is_one_word && names_masks(prefix)))
      return stem.substr(0, dot);
  }
  return stem;
}

void group_members(File tar, std::span<const File> members, std::vector<ShardSample>& samples) {
  std::unordered_set<std::string_view> image_stems;
  for (const File member : members)
    if (is_image_name(member.name())) image_stems.insert(without_extension(member.name()));
  std::map<std::string_view, std::vector<ShardField>> by_key;
  for (const File member : members) {
    const std::string_view key = key_of_member(member.name(), image_stems);
    if (key.size() == member.name().size()) continue;
    std::vector<ShardField>& fields = by_key[key];
    std::string field = to_lower(member.name().substr(key.size() + 1));
    if (tar && std::ranges::count(fields, field, &ShardField::name) > 0)
      throw InputError{Diagnostic{.file = member.name(),
                                  .message = "the tar has two members of this name",
                                  .hint = "Write the tar again with a key of its own for each sample."}};
    fields.push_back({std::move(field), member});
  }
  // A file that goes with no image is accounted for with the other files of INPUT.
  for (auto& [key, fields] : by_key)
    if (std::ranges::any_of(fields, [](const ShardField& field) { return is_image_name(field.file.name()); }))
      samples.push_back({key, tar, std::move(fields)});
}

// As when the files of YOLO, VOC or LabelMe were put into tars as they are.
bool has_labels_of_other_format(const Reading& reading, std::span<const ShardSample> samples) {
  for (const std::size_t at : spread_positions(samples.size(), 9))
    for (const ShardField& field : samples[at].fields)
      if (!is_image_name(field.file.name()))
        if (const DatasetFormat* format = detect_format({field.file, field.file.text_head(), reading.images}))
          if (!format->has_index && format != &captions_format) return true;
  return false;
}

bool asks_for_other_reader(const Reading& reading) {
  const Input& input = reading.input;
  const DatasetFormat* asked = find_format(input.format);
  return (asked != nullptr && asked != &webdataset_format && asked != &plain_format) || !input.images.empty() ||
         !input.file_column.empty() || !input.annotations.empty() || !input.masks.empty() ||
         !input.mask_suffix.empty() || !input.pairs.empty();
}

}  // namespace

bool is_tar_name(std::string_view name) {
  const std::string extension = to_lower(extension_of(name));
  return extension == ".tar" || extension == ".tgz" ||
         (extension == ".gz" && has_extension(without_extension(name), ".tar"));
}

std::optional<Shards> find_shards(Reading& reading) {
  if (reading.input_file) return std::nullopt;
  const std::vector<File> files = reading.claimed_as(Role::unclaimed);
  Shards shards;
  std::vector<File> other_images;
  for (const File file : files)
    if (is_tar_name(file.name())) shards.tars.push_back(file);
  if (!shards.tars.empty())
    for (const File file : files)
      if (is_image_name(file.name())) other_images.push_back(file);
  if (other_images.size() <= most_illustrations) std::erase_if(other_images, is_named_as_illustration);
  const bool is_other_readers = asks_for_other_reader(reading);

  if (std::ranges::none_of(shards.tars, [&](File tar) { return is_shard(tar, !other_images.empty(), reading); })) {
    shards.tars.clear();
    if (is_other_readers || !is_unpacked_shard(reading, files)) return std::nullopt;
    group_members({}, files, shards.samples);
  } else {
    if (is_other_readers && !other_images.empty()) return std::nullopt;
    skip_tars_of_earlier_outputs(reading, shards.tars);
    const std::vector<Pattern> globs = ignore_globs(reading.input);
    for (auto tar = shards.tars.begin(); std::vector<File> & members : reading.files.mount_tars(shards.tars)) {
      std::erase_if(members, [&](File member) {
        if (is_ignored(globs, member.name())) reading.claims.claim(member, Role::ignored);
        return reading.claims.role(member) == Role::ignored;
      });
      reading.claims.claim(*tar, Role::config);
      group_members(*tar++, members, shards.samples);
    }
    reading.refuse_files(other_images,
                         {.message = fmt::format("the image lies outside the tars of a WebDataset, such as {}",
                                                 shards.tars.front().name()),
                          .hint = "Leave out either such images or the tars with --ignore."});
  }
  if (is_other_readers || (reading.format_asked() == nullptr && has_labels_of_other_format(reading, shards.samples)))
    return std::nullopt;
  return shards;
}

}  // namespace augmill
