#include "pipeline/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "pipeline/related_images.hpp"

namespace augmill {
namespace {

struct Quartiles {
  double lower = 0, upper = 0;
};

// Of a measure of the images that decode and are not blank.
template <class Measure>
Quartiles quartiles_of(std::span<const SampleFacts> facts, const Measure& measure) {
  std::vector<double> values;
  for (const SampleFacts& one : facts)
    if (one.size && one.quality && !one.quality->is_blank) values.push_back(measure(*one.size, *one.quality));
  if (values.empty()) return {};
  std::ranges::sort(values);
  return {values[values.size() / 4], values[values.size() - 1 - values.size() / 4]};
}

double elongation_of(Size size) { return 1.0 * std::max(size.width, size.height) / std::min(size.width, size.height); }

// An image is noted only if it also stands out from its dataset: night scenes are dark, and documents are white.
void find_poor_images(std::span<const SampleFacts> facts, std::vector<Finding>& findings) {
  const auto sharpness = quartiles_of(facts, [](Size, const Quality& quality) { return quality.sharpness; });
  const auto highlights = quartiles_of(facts, [](Size, const Quality& quality) { return quality.highlights; });
  const auto brightness = quartiles_of(facts, [](Size, const Quality& quality) { return quality.mean; });
  const auto area = quartiles_of(facts, [](Size size, const Quality&) { return static_cast<double>(size.area()); });
  const auto elongation = quartiles_of(facts, [](Size size, const Quality&) { return elongation_of(size); });
  for (std::size_t index = 0; index < facts.size(); ++index) {
    const SampleFacts& image = facts[index];
    if (!image.size || !image.quality) continue;
    const Size size = *image.size;
    const Quality& quality = *image.quality;
    const auto note = [&](DiagnosticKind kind, std::string message) {
      findings.push_back({.kind = kind, .sample = index, .message = std::move(message), .is_note = true});
    };
    if (quality.is_blank) {
      findings.push_back({DiagnosticKind::blank, index, "the image is one solid colour"});
      continue;
    }
    if (quality.highlights < 70 && quality.highlights < highlights.upper / 2)
      note(DiagnosticKind::dark, fmt::format("99% of the image is at level {} of 255 or darker", quality.highlights));
    else if ((quality.is_washed_out || quality.is_clipped) && brightness.lower < 170)
      note(DiagnosticKind::overexposed, fmt::format("the image's mean level is {} of 255", quality.mean));
    if (quality.sharpness < 24 && quality.sharpness < sharpness.upper / 3)
      note(DiagnosticKind::blurry,
           fmt::format("the image's sharpness is {}, while a quarter of the images have {} or more", quality.sharpness,
                       sharpness.upper));

    const auto odd_size = [&](const char* words) {
      note(DiagnosticKind::odd_size,
           fmt::format("the image is {}x{}, far {} than most images", size.width, size.height, words));
    };
    if (elongation_of(size) > 3 * elongation.upper)
      odd_size("narrower");
    else if (const auto pixels = static_cast<double>(size.area()); pixels * 16 < area.lower || pixels > 16 * area.upper)
      odd_size(pixels < area.lower ? "smaller" : "larger");
  }
}

std::vector<Finding> find_single_image_problems(std::span<const SampleFacts> facts) {
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < facts.size(); ++index)
    for (const Diagnostic& problem : facts[index].problems)
      findings.push_back({.kind = problem.kind,
                          .sample = index,
                          .message = to_string(problem),
                          .is_note = problem.kind == DiagnosticKind::tiny_object});
  find_poor_images(facts, findings);
  return findings;
}

// The groups of samples that each kind of finding is about.
class DuplicateGroups {
 public:
  using Members = std::vector<std::size_t>;

  // From the closest relation to the loosest.
  static constexpr std::array kinds{DiagnosticKind::duplicate, DiagnosticKind::same_source,
                                    DiagnosticKind::near_duplicate};

  DuplicateGroups(const Dataset& dataset, std::span<const SampleFacts> facts, int jobs)
      : samples_(dataset.samples), facts_(facts), equal_(facts.size()), sources_(equal_), near_(equal_), same_(equal_) {
    join_equal_files(facts, equal_);
    join_same_sources(dataset, facts, sources_);
    near_ = equal_;
    if (dataset.info.kind == LabelKind::classes || dataset.info.kind == LabelKind::objects) same_ = equal_;
    // Frames that hardly differ may have different objects, and a small defect may decide a class.
    constexpr int most_difference = 24;
    for (const NearDuplicate& pair : join_near_duplicates(facts, jobs, near_)) {
      compared_.emplace(std::minmax(pair.one, pair.other));
      if (dataset.info.kind == LabelKind::classes && pair.difference <= most_difference)
        same_.join(pair.one, pair.other);
    }
  }

  std::vector<Members> groups(DiagnosticKind kind) {
    if (kind == DiagnosticKind::same_source) return members_of(sources_);
    return members_of(kind == DiagnosticKind::duplicate ? equal_ : near_);
  }

  // Whether the two are copies that were made on purpose, and do not leak.
  bool are_intended(DiagnosticKind kind, std::size_t one, std::size_t other) {
    return kind != DiagnosticKind::duplicate && samples_[one].split == samples_[other].split &&
           sources_.find(one) == sources_.find(other);
  }

