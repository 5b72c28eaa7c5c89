#include "inspect/report_pictures.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "preview/tile_renderer.hpp"
#include "util/parallel.hpp"

namespace augmill {
namespace {

using preview::Html;

// A part of an image to show, and the labels to draw on it.
struct ImagePart {
  Rect rect;
  Annotations labels;
};

void for_each_picture(std::size_t count, const ScanOptions& options, const std::function<void(std::size_t)>& draw) {
  for_each_index(count, options.jobs, [&](std::size_t index, int /*worker*/) {
    if (options.stop.stop_requested()) throw Interrupted{};
    draw(index);
  });
}

// As much as can be read.
Annotations read_labels_to_draw(const LoadedSample& loaded, const DatasetInfo& info, bool with_masks) {
  Annotations labels{.frame = {loaded.header().oriented().size}};
  try {
    labels = loaded.read_objects();
    if (with_masks)
      for (const MaskFile& mask : loaded.read_masks()) labels.masks.push_back(mask.decode({info.legend}));
  } catch (const InputError&) {
    labels.masks.clear();
  }
  return labels;
}

preview::TileRow draw_parts(const SampleReader& reader, const LoadedSample& loaded, std::span<const ImagePart> parts,
                            int size) {
  std::vector<PlannedOutput> outputs(parts.size());
  for (std::size_t index = 0; index < parts.size(); ++index) {
    outputs[index].id.copy = static_cast<int>(index);
    outputs[index].sampled.plan = {loaded.header().oriented(), {Crop{parts[index].rect}}};
  }
  OutputMaker maker{reader.recipe};
  preview::TileRenderer renderer{maker, loaded.image(), size, [&](const PlannedOutput& output) {
                                   return transform(parts[output.id.copy].labels, output.sampled, {.min_size = 0});
                                 }};
  preview::TileRow tiles = renderer.thumbnails(outputs);
  for (preview::Tile& tile : tiles) tile.title = loaded.sample().name;
  return tiles;
}

// A square with some of the object's surroundings, as far as the image has room.
Rect rect_around(const Box& box, Size image) {
  const int side = std::max(24, static_cast<int>(std::ceil(1.25 * std::max(box.width, box.height))));
  const int width = std::min(side, image.width), height = std::min(side, image.height);
  return {std::clamp(static_cast<int>(box.x + (box.width - width) / 2), 0, image.width - width),
          std::clamp(static_cast<int>(box.y + (box.height - height) / 2), 0, image.height - height), width, height};
}

using ClassQuotas = std::map<std::string_view, std::int64_t>;  // How many examples of each class one image gives.

// Takes one example from each of many images before it takes a second from any.
std::map<std::size_t, ClassQuotas> choose_examples(std::span<const SampleFacts> facts,
                                                   std::span<const std::string> classes, std::size_t per_class) {
  std::map<std::string_view, std::vector<std::pair<std::size_t, std::int64_t>>> images_of;
  for (const std::string& name : classes) images_of[name];
  const auto add = [&](std::string_view name, std::size_t sample, std::int64_t count) {
    if (const auto images = images_of.find(name); images != images_of.end()) images->second.emplace_back(sample, count);
  };
  for (std::size_t sample = 0; sample < facts.size(); ++sample) {
    if (!facts[sample].quality) continue;
    add("", sample, 1);
    for (const auto& [category, count] : facts[sample].counts) add(category.second, sample, count);
  }
  std::map<std::size_t, ClassQuotas> chosen;
  for (const auto& [name, images] : images_of) {
    const std::size_t used = std::min(images.size(), per_class);
    std::size_t wanted = per_class;
    for (std::int64_t round = 0; round < static_cast<std::int64_t>(per_class); ++round)
      for (std::size_t at = 0; at < used && wanted > 0; ++at)
        if (const auto [sample, count] = images[at * images.size() / used]; round < count) {
          ++chosen[sample][name];
          --wanted;
        }
  }
  return chosen;
}

std::vector<std::pair<std::string_view, Html>> draw_examples(const SampleReader& reader, const Sample& sample,
                                                             ClassQuotas quotas, std::size_t most_bytes) try {
  constexpr int size = 176;
  const LoadedSample loaded{reader, sample, LoadedSample::Extent::image};
  const Shape shape = loaded.header().oriented();
  const bool has_objects = reader.dataset.info.kind == LabelKind::objects;
  const Annotations labels =
      transform(read_labels_to_draw(loaded, reader.dataset.info, !has_objects), {.plan = {shape}}, {.min_size = 0});
  std::vector<ImagePart> parts;
  std::vector<std::pair<std::string_view, Html>> examples;
  for (const Object& object : labels.objects) {
    const auto quota = quotas.find(counted_name(*object.category));
    if (object.parent || quota == quotas.end()) continue;
    parts.push_back({rect_around(box_of(object.region), shape.size), {.frame = labels.frame, .objects = {object}}});
    examples.emplace_back(quota->first, Html{});
    if (--quota->second == 0) quotas.erase(quota);
  }
  if (parts.empty())
    for (const auto& [name, count] : quotas) {
      parts.push_back({whole(shape.size), labels});
      examples.emplace_back(name, Html{});
    }
  for (std::size_t at = 0; preview::Tile & tile : draw_parts(reader, loaded, parts, size)) {
    tile.tags.clear();  // The heading names the class.
    examples[at++].second = preview::html_picture(tile, most_bytes);
  }
  return examples;
} catch (const InputError&) {
  return {};  // The report lists it as a problem.
}

}  // namespace

std::vector<Html> draw_samples(const SampleReader& reader, std::span<const PictureRequest> requests, std::size_t budget,
                               const ScanOptions& options) {
  constexpr int size = 520;
  std::vector<Html> pictures(requests.size());
  for_each_picture(requests.size(), options, [&](std::size_t index) {
    try {
      const LoadedSample loaded{reader, reader.dataset.samples[requests[index].sample], LoadedSample::Extent::image};
      const ImagePart part{whole(loaded.header().oriented().size),
                           read_labels_to_draw(loaded, reader.dataset.info, true)};
      pictures[index] = preview::html_picture(draw_parts(reader, loaded, {&part, 1}, size).front(),
                                              budget / requests.size(), requests[index].overlay);
    } catch (const InputError&) {
      pictures[index] = {};
    }
  });
  return pictures;
}

std::map<std::string, std::vector<Html>> draw_class_examples(const SampleReader& reader,
                                                             std::span<const SampleFacts> facts,
                                                             std::span<const std::string> classes, std::size_t budget,
                                                             const ScanOptions& options) {
  constexpr std::size_t most_examples = 1200, most_per_class = 54;
  const std::size_t per_class = std::clamp<std::size_t>(most_examples / classes.size(), 1, most_per_class);
  const auto by_sample = choose_examples(facts, classes, per_class);
  const std::vector<std::pair<std::size_t, ClassQuotas>> chosen{by_sample.begin(), by_sample.end()};
  std::vector<std::vector<std::pair<std::string_view, Html>>> drawn(chosen.size());
  for_each_picture(chosen.size(), options, [&](std::size_t index) {
    drawn[index] = draw_examples(reader, reader.dataset.samples[chosen[index].first], chosen[index].second,
                                 budget / (per_class * classes.size()));
  });
  std::map<std::string, std::vector<Html>> examples;
  for (auto& of_sample : drawn)
    for (auto& [name, picture] : of_sample) examples[std::string{name}].push_back(std::move(picture));
  return examples;
}

}  // namespace augmill
