#include "dataset/layout/twins.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <set>
#include <utility>
#include <vector>

#include "dataset/layout/appearance.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

constexpr std::string_view mask_words =
    "mask masks label labels annotation annotations annot ann seg segs segmentation segmentations segmap semantic gt "
    "truth groundtruth trimap trimaps manual matte mattes trainannot valannot testannot";
constexpr std::string_view photograph_words = "image images img imgs rgb color colour input inputs jpegimages visible";
constexpr std::string_view depth_words = "depth depths disparity disp dsm";
constexpr std::string_view modality_words = "depth depths disparity disp dsm thermal infrared ir nir lwir normals";
constexpr std::string_view target_words = "hr hq gt target targets truth groundtruth";
// These may also be classes, so the pixels must agree.
constexpr std::string_view weak_input_words = "lr lq low noisy blur blurry blurred hazy rain rainy source";
constexpr std::string_view weak_target_words = "high clean sharp clear norain";
constexpr std::string_view pair_names = "a/b before/after pre/post left/right opt/sar optical/sar photo/sketch";
constexpr std::string_view rendering_words =
    "vis viz visual visualization visualizations visualisation preview previews thumb thumbs thumbnail thumbnails "
    "overlay overlays annotated";

// One side of the twins: the words that only its names have, and a few of its images.
struct Side {
  std::string words;
  std::vector<Appearance> seen;

  [[nodiscard]] bool is_called(std::string_view list) const { return has_word(words, list); }
  [[nodiscard]] bool all(bool Appearance::* property) const {
    return !seen.empty() && std::ranges::all_of(seen, property);
  }
};

std::string own_words(File file, File other) {
  const std::size_t shared = shared_folders_size(file.name(), other.name());
  std::vector<std::string> words = name_words(without_extension(file.name()).substr(shared));
  const std::vector<std::string> others = name_words(without_extension(other.name()).substr(shared));
  std::erase_if(words, [&](const std::string& word) { return std::ranges::count(others, word) > 0; });
  return join(words, "_", std::identity{});
}

bool have_one_aspect(Size one, Size other) {
  const auto aspect = [](Size size) {
    return static_cast<double>(std::max(size.width, size.height)) / std::min(size.width, size.height);
  };
  return std::abs(aspect(one) / aspect(other) - 1) < 0.02;
}

// Class folders share names by counting. Hashes, dates and scattered numbers do not recur by chance.
bool are_counted(const Pairing& pairing) {
  double highest = 0, lowest = std::numeric_limits<double>::max();
  for (const FilePair& pair : pairing.pairs) {
    std::vector<std::string> numbers = name_words(file_stem(pair.file.name()));
    std::erase_if(numbers, [](const std::string& word) { return word[0] < '0' || word[0] > '9'; });
    if (numbers.empty()) return true;
    if (numbers.size() > 2) return false;
    const double number = parse_number(numbers.back()).value_or(0);
    highest = std::max(highest, number);
    lowest = std::min(lowest, number);
  }
  return highest - lowest < 8.0 * static_cast<double>(pairing.pairs.size());
}

class TwinJudge {
 public:
  TwinJudge(const NameMatch& example, const Pairing& pairing, std::size_t image_count)
      : example_(example),
        is_beside_(folder_of(example.image.name()) == folder_of(example.file.name())),
        covers_all_(20 * pairing.pairs.size() >= 9 * image_count),
        are_many_(pairing.pairs.size() >= 8),
        are_counted_(are_counted(pairing)),
        image_{own_words(example.image, example.file)},
        file_{own_words(example.file, example.image)} {
    for (const std::size_t at : spread_positions(pairing.pairs.size(), 4)) {
      auto one = appearance_of(pairing.pairs[at].image), other = appearance_of(pairing.pairs[at].file);
      if (!one || !other) continue;
      image_.seen.push_back(std::move(*one));
      file_.seen.push_back(std::move(*other));
      has_one_aspect_ &= have_one_aspect(image_.seen.back().size, file_.seen.back().size);
      if (!has_one_aspect_) break;  // That settles it, and decoding takes time.
    }
  }

