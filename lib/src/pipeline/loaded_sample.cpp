#include "pipeline/loaded_sample.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>
#include <tuple>

#include "annotation/keypoint_symmetry.hpp"
#include "annotation/mask_areas.hpp"
#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "dataset/masks/mask_objects.hpp"
#include "dataset/names.hpp"
#include "pipeline/named_classes.hpp"
#include "pipeline/output_maker.hpp"
#include "recipe/sample_plan.hpp"
#include "util/files.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

constexpr std::int64_t first_block_bytes = 4096, metadata_bytes = 128 << 10;

std::string read_image_part(const Sample& sample, std::int64_t offset, std::int64_t count) try {
  return sample.image.read_part(offset, count);
} catch (const InputError&) {
  return {};  // It fails by name when it is read whole.
}

std::string read_image_head(const Sample& sample, std::int64_t count) { return read_image_part(sample, 0, count); }

std::string read_image_tail(const Sample& sample, std::int64_t count) {
  return read_image_part(sample, image_file_size(sample) - count, count);
}

// Nothing if it takes the whole file, as for TIFF and WebP, or if the header is damaged.
std::optional<EncodedImage> read_header_alone(const SampleReader& reader, const Sample& sample) {
  const std::int64_t size = image_file_size(sample);
  for (const std::int64_t count : {first_block_bytes, metadata_bytes}) {
    if (size <= 2 * count || size > max_file_bytes) break;
    const std::string head = read_image_head(sample, count);
    Bytes start{head.begin(), head.end()};
    const bool is_png = head.starts_with("\x89PNG");
    if (head.starts_with("BM") || head.starts_with("\x93NUMPY"))
      start.resize(size);  // Their headers are checked against the length of the file.
    else if (!is_png && !head.starts_with("\xFF\xD8"))
      break;
    // A PNG may give its transparency anywhere before its pixels, and its orientation after them.
    if (is_png && head.find("IDAT") == std::string::npos) continue;
    if (is_png && read_image_tail(sample, std::min(size / 8, metadata_bytes)).find("eXIf") != std::string::npos) break;
    try {
      EncodedImage header = read_header(start, reader.read_options(sample), reader.max_pixels);
      header.bytes = {};
      return header;
    } catch (const InputError&) {
      continue;  // The header may be longer.
    }
  }
  return std::nullopt;
}

std::shared_ptr<const MirrorPairs> read_mirror_pairs(const SampleReader& reader) {
  CategorySet found;
  for (const Sample& sample : reader.dataset.samples) try {
      const LoadedSample loaded{reader, sample, LoadedSample::Extent::header};
      for (const Object& object : reader.dataset.reader->read(sample, loaded.header()).objects)
        found.emplace(key_of(*object.category), object.category);
    } catch (const InputError&) {
      continue;  // It fails by name when its outputs are made.
    }
  return find_mirror_pairs(reader.recipe.labels, reader.dataset.info, found);
}

}  // namespace

std::int64_t image_file_size(const Sample& sample) try { return sample.image.size(); } catch (const InputError&) {
  return 0;
}

std::uint64_t image_head_hash(const Sample& sample) {
  const std::string head = read_image_head(sample, first_block_bytes);
  return head.empty() ? 0 : hash_of(head);
}

std::optional<std::uint64_t> image_file_hash(const Sample& sample) try {
  return hash_of(sample.image.bytes());
} catch (const InputError&) {
  return std::nullopt;
}

std::uint64_t files_stamp(const Sample& sample) {
  std::uint64_t stamp = sample.image.stamp();
  for (const LabelFile& label_file : sample.label_files) stamp += label_file.file ? label_file.file.stamp() : 0;
  for (const File pair : sample.pairs) stamp += pair.stamp();
  return stamp;
}

std::vector<std::string> missing_files(const Sample& sample, const Dataset& dataset) {
  std::vector<std::string> names;
  for (const LabelFile& label_file : sample.label_files)
    if (label_file.is_mask() && !is_present(dataset, label_file.file))
      names.push_back("mask " + label_file.file.name());
  for (std::size_t pair = 0; pair < sample.pairs.size(); ++pair)
    if (!is_present(dataset, sample.pairs[pair]))
      names.push_back(fmt::format("{} {}", dataset.info.pairs[pair].name, base_name(sample.pairs[pair].name())));
  return names;
}