  // Each image is compared with the first of its group in the order of the splits, so the held-out one is named.
  void find_duplicates(std::vector<Finding>& findings) {
    std::set<std::pair<std::size_t, bool>> reported;
    for (const DiagnosticKind kind : kinds)
      for (const Members& group : groups(kind))
        for (const std::size_t first = group.front(); const std::size_t member : std::span{group}.subspan(1)) {
          const bool is_note = samples_[member].split == samples_[first].split;
          if (are_intended(kind, member, first) || !reported.emplace(member, is_note).second) continue;
          std::string message = fmt::format("{} {}", relation(kind, member, first, group.size()), samples_[first].name);
          if (!is_note)
            message = fmt::format("is in {}, and {} in {}", name_of(samples_[member].split), message,
                                  name_of(samples_[first].split));
          findings.push_back({kind, member, "the image " + message, first, is_note});
        }
  }

  // The groups whose labelled members show one image, and do not all have the same classes.
  std::vector<Members> conflicts() {
    std::vector<Members> groups = members_of(same_);
    for (Members& group : groups) std::erase_if(group, [&](std::size_t one) { return facts_[one].counts.empty(); });
    std::erase_if(groups, [&](const Members& group) {
      return std::ranges::all_of(group, [&](std::size_t one) { return classes_of(one) == classes_of(group.front()); });
    });
    return groups;
  }

  void find_conflicts(std::vector<Finding>& findings) {
    for (const Members& group : conflicts())
      for (const std::size_t first = group.front(); const std::size_t member : group)
        if (classes_of(member) != classes_of(first))
          findings.push_back({DiagnosticKind::conflicting_labels, member,
                              fmt::format(R"(the same image is labelled "{}" as {}, and "{}" as {})",
                                          fmt::join(classes_of(first), ", "), samples_[first].name,
                                          fmt::join(classes_of(member), ", "), samples_[member].name),
                              first});
  }

 private:
  // The sets of several samples. Each is sorted by split, and then has its largest image first.
  std::vector<Members> members_of(DisjointSets& sets) const {
    std::map<std::size_t, Members> by_first;
    for (std::size_t index = 0; index < samples_.size(); ++index)
      if (const std::size_t first = sets.find(index); first != index)
        by_first.try_emplace(first, 1, first).first->second.push_back(index);
    std::vector<Members> groups;
    for (auto& [first, members] : by_first) {
      std::ranges::sort(members, {}, [&](std::size_t index) {
        return std::tuple{samples_[index].split, -facts_[index].size.value_or(Size{}).area(), index};
      });
      groups.push_back(std::move(members));
    }
    return groups;
  }

  [[nodiscard]] std::set<std::string_view> classes_of(std::size_t sample) const {
    std::set<std::string_view> names;
    for (const auto& [category, count] : facts_[sample].counts) names.insert(category.second);
    return names;
  }

  [[nodiscard]] std::string relation(DiagnosticKind kind, std::size_t one, std::size_t other, std::size_t count) const {
    if (kind == DiagnosticKind::duplicate) return "has the same bytes as";
    if (kind == DiagnosticKind::same_source) return "was made from the same source image as";
    if (count == 2 || compared_.contains(std::minmax(one, other))) return "looks like";
    return fmt::format("is one of {} near-duplicates, including", count);
  }

  std::span<const Sample> samples_;
  std::span<const SampleFacts> facts_;
  DisjointSets equal_, sources_, near_;
  DisjointSets same_;  // Images so alike that their classes must agree.
  std::set<std::pair<std::size_t, std::size_t>> compared_;
};

}  // namespace

std::vector<Finding> find_image_problems(const Dataset& dataset, std::span<const SampleFacts> facts, int jobs) {
  std::vector<Finding> findings = find_single_image_problems(facts);
  DuplicateGroups duplicates{dataset, facts, jobs};
  duplicates.find_duplicates(findings);
  duplicates.find_conflicts(findings);
  return findings;
}

std::vector<std::optional<DiagnosticKind>> choose_exclusions(const Dataset& dataset, std::span<const SampleFacts> facts,
                                                             std::span<const std::string> kinds, int jobs) {
  std::vector<std::optional<DiagnosticKind>> excluded(facts.size());
  const auto is_asked = [&](DiagnosticKind kind) { return std::ranges::find(kinds, name_of(kind)) != kinds.end(); };
  const auto exclude = [&](std::size_t sample, DiagnosticKind kind) {
    if (!excluded[sample]) excluded[sample] = kind;
  };
  for (const Finding& finding : find_single_image_problems(facts))
    if (is_asked(finding.kind)) exclude(finding.sample, finding.kind);

  DuplicateGroups duplicates{dataset, facts, jobs};
  if (is_asked(DiagnosticKind::conflicting_labels))
    for (const auto& group : duplicates.conflicts())
      for (const std::size_t member : group) exclude(member, DiagnosticKind::conflicting_labels);
  for (const DiagnosticKind kind : DuplicateGroups::kinds) {
    if (!is_asked(kind)) continue;
    for (const auto& group : duplicates.groups(kind)) {
      // The first of the last split, among those that are not excluded for another reason.
      const std::size_t kept = std::ranges::max(
          group, {}, [&](std::size_t one) { return std::pair{!excluded[one], dataset.samples[one].split}; });
      for (const std::size_t member : group)
        if (member != kept && !duplicates.are_intended(kind, member, kept)) exclude(member, kind);
    }
  }
  return excluded;
}

}  // namespace augmill
