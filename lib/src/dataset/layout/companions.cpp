#include "dataset/layout/companions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <unordered_set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/layout/appearance.hpp"
#include "dataset/layout/given_places.hpp"
#include "dataset/layout/input_files.hpp"
#include "dataset/layout/label_files.hpp"
#include "dataset/names.hpp"
#include "dataset/yolo/data_yaml.hpp"
#include "util/paths.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

Pairing no_pairing() { return {{Pattern{""}, Pattern{""}}}; }

// For masks/cat/{id}.png and masks/dog/{id}.png, returns masks/{class}/{id}.png.
std::optional<std::string> pattern_of_classes(std::string_view one, std::string_view other) {
  for (auto word = next_word(one, 0); !word.empty(); word = next_word(one, word.end() - one.begin())) {
    const std::string_view before{one.begin(), word.begin()}, after{word.end(), one.end()};
    if (!other.starts_with(before) || !other.substr(before.size()).ends_with(after)) continue;
    const std::string_view middle = other.substr(before.size(), other.size() - before.size() - after.size());
    if (!middle.empty() && middle.find_first_of("/{") == std::string_view::npos && !before.empty())
      return fmt::format("{}{}{}", before, word[0] <= '9' ? "*" : "{class}", after);
  }
  return std::nullopt;
}

// In augmill's own output, the place of a file shows whether it is a pair.
Twins as_own_pair(const Twins& twins) {
  for (const NameMatch& match : {twins.example, twins.example.reversed()}) {
    const std::string &image = match.image.name(), &file = match.file.name();
    const std::size_t shared = shared_folders_size(image, file);
    const ImagePair pair{file.substr(shared, file.find('/', shared) - shared)};
    const std::size_t top = with_folder(image, "images", "") || with_folder(image, "JPEGImages", "") ? 0 : shared;
    if (!split_in_words(pair.name) && without_extension(paired_path(image.substr(top), pair, file)) ==
                                          without_extension(std::string_view{file}.substr(top)))
      return {TwinKind::modality, match, pair.name, twins.nearest};
  }
  return {TwinKind::chance, twins.example};
}

}  // namespace

Companions::Companions(Reading& reading) : reading_(reading) {
  const Input& input = reading.input;
  for (const ImagePair& pair : input.pairs) take_given("--pair " + pair.name, pair.folder, {no_pairing(), "", pair});
  if (!input.masks.empty() || !input.mask_suffix.empty())
    take_given("--masks", input.masks.empty() ? reading.files.source().root() : input.masks, {no_pairing(), "masks"});
  if (reading.format_asked() != &plain_format && reading.format_asked() != &folders_format) take_known();
}

bool Companions::has_masks() const {
  return std::ranges::any_of(sets_, [](const CompanionSet& set) { return !set.layer.empty(); });
}

// Two flags may name the same files, as a mask and as a pair.
std::vector<File> Companions::candidates(bool for_flag) const {
  std::vector<File> files;
  std::ranges::copy_if(reading_.files.all(), std::back_inserter(files), [&](File file) {
    const Role role = reading_.claims.role(file);
    return role == Role::image || (role == Role::unclaimed && is_image_name(file.name())) ||
           (for_flag && role == Role::pair);
  });
  return files;
}

void Companions::take_given(std::string_view flag, const std::filesystem::path& place, const CompanionSet& kind) {
  std::vector<Pairing> pairings;
  const bool is_folder = !is_pattern(place.native()) || reading_.files.is_folder(reading_.files.admit_argument(place));
  if (!is_folder) {
    const std::string pattern = mount_pattern(reading_, place);
    pairings.push_back(pair_by_pattern(reading_, flag, pattern, candidates(true)));
  } else if (const std::string folder = mount_path(reading_, flag, place); !reading_.files.is_folder(folder)) {
    throw UsageError{fmt::format("{} {}: this is not a folder", flag, place.native())};
  } else if (folder.empty() && kind.layer.empty()) {
    // An image may be its own pair: the clean target of steps that spoil it.
    CompanionSet& own = sets_.emplace_back(kind);
    for (const File image : reading_.claimed_as(Role::image)) own.pairing.pairs.push_back({image, image});
  } else {
    pairings = pair_in_folder(reading_, folder, kind.layer.empty() ? "" : reading_.input.mask_suffix, candidates(true));
  }
  for (Pairing& pairing : pairings) {
    CompanionSet set = kind;
    set.pairing = std::move(pairing);
    set.is_given = true;
    set.is_from_folder = is_folder;
    add(std::move(set));
  }
}