ReadOptions SampleReader::read_options(const Sample& sample) const {
  return read_options_for(recipe, sample.name, dataset.info.channels, writes_files);
}

Annotations SampleReader::read(const Sample& sample, const EncodedImage& image) const {
  if (const auto failure = failures.find(sample.name); failure != failures.end()) throw InputError{failure->second};
  Annotations annotations = makes_objects_of_masks ? read_mask_objects(sample, image, masks.legend, input)
                                                   : dataset.reader->read(sample, image);
  if (class_map) class_map->apply(annotations);
  if (recipe.tile) annotations.index = std::make_shared<const ObjectIndex>(annotations.objects);
  if (annotations.classes.empty()) annotations.classes = sample.classes;
  if (const auto found = dataset.weights.find(sample.image_key()); found != dataset.weights.end())
    annotations.weights = found->second;
  for (const auto& [name, weight] : annotations.weights)
    annotations.hash = hash_of(fmt::format("{} {}", name, weight), annotations.hash);
  annotations.mirror_pairs = mirror_pairs;
  const auto is_sided = [](const Object& object) { return names_a_side(object.category->name); };
  if (late_mirror_pairs && std::ranges::any_of(annotations.objects, is_sided)) {
    std::call_once(late_mirror_pairs->once, [&] { late_mirror_pairs->pairs = read_mirror_pairs(*this); });
    annotations.mirror_pairs = late_mirror_pairs->pairs;
  }
  if (annotations.mirror_pairs)
    for (const auto& [name, other] : annotations.mirror_pairs->categories)
      annotations.hash = hash_of(name, annotations.hash);
  annotations.legend = dataset.info.legend;
  return annotations;
}

LoadedSample::LoadedSample(const SampleReader& reader, const Sample& sample, Extent extent)
    : reader_(reader), sample_(sample), hold_(reader.dataset.reader->hold(sample)) {
  const auto header = extent == Extent::header ? read_header_alone(reader, sample) : std::nullopt;
  header_ = header ? *header
                   : image_.emplace(sample.name, sample.image, reader.read_options(sample), reader.max_pixels).header();
  if (extent != Extent::all) return;

  pairs_ = read_pairs();
  annotations_ = read_objects();
  for (const std::string& message : annotations_.unnamed_classes) annotations_.warn(message);
  masks_ = read_masks();
  labels_hash_ = hash_of(annotations_.frame, annotations_.hash ^ reader.hash);
  for (const MaskFile& mask : masks_) labels_hash_ = mask.hash(labels_hash_);
  for (const PairedImage& pair : pairs_) labels_hash_ = pair.hash(labels_hash_);
  hold_.reset();
}

std::vector<MaskFile> LoadedSample::read_masks() const {
  std::vector<MaskFile> masks;
  for (const LabelFile& label_file : sample_.label_files)
    if (label_file.is_mask()) masks.emplace_back(label_file, header_, reader_.input.labels_in_stored_frame);
  return masks;
}

std::list<PairedImage> LoadedSample::read_pairs() const {
  std::list<PairedImage> pairs;
  for (const ImagePair& pair : reader_.dataset.info.pairs)
    pairs.emplace_back(pair, sample_.pairs[pairs.size()], reader_.recipe, header_.oriented().size, reader_.max_pixels);
  return pairs;
}

const Annotations& LoadedSample::annotations() const {
  const std::scoped_lock lock{labels_mutex_};
  while (annotations_.masks.size() < masks_.size())
    annotations_.masks.push_back(masks_[annotations_.masks.size()].decode(reader_.masks));
  return annotations_;
}

bool LoadedSample::forbids_repeats() const {
  const DatasetInfo& info = reader_.dataset.info;
  const LabelRules& rules = reader_.recipe.labels;
  if (!needs_of(reader_.recipe.pipeline.get()).mixes()) return augmill::forbids_repeats(annotations(), rules);
  // Any partner may bring objects, so the answer is the same for the whole dataset.
  return info.kind == LabelKind::objects || reader_.makes_objects_of_masks ||
         (info.kind == LabelKind::masks && !info.legend->has_names() && !info.legend->numbers_objects &&
          !rules.instance_masks);
}