  Twins classify() {
    const bool are_equal =
        !image_.seen.empty() && std::ranges::equal(image_.seen, file_.seen, {}, &Appearance::hash, &Appearance::hash);
    if (are_equal && !image_.is_called(target_words) && !file_.is_called(target_words))
      return {TwinKind::chance, example_};
    // A test set may count its images as train does. Its masks may lie apart from the others, but it is nobody's pair.
    const bool holds_out = is_held_out(image_.words) != is_held_out(file_.words);
    for (const auto test : {&TwinJudge::as_modality, &TwinJudge::as_mask, &TwinJudge::as_target, &TwinJudge::as_doubt})
      for (int side = 0; side < 2; ++side, swap_sides())
        if (const TwinKind kind = (this->*test)(); kind != TwinKind::chance && (!holds_out || kind == TwinKind::mask))
          return {kind,
                  example_,
                  pair_name(example_, is_deep() ? "depth" : "target"),
                  file_.is_called(depth_words) || is_deep() || file_.all(&Appearance::is_mask),
                  image_.all(&Appearance::is_mask),
                  file_.is_called(mask_words)};
    const bool may_pair = has_one_aspect_ && !holds_out && !is_beside_ && image_.seen.size() > 2;
    return {may_pair ? TwinKind::namesakes : TwinKind::chance, example_};
  }

 private:
  void swap_sides() {
    example_ = example_.reversed();
    std::swap(image_, file_);
  }

  static bool is_held_out(std::string_view words) {
    return split_in_words(words).value_or(Split::train) != Split::train;
  }

  [[nodiscard]] bool is_deep() const {
    return file_.all(&Appearance::is_deep_gray) && !image_.all(&Appearance::is_deep_gray);
  }

  [[nodiscard]] bool all_pairs(const std::function<bool(Size image, Size file)>& holds) const {
    return std::ranges::equal(image_.seen, file_.seen, holds, &Appearance::size, &Appearance::size);
  }

  [[nodiscard]] bool show_one_scene() const {
    return look_alike() || (image_.seen.size() > 2 && are_alike(&Appearance::edges));
  }

  [[nodiscard]] bool look_alike() const { return shapes_vary_together() || are_alike(&Appearance::thumbnail); }

  // Each twin has the shape of its partner, though the shapes vary from pair to pair.
  [[nodiscard]] bool shapes_vary_together() const {
    const std::size_t count = image_.seen.size();
    std::size_t other_shapes = 0;
    for (std::size_t index = 0; index < count; ++index)
      if (!have_one_aspect(image_.seen[index].size, file_.seen[(index + 1) % count].size)) ++other_shapes;
    return has_one_aspect_ && other_shapes >= 3;
  }

  // Twins resemble each other more than they resemble the others, which shots of a fixed camera do not.
  [[nodiscard]] bool are_alike(cv::Mat1f Appearance::* view) const {
    const auto similarity = [&](const Appearance& one, const Appearance& other) {
      return std::abs((one.*view).dot(other.*view));
    };
    const std::size_t count = image_.seen.size();
    if (!has_one_aspect_ || count == 0) return false;
    double own = 0, others = 0;
    for (std::size_t index = 0; index < count; ++index) {
      const Appearance& next = file_.seen[(index + 1) % count];
      own += similarity(image_.seen[index], file_.seen[index]) / static_cast<double>(count);
      if (count > 1) others += similarity(image_.seen[index], next) / static_cast<double>(count);
    }
    return own > 0.6 && 1 - own < (1 - others) / 2;
  }

  [[nodiscard]] TwinKind as_modality() const {
    if (!has_one_aspect_ || image_.is_called(modality_words)) return TwinKind::chance;
    const bool is_depth = is_deep() && !file_.all(&Appearance::is_mask) && !file_.is_called(mask_words);
    const bool is_named = file_.is_called(depth_words) ||
                          (file_.is_called(modality_words) && (image_.is_called(photograph_words) || show_one_scene()));
    return is_named || is_depth ? TwinKind::modality : TwinKind::chance;
  }

  [[nodiscard]] TwinKind as_mask() const {
    const bool is_named = file_.is_called(mask_words) && !image_.is_called(mask_words);
    if (file_.seen.empty()) return is_named ? TwinKind::mask : TwinKind::chance;
    if (!file_.all(&Appearance::is_mask) || has_word(image_.words + '_' + file_.words, rendering_words))
      return TwinKind::chance;
    const bool has_one_size = all_pairs([](Size image, Size file) { return image.area() == file.area(); });
    const bool image_is_no_mask = std::ranges::none_of(image_.seen, &Appearance::is_mask) ||
                                  (!image_.all(&Appearance::is_mask) && image_.is_called(photograph_words));
    // A clean page or drawing is as flat as a mask is.
    const bool may_be_target = image_.is_called(weak_input_words) && show_one_scene();
    if (may_be_target) return TwinKind::chance;
    if (is_named || (has_one_size && image_is_no_mask)) return TwinKind::mask;
    return has_one_aspect_ && image_is_no_mask ? TwinKind::doubtful_mask : TwinKind::chance;
  }

