#include "inspect/examine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "annotation/class_values.hpp"
#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "dataset/masks/mask_file.hpp"
#include "dataset/names.hpp"
#include "pipeline/paired_image.hpp"

namespace augmill {
namespace {

// From above: a progressive JPEG holds its coefficients too, and a raster is held as stored and as floats.
std::int64_t memory_to_decode(const EncodedImage& image) {
  return image.stored.area() * (image.via_raster ? 16 * (image.samples.channels + 1) : 16);
}

// Nothing if there are more than classes could be.
std::optional<std::set<std::uint64_t>> values_in(const Mask& mask) {
  constexpr std::size_t most_values = 4096;
  std::set<std::uint64_t> values;
  std::uint64_t last = 0;
  for (std::int64_t pixel = 0; pixel < mask.size.area() && values.size() <= most_values; ++pixel)
    if (const std::uint64_t value = value_at(mask, pixel); std::exchange(last, value) != value && value != 0)
      values.insert(value);
  return values.size() > most_values ? std::nullopt : std::optional{std::move(values)};
}

Box as_fractions(const Box& box, const Frame& frame) {
  Box part{box.x / frame.size.width, box.y / frame.size.height, box.width / frame.size.width,
           box.height / frame.size.height};
  if (frame.orientation.transpose) part = {part.y, part.x, part.height, part.width};
  if (frame.orientation.flip_x) part.x = 1 - part.x - part.width;
  if (frame.orientation.flip_y) part.y = 1 - part.y - part.height;
  return part;
}

class Examiner {
 public:
  Examiner(const Dataset& dataset, const Sample& sample, const Input& input, const Recipe& recipe,
           std::int64_t max_pixels)
      : dataset_(dataset), sample_(sample), input_(input), recipe_(recipe), max_pixels_(max_pixels) {}

  Findings run(MemoryBudget& memory) && {
    for (const CategoryRef& category : sample_.classes) ++found_.classes[category->name];
    attempt("unreadable_image", [&] {
      const InputImage image = sample_.is_unread ? InputImage{sample_.name, sample_.file}
                                                 : InputImage{sample_.name, sample_.file, recipe_.input, max_pixels_};
      found_.hash = image.hash();
      if (sample_.is_unread) {
        found_.warnings.emplace_back("an image is in a format that augmill only copies, so it was not checked");
        return;
      }
      const EncodedImage& header = image.header();
      const MemoryBudget::Lease lease{memory, memory_to_decode(header)};
      attempt("malformed_label", [&] { read_objects(header); });
      for (const Sidecar& sidecar : sample_.sidecars)
        if (sidecar.is_mask() && is_paired(sidecar.file, sidecar.name))
          attempt("malformed_label", [&] { read_mask(sidecar, header); });
      for (std::size_t index = 0; index < sample_.pairs.size(); ++index) read_pair(index, header.oriented().size);
      decode(image);
      found_.size = header.oriented().size;
    });
    return std::move(found_);
  }

 private:
  void report(const char* kind, std::string message) {
    found_.problems.push_back({sample_.name, kind, std::move(message)});
  }

  template <class Work>
  void attempt(const char* kind, const Work& work, const std::string& prefix = "") {
    try {
      work();
    } catch (const InputError& error) {
      const std::string_view message = error.what();
      report(kind, fmt::format("{}{}", message.starts_with(prefix) ? "" : prefix, message));
    }
  }

  static void decode(const InputImage& image) { std::ignore = image.part({0, 0, 1, 1}); }

  bool is_paired(const std::string& file, const std::string& name) {
    if (is_there(file)) return true;
    report("unpaired_label", fmt::format("its {} is not there", name));
    return false;
  }

  [[nodiscard]] bool is_unnamed(const Category& category) const {
    const DatasetInfo& info = dataset_.info;
    if (category.name.empty()) return true;
    return info.lists_categories &&
           !(category.id ? info.categories.with_id(*category.id) : info.categories.named(category.name));
  }