// Sets preprocess_, unless the image is held decoded.
LoadedSample::Held LoadedSample::held() const {
  constexpr std::int64_t most_pixels_held = std::int64_t{1280} * 1280;
  const Shape shape = header_.oriented();
  if (reader_.recipe.tile || shape.is_deep()) return Held::decoded;
  const std::scoped_lock lock{pixels_mutex_};
  if (!preprocess_)
    preprocess_ = sample_plan(reader_.recipe, sample_.name, unaugmented, shape, reader_.max_pixels, std::nullopt,
                              {.labels = [this] { return annotations(); },
                               .forbids_repeats = [this] { return forbids_repeats(); }})
                      .plan;
  return output_shape(*preprocess_).size.area() <= most_pixels_held ? Held::preprocessed : Held::encoded;
}

std::int64_t LoadedSample::bytes(bool is_shared) const {
  constexpr std::int64_t record_bytes = 512;  // An object also holds the format's own record.
  const auto decoded_bytes = [](Shape shape) { return 4 * shape.size.area() * (shape.is_deep() ? shape.planes() : 1); };
  std::int64_t bytes = std::int64_t{sizeof *this} + record_bytes * (1 + std::ssize(annotations_.objects)) +
                       std::ssize(header_.bytes) + 2 * header_.stored.area() * std::ssize(masks_);
  for (const Object& object : annotations_.objects) {
    if (const auto* rings = std::get_if<MultiPolygon>(&object.region))
      for (const Ring& ring : *rings) bytes += static_cast<std::int64_t>(2 * ring.size() * sizeof(Point));
  }
  if (const Held form = is_shared || header_.oriented().is_deep() ? held() : Held::encoded; form != Held::encoded)
    bytes += decoded_bytes(form == Held::decoded ? header_.oriented() : output_shape(*preprocess_));
  for (const PairedImage& pair : pairs_)
    bytes += std::ssize(pair.image().header().bytes) + decoded_bytes(pair.image().header().oriented());
  return bytes;
}

bool LoadedSample::reserve(CacheBudget& budget, bool is_shared) {
  reservation_ = budget.reserve(bytes(is_shared));
  if (reservation_ && image_) image_->cache_pixels(budget);
  return reservation_ != nullptr;
}

void LoadedSample::verify() const {
  std::ignore = annotations();
  if (held() != Held::encoded) {
    std::ignore = start(std::nullopt, reader_.recipe.exact);
    return;
  }
  const std::scoped_lock lock{pixels_mutex_};
  render({header_.oriented(), {Resample{to_box(whole(header_.oriented().size)), {8, 8}}}});
}

LoadedSample::Start LoadedSample::start(const std::optional<Rect>& tile, bool exact) const {
  const Rect all = whole(header_.oriented().size);
  const Held form = held();
  if (form == Held::decoded) return {image().crop(tile.value_or(all)), tile ? 1U : 0U};
  const std::size_t stages = preprocess_->stages.size();
  if (form == Held::encoded || (exact != reader_.recipe.exact && stages > 0)) return {image().source()};
  const std::scoped_lock lock{pixels_mutex_};
  if (preprocessed_.pixels.data == nullptr) render(*preprocess_);
  return {preprocessed_, stages};
}

void LoadedSample::render(const Plan& plan) const {
  // The result is kept, so the source is the header that has no DecodeCache.
  const RenderRequest request{header_, {&plan, 1}, std::nullopt, reader_.recipe.exact};
  reader_.renderers->get().render(request, [&](const RenderResult& rendered) {
    if (!rendered.error.empty()) throw InputError{rendered.error};
    const ImageView view = rendered.image.view();
    preprocessed_ = {buffer_.reshape(view.pixels.size), view.channels};
    view.pixels.mat().copyTo(preprocessed_.pixels.mat());
    lost_transparency_ = rendered.lost_transparency;
  });
}

Annotations PartnerImage::annotations() const {
  const Annotations& all = sample_->annotations();
  return tile() ? objects_in_rect(all, *tile(), false) : all;
}

}  // namespace augmill
