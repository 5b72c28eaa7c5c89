#include "dataset/webdataset/webdataset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "augmill/error.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/layout/unexplained.hpp"
#include "dataset/masks/legend.hpp"
#include "dataset/names.hpp"
#include "dataset/webdataset/sample_records.hpp"
#include "dataset/webdataset/tar_splits.hpp"
#include "dataset/webdataset/writer.hpp"

namespace augmill {
namespace {

void make_shard_samples(Reading& reading, const Shards& shards, std::span<const SampleFields> fields) {
  const std::vector<Split> splits = find_tar_splits(reading, shards);
  std::vector<File> images;
  for (std::uint32_t index = 0; index < fields.size(); ++index) {
    const File image = fields[index].image, tar = shards.samples[index].tar;
    if (!image) continue;
    const std::string name = fmt::format("{}{}", shards.samples[index].key, extension_of(image.name()));
    reading.dataset.samples.push_back({.name = name,
                                       .image = images.emplace_back(image),
                                       .output = name,
                                       .record = index,
                                       .layout_length = static_cast<std::uint16_t>(tar ? tar.name().size() + 1 : 0),
                                       .split = splits[index]});
  }
  std::ranges::sort(images, {}, &File::name);
  reading.images = ImageIndex{std::move(images)};
}

// A missing pair fails its image when it is read. So does a missing mask, unless the image is for testing or has
// objects.
void attach_shard_companions(Reading& reading, std::span<const SampleFields> fields) {
  DatasetInfo& info = reading.dataset.info;
  std::set<std::string> pairs;
  for (const SampleFields& own : fields) {
    info.has_masks |= static_cast<bool>(own.mask);
    for (const auto& [name, file] : own.pairs) pairs.insert(name);
  }
  for (const std::string& name : pairs)
    info.pairs.push_back({.name = name, .nearest = has_word(name, "depth disparity disp dsm")});
  const bool has_any_mask = info.has_masks || std::ranges::any_of(fields, [](const SampleFields& own) {
                              return static_cast<bool>(own.instances);
                            });
  if (has_any_mask && (info.kind == LabelKind::none || info.kind == LabelKind::captions)) info.kind = LabelKind::masks;

  for (Sample& sample : reading.dataset.samples) {
    const SampleFields& own = fields[sample.record];
    const auto expect = [&](std::string_view field) {
      return reading.files.expect(fmt::format("{}.{}.png", without_extension(sample.name), field));
    };
    const bool needs_mask =
        info.has_masks && info.kind == LabelKind::masks && sample.split != Split::test && !own.instances;
    if (own.mask || needs_mask)
      sample.label_files.push_back({"masks", own.mask ? own.mask : expect("mask"), "", ".png"});
    if (own.instances) sample.label_files.push_back({"SegmentationObject", own.instances, "", ".png"});
    for (const std::string& name : pairs)
      sample.pairs.push_back(own.pairs.contains(name) ? own.pairs.at(name) : expect(name));
  }
  if (has_any_mask) read_legend(reading);
}

// A sample that augmill wrote is named as in a folder, SPLIT/CLASS/NAME, and so draws the same in whichever tar it
// lies.
void restore_names(std::vector<Sample>& samples, std::span<const std::string> names) {
  const auto layout_of = [](const Sample& sample) {
    std::string category = sample.classes.size() == 1 ? sample.classes.front()->name + '/' : "";
    return fmt::format("{}/{}", name_of(sample.split), stays_inside(category + "name") ? category : "");
  };
  std::unordered_map<std::string, int> uses;
  for (const Sample& sample : samples)
    ++uses[names[sample.record].empty() ? sample.name : layout_of(sample) + names[sample.record]];
  for (Sample& sample : samples) {
    const std::string layout = layout_of(sample), name = layout + names[sample.record];
    if (names[sample.record].empty() || uses[name] > 1) continue;
    sample.name = sample.output = name;
    sample.layout_length = static_cast<std::uint16_t>(layout.size());
  }
}

// img2dataset writes 00000.parquet and 00000_stats.json beside 00000.tar. They repeat what the .json members say.
void claim_side_files(Reading& reading, std::span<const File> tars) {
  for (const File tar : tars)
    for (const char* ending : {".parquet", "_stats.json", ".idx", ".tar.idx"})
      if (const File file = reading.files.find(fmt::format("{}{}", without_extension(tar.name()), ending));
          file && reading.claims.role(file) == Role::unclaimed &&
          (reading.dataset.info.kind != LabelKind::none || !has_extension(file.name(), ".parquet")))
        reading.claims.claim(file, Role::harmless);
}

// Class folders that were put into tars as they are.
void refuse_folders_in_tars(Reading& reading) {
  std::set<std::string_view> folders;
  for (const Sample& sample : reading.dataset.samples)
    folders.insert(base_name(folder_of(std::string_view{sample.name}.substr(sample.layout_length))));
  std::erase_if(folders, [](std::string_view folder) { return folder.empty() || split_named(folder); });
  if (folders.size() < 2) return;
  reading.retry.images = "**/{class}/{id}.*";
  reading.refuse(
      {.file = reading.dataset.samples.front().image.name(),
       .message = fmt::format("the samples have no labels, but their folders, such as {} and {}, may be classes",
                              *folders.begin(), *folders.rbegin()),
       .hint = "Read them as classes with --images '**/{class}/{id}.*', or give --labels none."});
}

}  // namespace

const DatasetFormat webdataset_format{.name = "webdataset",
                                      .title = "WebDataset samples",
                                      .open = [](Reading& /*reading*/, std::span<const File> /*indexes*/) {},
                                      .make_writer = make_webdataset_writer,
                                      .names_images = true,
                                      .has_records = true,
                                      .has_tars = true};

bool read_webdataset(Reading& reading) {
  const std::optional<Shards> shards = find_shards(reading);
  if (!shards) return false;
  Dataset& dataset = reading.dataset;
  const std::vector<SampleFields> fields = assign_fields(reading, *shards);
  make_shard_samples(reading, *shards, fields);
  if (dataset.samples.empty()) return true;
  dataset.info.format = webdataset_format.name;
  dataset.info.keeps_layout = false;
  if (reading.format_asked() != &plain_format) {
    const std::vector<std::string> names = open_sample_records(reading, fields);
    attach_shard_companions(reading, fields);
    if (dataset.info.kind == LabelKind::none && reading.format_asked() == nullptr && !shards->tars.empty() &&
        dataset.info.pairs.empty())
      refuse_folders_in_tars(reading);
    restore_names(dataset.samples, names);
  }
  std::ranges::sort(dataset.samples, {}, &Sample::name);
  claim_side_files(reading, shards->tars);
  if (reading.format_asked() == nullptr)
    dataset.notices.insert(dataset.notices.begin(),
                           fmt::format("labels: webdataset, detected from {}", dataset.samples.front().image.name()));
  account_for_other_files(reading, reading.format_asked() == &plain_format ? plain_format : webdataset_format);
  return true;
}

}  // namespace augmill