void Companions::take_known() {
  const std::vector<File>& all = reading_.files.all();
  const NameFilter names{all};
  std::vector<KnownLayout> rows{known_layouts().begin(), known_layouts().end()};
  const std::string masks_dir = reading_.data_yaml ? reading_.data_yaml->config.masks_dir : "";
  const std::string named = fmt::format("{{top}}/{}/{{sub}}/{{id}}.*", escape_pattern(masks_dir));
  if (!masks_dir.empty())
    rows.insert(rows.begin(), {"data.yaml", Role::mask, "{top}/images/{sub}/{id}.*", named, "masks"});

  for (const KnownLayout& row : rows) {
    const Layout layout{Pattern{row.images}, Pattern{row.files}};
    if (row.role == Role::annotation || !names.may_match(layout.images) || !names.may_match(layout.files)) continue;
    if (row.role == Role::mask || row.role == Role::pair) {
      const bool is_mask = row.role == Role::mask;
      add({pair_files(layout, reading_.claimed_as(Role::image), candidates()),
           is_mask ? row.name : "",
           {.name = std::string{row.name}, .nearest = !row.name.starts_with("channel")},
           row.is_sparse || reading_.is_own_output});
    } else if (std::ranges::any_of(all, [&](File file) { return layout.images.match(file.name()).has_value(); })) {
      for (const File file : all)
        if (const Role role = reading_.claims.role(file);
            (role == Role::unclaimed || role == Role::image) && layout.files.match(file.name()))
          reading_.claims.claim(file, row.role);
    }
  }
}

void Companions::infer(const LabelFiles& labels) {
  if (reading_.format_asked() == &plain_format || reading_.format_asked() == &folders_format) return;
  for (int round = 0; round < most_inferences; ++round) {
    const std::vector<File> all = candidates();
    std::vector<File> unlabelled = all;
    std::erase_if(unlabelled, [&](File image) { return labels.has_own_file(image); });
    std::vector<Twins> found;
    for (const NameMatch& match : find_name_matches(all, unlabelled)) found.push_back(classify_twins(match, all));
    // Masks go last, so that they stay with the input, and not with its target or with another set of masks.
    std::ranges::stable_sort(found, {}, [](const Twins& twins) {
      if (twins.kind != TwinKind::mask) return twins.is_of_mask ? 1 : 0;  // A depth map matches the mask's name too.
      return twins.is_of_mask ? 4 : is_second_view(twins.example) ? 3 : 2;
    });
    doubts_.clear();
    for (const Twins& twins : found) take_twins(twins, labels);
    if (candidates().size() == all.size()) break;
  }
}

void Companions::take_twins(Twins twins, const LabelFiles& labels) {
  if (reading_.is_own_output && twins.kind != TwinKind::mask) twins = as_own_pair(twins);
  const Claims& claims = reading_.claims;
  const File image = twins.example.image, file = twins.example.file;
  const Role role = claims.role(file);
  if (twins.kind == TwinKind::chance || claims.role(image) != Role::image || labels.has_own_file(file) ||
      (role != Role::image && role != Role::unclaimed))
    return;
  // What --images matches is an image, and what it leaves out is no pair unless a flag says so.
  const bool is_mask = twins.kind == TwinKind::mask;
  if (!reading_.input.images.empty() && !(is_mask && (twins.is_named || role == Role::unclaimed))) return;

  // An index file may list both twins, so it is read first.
  const TwinKind kind = twins.kind;
  if (kind == TwinKind::doubtful_mask || kind == TwinKind::doubtful_pair || kind == TwinKind::namesakes ||
      (kind == TwinKind::target && labels.has_index())) {
    doubts_.push_back(twins);
    return;
  }

  std::vector<File> files = candidates();
  std::erase_if(files, [&](File one) { return labels.has_own_file(one); });
  Pairing pairing = pair_like(twins.example, reading_.claimed_as(Role::image), files);
  if (kind == TwinKind::target) {
    // Several inputs may share the target, as 7_0.8.png and 7_0.9.png share 7.png.
    twins.example.suffix_varies = true;
    Pairing shared = pair_like(twins.example, reading_.claimed_as(Role::image), files);
    if (shared.pairs.size() > pairing.pairs.size() && shared.pairs.size() == shared.image_ids().size())
      pairing = std::move(shared);
  }
  if (kind != TwinKind::rendering) {
    add({std::move(pairing),
         is_mask ? "masks" : "",
         {.name = twins.name, .nearest = twins.nearest},
         is_mask && reading_.is_own_output});
    return;
  }
  files.clear();
  for (const FilePair& pair : pairing.pairs) reading_.claims.claim(files.emplace_back(pair.file), Role::harmless);
  reading_.note_left_out(files, "thumbnail or rendering", "of other images");
}

