#include "pipeline/joined_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "augmill/error.hpp"
#include "dataset/join/part.hpp"
#include "pipeline/related_images.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// Without case or spacing. "_" and "-" are spaces between words, but not in "A-" or "1-2".
std::string without_case_or_spacing(std::string_view name) {
  const std::string text = case_fold(name);
  const auto is_digit = [&](std::size_t at) { return std::isdigit(static_cast<unsigned char>(text[at])) != 0; };
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_between_words = at > 0 && at + 1 < text.size() && !(is_digit(at - 1) && is_digit(at + 1));
    if (!is_between_words || std::string_view{" _-"}.find(text[at]) == std::string_view::npos) plain += text[at];
  }
  return plain;
}

// An input that has both spellings means two classes, as one of letters does with "a" and "A".
void refuse_similar_class_names(const Join& joined) {
  std::map<std::string, std::vector<const Join::Class*>> by_spelling;
  for (const Join::Class& one : joined.classes) by_spelling[without_case_or_spacing(one.name)].push_back(&one);
  std::optional<Diagnostic> refusal;
  std::string renames;
  for (const auto& [plain, similar] : by_spelling)
    for (const Join::Class* first = similar.front(); const Join::Class* other : std::span{similar}.subspan(1)) {
      const auto shares_input = [&](const Join::Class* one) {
        return one != other && std::ranges::find_first_of(one->inputs, other->inputs) != one->inputs.end();
      };
      if (std::ranges::any_of(similar, shares_input)) continue;
      renames += fmt::format("{}{}: {}", refusal ? ", " : "", json_string(other->name), json_string(first->name));
      if (!refusal)
        refusal = {
            .kind = DiagnosticKind::similar_class_names,
            .message = fmt::format(R"(the class "{}" of {} and the class "{}" of {} differ only in case or spacing)",
                                   first->name, first->inputs.front(), other->name, other->inputs.front())};
    }
  if (!refusal) return;
  refusal->hint = fmt::format(
      "To merge them, set classes.rename in the recipe, or add: --set {}\n  To keep them apart, rename one to "
      "something "
      "else.",
      shell_word(fmt::format("/classes/rename={{{}}}", renames)));
  throw UsageError{std::move(*refusal)};
}

// The values of masks that have no legend are classes by their numbers. Black and white masks all mean "foreground".
void refuse_shared_mask_values(const Dataset& dataset, const Join& joined, const ClassRules& rules) {
  std::map<std::string_view, const DatasetPart*> unnamed;
  for (const auto& part : dataset.parts)
    if (part->dataset.info.kind == LabelKind::masks && !part->dataset.info.legend->has_names())
      unnamed[part->name] = part.get();
  const auto is_unnamed = [&](const std::string& input) { return unnamed.contains(input); };
  const auto is_black_and_white = [&](const std::string& input) {
    return is_unnamed(input) && unnamed.at(input)->dataset.info.legend->is_complete;
  };
  for (const Join::Class& one : joined.classes) {
    const auto first = std::ranges::find_if(one.inputs, is_unnamed);
    if (one.inputs.size() < 2 || first == one.inputs.end() || std::ranges::all_of(one.inputs, is_black_and_white) ||
        std::ranges::any_of(rules.rename, [&](const auto& entry) { return entry.second == one.name; }))
      continue;
    throw UsageError{Diagnostic{
        .kind = DiagnosticKind::unnamed_class,
        .message = fmt::format("{} and {} both have a class {}, but it is only a value in the masks of {}",
                               one.inputs[0], one.inputs[1], one.name, *first),
        .hint =
            fmt::format(R"(Name the values in its masks/classes.txt, or in classes.rename, as in {{"{}": "road"}}.)",
                        unnamed.at(*first)->rename_key(one.name))}};
  }
}

std::string_view part_name_of(const Dataset& dataset, const Category& category) {
  return dataset.parts.at(part_of_category(category.id.value_or(0)))->name;
}

// Where YOLO names no keypoints, a COCO file that was made of it has their numbers.
bool have_same_keypoints(const Category& one, const Category& other) {
  const auto agree = [](const std::string& a, const std::string& b) {
    const auto is_named = [](const std::string& name) {
      return name.find_first_not_of("0123456789") != std::string::npos;
    };
    return !is_named(a) || !is_named(b) || without_case_or_spacing(a) == without_case_or_spacing(b);
  };
  return std::ranges::equal(one.keypoints, other.keypoints, agree) &&
         (one.flip_index.empty() || other.flip_index.empty() || one.flip_index == other.flip_index);
}