  void read_objects(const EncodedImage& image) {
    const Annotations annotations = dataset_.reader->read(sample_, image);
    std::set<std::string> unnamed;
    for (const Object& object : annotations.objects) {
      if (object.parent) continue;
      const Category& category = *object.category;
      const std::string name = category.name.empty() && category.id ? std::to_string(*category.id) : category.name;
      ++found_.classes[name];
      found_.boxes.push_back(as_fractions(box_of(object.region), annotations.frame));
      if (is_unnamed(category)) unnamed.insert(name);
    }
    for (const std::string& id : unnamed)
      report("unnamed_class", id.empty() ? "an object has no class" : fmt::format("class {} has no name", id));

    const auto dropped = [&](const char* reason, const char* words) {
      if (const auto count = annotations.counts.find(reason); count != annotations.counts.end())
        report("malformed_label", fmt::format("{} of its objects {}", count->second, words));
    };
    dropped("dropped_no_area", "had no area");
    dropped("dropped_outside_picture", "lay outside the image");
    if (annotations.counts.contains("repaired_clipped_to_picture"))
      found_.warnings.emplace_back("an object reaches past its image, and a run clips it");
    if (annotations.counts.contains("repaired_keypoint_outside_picture"))
      found_.warnings.emplace_back("a keypoint lies outside its image, and a run makes it absent");
    // Those of classes without a name are problems here.
    std::ranges::copy_if(annotations.warnings, std::back_inserter(found_.warnings), [](const std::string& warning) {
      return warning.find(" is not among the ") == std::string::npos;
    });
  }

  void read_mask(const Sidecar& sidecar, const EncodedImage& image) {
    Annotations decoded = with_legend(dataset_.info);
    MaskFile{sidecar, image, input_.labels_in_stored_frame}.decode_into(decoded);
    std::ranges::copy(decoded.warnings, std::back_inserter(found_.warnings));
    // A mask with a warning is lossy or blended, so its values are no classes.
    if (dataset_.info.kind == LabelKind::masks && decoded.warnings.empty() && sidecar.is_class_mask())
      count_values(class_values(decoded));
  }

  void count_values(const Mask& mask) {
    constexpr std::uint64_t ignored = 255;
    const auto values = values_in(mask);
    if (!values) found_.warnings.emplace_back("a mask has thousands of values, which are not counted as classes");
    const std::vector<std::string>& names = dataset_.info.mask_names;
    for (const std::uint64_t value : values.value_or(std::set<std::uint64_t>{})) {
      if (value < names.size()) {
        found_.classes[names[value]] = 1;
        continue;
      }
      const bool is_color = mask.channels >= 3;
      const std::string name = is_color ? fmt::format("#{:06x}", value) : std::to_string(value);
      found_.classes[name] = 1;
      if (is_color ? !dataset_.info.mask_colors.empty() : !names.empty() && value != ignored)
        report("unnamed_class", fmt::format("the value {} in its mask has no name", name));
    }
  }

  void read_pair(std::size_t index, Size size) {
    const ImagePair& pair = dataset_.info.pairs[index];
    const std::string& file = sample_.pairs[index];
    const std::string name = fmt::format("{} {}", pair.name, last_part(file));
    if (is_paired(file, name))
      attempt(
          "malformed_label", [&] { decode(PairedImage{pair, file, recipe_, size, max_pixels_}.image()); }, name + ": ");
  }

  const Dataset& dataset_;
  const Sample& sample_;
  const Input& input_;
  const Recipe& recipe_;
  std::int64_t max_pixels_;
  Findings found_;
};

}  // namespace

Findings examine(const Dataset& dataset, const Sample& sample, const Input& input, const Recipe& recipe,
                 std::int64_t max_pixels, MemoryBudget& memory) {
  return Examiner{dataset, sample, input, recipe, max_pixels}.run(memory);
}

}  // namespace augmill
