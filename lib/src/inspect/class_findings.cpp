#include "inspect/class_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "util/unicode.hpp"

namespace augmill {
namespace {

struct ClassUse {
  std::string_view name;
  std::int64_t images = 0;
  std::optional<std::size_t> example;
  std::set<Split> splits;
};

// The most frequent first.
std::vector<ClassUse> list_class_uses(const Dataset& dataset, std::span<const SampleFacts> facts) {
  std::map<std::string_view, ClassUse> by_name;
  for (const CategoryRef& category : dataset.info.categories.all())
    if (!category->is_heading) by_name[category->name];
  for (std::size_t index = 0; index < facts.size(); ++index)
    for (const auto& [category, count] : facts[index].counts) {
      ClassUse& use = by_name[category.second];
      if (use.images++ == 0) use.example = index;
      use.splits.insert(dataset.samples[index].split);
    }
  std::vector<ClassUse> uses;
  for (auto& [name, use] : by_name) uses.emplace_back(std::move(use)).name = name;
  std::ranges::stable_sort(uses, std::greater{}, &ClassUse::images);
  return uses;
}

bool is_ascii_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_ascii_lowercase(char letter) { return letter >= 'a' && letter <= 'z'; }

// Without case, separators and a plural's ending. Very short names stay, as "a" and "A" are two classes of letters.
std::string simplified_name(std::string_view name) {
  if (std::ranges::count_if(name, [](char byte) { return (byte & 0xc0) != 0x80; }) < 3) return std::string{name};
  const std::string text = case_fold(name);
  std::string simple;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_between_words =
        at > 0 && at + 1 < text.size() && !(is_ascii_digit(text[at - 1]) && is_ascii_digit(text[at + 1]));
    if (text[at] != ' ' && !(is_between_words && (text[at] == '_' || text[at] == '-'))) simple += text[at];
  }
  // In "size_s", the letter is a word of its own.
  if (simple.size() > 4 && simple.ends_with("ies")) return simple.replace(simple.size() - 3, 3, "y");
  if (simple.size() > 4 && simple.ends_with("ie")) return simple.replace(simple.size() - 2, 2, "y");  // cookie, cookies
  if (simple.size() > 3 && text.ends_with('s') && is_ascii_lowercase(text[text.size() - 2]) && !simple.ends_with("ss"))
    simple.pop_back();
  // What is left of "buses" and "boxes". "horse" and "horses" lose their "e" alike.
  for (const std::string_view end : {"se", "xe", "che", "she"})
    if (simple.ends_with(end) && !simple.ends_with("sse")) simple.pop_back();
  return simple;
}

// What a long name becomes if an inner letter is left out, doubled, or swapped with the next. Another letter in its
// place makes another word too often.
std::vector<std::string> likely_typos(const std::string& name) {
  std::vector<std::string> typos;
  if (name.size() < 6 || name.size() > 64) return typos;
  for (std::size_t at = 1; at + 1 < name.size(); ++at) {
    if (!is_ascii_lowercase(name[at]) || !is_ascii_lowercase(name[at + 1])) continue;
    typos.push_back(std::string{name}.erase(at, 1));
    typos.push_back(std::string{name}.insert(at, 1, name[at]));
    std::string& swapped = typos.emplace_back(name);
    std::swap(swapped[at], swapped[at + 1]);
  }
  return typos;
}

void find_similar_names(std::span<const ClassUse> uses, std::vector<Finding>& findings) {
  std::map<std::string, const ClassUse*> by_spelling, by_typo;
  for (const ClassUse& use : uses) {
    const std::string simple = simplified_name(use.name);
    const ClassUse* usual = by_spelling.try_emplace(simple, &use).first->second;
    // A typo is much rarer than the name that was meant.
    if (const auto typo = by_typo.find(simple);
        usual == &use && typo != by_typo.end() && use.images * 4 <= typo->second->images)
      usual = typo->second;
    for (std::string& typo : likely_typos(simple)) by_typo.try_emplace(std::move(typo), &use);
    if (usual == &use || !usual->example) continue;
    findings.push_back({.kind = DiagnosticKind::similar_class_names,
                        .sample = use.example.value_or(*usual->example),
                        .message = fmt::format("the class \"{}\" (in {} of the images) looks like \"{}\" (in {})\n  If "
                                               "they are one class, merge them with classes.rename in the recipe.",
                                               use.name, use.images, usual->name, usual->images),
                        .other = use.example ? usual->example : std::nullopt});
  }
}

// One note for each split that has labels.
void find_missing_classes(std::span<const ClassUse> uses, std::vector<Finding>& findings) {
  constexpr std::size_t most_named = 10;
  std::set<Split> splits;
  for (const ClassUse& use : uses) splits.insert(use.splits.begin(), use.splits.end());
  for (const Split split : splits) {
    std::vector<std::string> names;
    std::optional<std::size_t> example;
    for (const ClassUse& use : uses)
      if (use.example && !use.splits.contains(split)) {
        names.push_back(fmt::format("\"{}\"", use.name));
        if (!example) example = use.example;
      }
    if (!example) continue;
    const std::size_t named = std::min(names.size(), most_named);
    findings.push_back(
        {.kind = DiagnosticKind::class_missing_in_split,
         .sample = *example,
         .message = fmt::format("the image has the class {}, but {} has no {}{}", names.front(), name_of(split),
                                fmt::join(std::span{names}.first(named), ", "),
                                named < names.size() ? fmt::format(" or {} more", names.size() - named) : ""),
         .is_note = true});
  }
}

}  // namespace

std::vector<Finding> find_class_problems(const Dataset& dataset, std::span<const SampleFacts> facts) {
  const std::vector<ClassUse> uses = list_class_uses(dataset, facts);
  std::vector<Finding> findings;
  find_similar_names(uses, findings);
  find_missing_classes(uses, findings);
  return findings;
}

}  // namespace augmill