void refuse_different_skeletons(const Dataset& dataset, const ClassRules& rules) {
  const ClassRenamer new_name{rules};
  std::map<std::string, std::vector<const Category*>> by_name;
  for (const CategoryRef& category : dataset.info.categories.all()) {
    const auto name = new_name(category->name);
    if (!name || category->keypoints.empty()) continue;
    for (const Category* other : by_name[*name])
      if (!have_same_keypoints(*other, *category))
        throw UsageError{
            Diagnostic{.message = fmt::format(R"(the class "{}" has different keypoints in {} and in {})", *name,
                                              part_name_of(dataset, *other), part_name_of(dataset, *category)),
                       .hint = fmt::format(R"(Make them two classes with classes.rename, as in {{"{}:{}": "{} 2"}}.)",
                                           part_name_of(dataset, *category), category->name, *name)}};
    by_name[*name].push_back(category.get());
  }
}

}  // namespace

bool may_leak_between_inputs(const Dataset& dataset) {
  const auto trained = std::ranges::count(dataset.samples, Split::train, &Sample::split);
  return !dataset.parts.empty() && trained > 0 && trained < std::ssize(dataset.samples);
}

std::vector<std::pair<std::size_t, std::size_t>> find_leaks_between_inputs(const Dataset& dataset,
                                                                           std::span<const SampleFacts> facts,
                                                                           int jobs) {
  const std::span<const Sample> samples = dataset.samples;
  DisjointSets sets{samples.size()};
  join_equal_files(facts, sets);
  join_same_sources(dataset, facts, sets);
  join_near_duplicates(facts, jobs, sets);
  // By set and part. Any train image finds another part among the first two of its set.
  std::map<std::size_t, std::map<std::uint32_t, std::size_t>> held_out;
  for (std::size_t index = 0; index < samples.size(); ++index)
    if (samples[index].split != Split::train) held_out[sets.find(index)].emplace(samples[index].part, index);
  std::vector<std::pair<std::size_t, std::size_t>> leaks;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const auto set = held_out.find(sets.find(index));
    if (samples[index].split != Split::train || set == held_out.end()) continue;
    const auto other =
        std::ranges::find_if(set->second, [&](const auto& one) { return one.first != samples[index].part; });
    if (other != set->second.end()) leaks.emplace_back(index, other->second);
  }
  return leaks;
}

ClassRules rules_after_join(const Dataset& dataset, ClassRules rules) {
  // Each becomes a rule that changes nothing, and still needs its class to exist.
  for (const auto& [key, name] : std::map{rules.rename})
    if (std::ranges::any_of(dataset.parts,
                            [&key](const auto& part) { return key.starts_with(part->rename_key("")); })) {
      rules.rename.erase(key);
      rules.rename.emplace(name, name);
    }
  return rules;
}

Join describe_join(const Dataset& dataset, std::span<const SampleFacts> facts, const ClassRules& rules) {
  Join joined;
  if (dataset.parts.empty()) return joined;
  // Their classes are then those of the joined legend, even if a conversion makes objects of them.
  const DatasetPart& first = *dataset.parts.front();
  const bool has_only_masks = first.dataset.info.kind == LabelKind::masks && !first.gives_mask_objects;
  const ClassRenamer new_name{rules};
  std::set<std::tuple<std::uint32_t, std::optional<std::int64_t>, std::string>> ordered;  // By part, id and name.
  const auto add = [&](std::uint32_t part, std::optional<std::int64_t> id, const std::string& name) {
    if (const auto renamed = new_name(name)) ordered.emplace(part, id.value_or(INT64_MAX), *renamed);
  };
  for (std::uint32_t number = 0; const auto& part : dataset.parts) {
    joined.inputs.push_back({part->name, std::string{format_of_part(*part)}, std::ssize(part->dataset.samples)});
    if (has_only_masks && part->masks)
      for (const auto& [value, one] : part->masks->decoding.legend->classes) {
        const auto& values = part->masks->decoding.new_values;
        const MaskClass own = dataset.info.legend->class_of(values.empty() ? value : values.at(value));
        if (own.role == PixelRole::object) add(number, own.id, own.name);
      }
    ++number;
  }
  if (!has_only_masks)
    for (const CategoryRef& category : dataset.info.categories.all())
      if (!category->is_heading) add(part_of_category(category->id.value_or(0)), category->id, category->name);
  for (std::size_t index = 0; index < facts.size(); ++index)
    for (const auto& [key, count] : facts[index].counts) add(dataset.samples[index].part, key.first, key.second);

  std::map<std::string_view, std::size_t> places;
  for (const auto& [part, id, name] : ordered) {
    const auto [place, is_new] = places.try_emplace(name, joined.classes.size());
    if (is_new) joined.classes.push_back({name});
    std::vector<std::string>& inputs = joined.classes[place->second].inputs;
    if (inputs.empty() || inputs.back() != joined.inputs[part].name) inputs.push_back(joined.inputs[part].name);
  }
  return joined;
}

void check_joined_classes(const Dataset& dataset, const Join& joined, const ClassRules& rules) {
  if (dataset.parts.empty()) return;
  refuse_similar_class_names(joined);
  refuse_shared_mask_values(dataset, joined, rules);
  refuse_different_skeletons(dataset, rules);
}

}  // namespace augmill