void Companions::add(CompanionSet set) {
  Pairing& pairing = set.pairing;
  if (pairing.pairs.empty()) return;
  const Layout& layout = pairing.layout;
  const bool is_per_class = layout.files.has(PathField::category) && !layout.images.has(PathField::category);
  if (!set.layer.empty() &&
      (is_per_class || (layout.files.has_wildcard_in_name() && pairing.image_ids().size() < pairing.pairs.size()))) {
    require_one_image(pairing);
    for (const FilePair& pair : pairing.pairs) reading_.claims.claim(pair.file, Role::mask);
    object_masks_ = std::move(pairing);
    return;
  }

  // Two layouts may find the same files. Other files for the same images are a second set.
  std::erase_if(pairing.pairs, [&](const FilePair& pair) {
    const Role role = reading_.claims.role(pair.file);
    return role == Role::mask || (role == Role::pair && !set.is_given);
  });
  for (const CompanionSet& earlier : sets_) {
    if (earlier.name() != set.name()) continue;
    const std::unordered_set<FileId> covered = earlier.pairing.image_ids();
    const auto is_covered = [&](const FilePair& pair) { return covered.contains(pair.image.id()); };
    if (std::ranges::none_of(pairing.pairs, is_covered)) continue;
    add_second_masks(CompanionSet{earlier}, std::move(set));
    return;
  }
  for (const FilePair& pair : pairing.pairs)
    reading_.claims.claim(pair.file, set.layer.empty() ? Role::pair : Role::mask);
  for (const File orphan : pairing.orphans) reading_.claims.claim(orphan, Role::harmless);
  if (!pairing.pairs.empty()) sets_.push_back(std::move(set));
}

void Companions::add_second_masks(const CompanionSet& first, CompanionSet second) {
  std::vector<File> files = second.pairing.orphans;
  for (const FilePair& pair : second.pairing.pairs) files.insert(files.end(), pair.file);
  for (const File file : files) reading_.claims.claim(file, Role::harmless);
  const File ours = first.pairing.pairs.front().file, theirs = second.pairing.pairs.front().file;
  const bool is_view = !second.is_given && is_second_view({ours, theirs}) && !is_second_view({theirs, ours});
  if (first.layer.empty() || (first.is_given && !second.is_given) || is_view) {
    reading_.note_left_out(files, first.layer.empty() ? "file" : "mask", "from a second set");
    return;
  }
  if (reading_.is_own_output && !second.pair.name.empty()) {
    second.layer = "";
    add(std::move(second));
    return;
  }

  const Layout one = simplify(first.pairing), other = simplify(second.pairing);
  const auto is_binary = [](const CompanionSet& set) {
    const auto appearance = appearance_of(set.pairing.pairs.front().file);
    return appearance && appearance->is_binary;
  };
  const auto classes =
      is_binary(first) && is_binary(second) ? pattern_of_classes(one.files.text(), other.files.text()) : std::nullopt;
  if (!reading_.retry.images.empty() && reading_.input.images.empty()) return;  // A third set adds nothing.
  reading_.retry.images = one.images.text();
  reading_.retry.masks = classes.value_or(one.files.text());
  reading_.refuse(
      {.file = theirs.name(),
       .other = ours.name(),
       .message = fmt::format("the file belongs to a second set of masks, in addition to {}", ours.name()),
       .hint = fmt::format("Choose with --masks {} or --masks {}.{}", shell_word(one.files.text()),
                           shell_word(other.files.text()),
                           classes ? fmt::format(" To treat each set as one class, give --images {} --masks {}.",
                                                 shell_word(one.images.text()), shell_word(*classes))
                                   : "")});
}

}  // namespace augmill