  [[nodiscard]] TwinKind as_target() const {
    if (!has_one_aspect_) return TwinKind::chance;
    if (file_.is_called(rendering_words) && show_one_scene()) return TwinKind::rendering;
    if (!all_pairs([](Size image, Size file) { return file.area() % image.area() == 0; })) return TwinKind::chance;
    const bool is_input = image_.is_called(weak_input_words) || image_.is_called(photograph_words);
    const bool is_target = file_.is_called(target_words) && !image_.is_called(target_words);
    const bool may_be_target = is_target || (is_input && (file_.is_called(weak_target_words) || covers_all_));
    return (may_be_target && show_one_scene()) || (is_target && is_input && !file_.is_called(mask_words))
               ? TwinKind::target
               : TwinKind::chance;
  }

  // A copy lies beside its original with a word added to the name, or is called a copy.
  [[nodiscard]] bool are_copies() const {
    const std::string words = image_.words + '_' + file_.words;
    if (has_word(words, "aug augmented mirrored flipped resized resaved copy copies duplicate duplicates dup"))
      return true;
    const bool has_original = image_.words.empty() || file_.words.empty() || has_word(words, "original orig");
    return is_beside_ && (!covers_all_ || words == "_" || (has_original && look_alike()));
  }

  // The best reading takes the smaller images for the inputs.
  [[nodiscard]] TwinKind as_doubt() const {
    if (!has_one_aspect_ || !all_pairs([](Size image, Size file) { return image.area() <= file.area(); }))
      return TwinKind::chance;
    if (file_.is_called(mask_words) && !image_.is_called(mask_words))
      return file_.is_called(target_words) && !show_one_scene() ? TwinKind::doubtful_pair : TwinKind::doubtful_mask;
    if (are_copies()) return TwinKind::chance;
    if (image_.is_called(mask_words) || file_.is_called(photograph_words) || file_.is_called(weak_input_words) ||
        is_listed(file_.words + '/' + image_.words, pair_names))
      return TwinKind::chance;  // The other way round fits better.
    const bool are_named = image_.is_called(photograph_words) || file_.is_called(modality_words) ||
                           (are_many_ && (!are_counted_ || is_listed(image_.words + '/' + file_.words, pair_names)));
    return show_one_scene() || (are_named && covers_all_) ? TwinKind::doubtful_pair : TwinKind::chance;
  }

  NameMatch example_;
  bool is_beside_, covers_all_, are_many_, are_counted_;
  bool has_one_aspect_ = true;
  Side image_, file_;
};

std::size_t count_in_folders(std::span<const File> images, const Pairing& pairing, File FilePair::* side) {
  std::set<std::string_view> folders;
  for (const FilePair& pair : pairing.pairs) folders.insert(folder_of((pair.*side).name()));
  return std::ranges::count_if(images, [&](File image) { return folders.contains(folder_of(image.name())); });
}

}  // namespace

Twins classify_twins(const NameMatch& example, std::span<const File> images) {
  const Pairing pairing = pair_files(example.layout(), images, images);
  if (pairing.pairs.empty()) return {TwinKind::chance, example};
  const bool is_named =
      has_word(own_words(example.image, example.file) + '_' + own_words(example.file, example.image), mask_words);
  const bool differs_in_format = extension_of(example.image.name()) != extension_of(example.file.name());
  const std::size_t among =
      std::min(count_in_folders(images, pairing, &FilePair::image), count_in_folders(images, pairing, &FilePair::file));
  const bool are_few = 5 * pairing.pairs.size() < among || (pairing.pairs.size() == 1 && among > 2);
  if (!is_named && !differs_in_format && are_few) return {TwinKind::chance, example};
  return TwinJudge{example, pairing, images.size()}.classify();
}

std::string pair_name(const NameMatch& example, std::string_view fallback) {
  const std::string words = own_words(example.file, example.image);
  return words.empty() || is_listed(words, "annotations images labels masks") ? std::string{fallback} : words;
}

bool is_second_view(const NameMatch& masks) {
  return has_word(own_words(masks.file, masks.image),
                  "color colors colour colours colormap colormaps colored rgb instance instances panoptic");
}

bool names_masks(std::string_view name) { return has_word(name, mask_words); }

}  // namespace augmill
