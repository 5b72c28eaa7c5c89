#include "pipeline/split.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <unordered_map>

#include "augmill/error.hpp"
#include "pipeline/related_images.hpp"
#include "plan/random.hpp"
#include "recipe/dataset_keys.hpp"
#include "util/disjoint_sets.hpp"
#include "util/hash.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

constexpr std::size_t split_count = 3;
using PerSplit = std::array<double, split_count>;

// Images that must stay together.
struct Group {
  std::vector<std::size_t> members;
  std::map<std::string_view, int> classes;                             // The images that have each.
  std::uint64_t identity = std::numeric_limits<std::uint64_t>::max();  // The least of its members'.
  double random_value = 0;                                             // From 0 to 1, and no other group changes it.
  std::optional<std::size_t> split;
};

// What `group` captures in each path: its groups, or the whole match if it has none.
std::vector<std::optional<std::string>> captures_of(std::span<const Sample> samples, const std::string& pattern,
                                                    std::vector<std::string>& warnings) {
  std::vector<std::optional<std::string>> captures(samples.size());
  if (pattern.empty()) return captures;
  const auto regex = compile_group(pattern, {"the recipe", "/split/group"});
  std::vector<re2::StringPiece> match(1 + regex->NumberOfCapturingGroups());
  std::vector<std::string_view> unmatched;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const std::string& name = samples[index].name;
    if (regex->Match(name, 0, name.size(), RE2::UNANCHORED, match.data(), static_cast<int>(match.size())))
      captures[index] = join(std::span{match}.subspan(match.size() > 1 ? 1 : 0), "\n",
                             [](const auto& part) { return std::string{part.begin(), part.end()}; });
    else
      unmatched.push_back(name);
  }
  if (unmatched.size() == samples.size())
    throw UsageError{
        fmt::format("the recipe: /split/group: the regular expression matches no path, such as {}", unmatched.front())};
  if (!unmatched.empty())
    warnings.push_back(fmt::format(
        "the split's group does not match {} paths, such as {}; each of those images is assigned to a split separately",
        unmatched.size(), unmatched.front()));
  return captures;
}

// Seeds each group from its name or a content hash, not from a file name, so that adding a duplicate does not change
// the split.
std::vector<Group> find_groups(Dataset& dataset, std::span<const SampleFacts> facts, const SplitRules& rules,
                               std::uint64_t seed, int jobs) {
  const std::span<const Sample> samples = dataset.samples;
  const auto captures = captures_of(samples, rules.group, dataset.warnings);
  DisjointSets sets{facts.size()};
  join_equal_files(facts, sets);
  join_same_sources(dataset, facts, sets, true);  // A group that is too large loses no image.
  if (rules.near_duplicates) join_near_duplicates(facts, jobs, sets);
  if (rules.near_duplicates && rules.group.empty()) join_frames_of_videos(dataset, sets);
  std::unordered_map<std::string_view, std::size_t> by_capture, by_group;
  for (std::size_t index = 0; index < facts.size(); ++index) {
    if (const std::string& group = samples[index].group; !group.empty())
      sets.join(index, by_group.try_emplace(group, index).first->second);
    if (const auto& capture = captures[index]) sets.join(index, by_capture.try_emplace(*capture, index).first->second);
  }
  const auto identity_of = [&](std::size_t index) {
    if (const auto& capture = captures[index]) return hash_of(*capture);
    if (!samples[index].group.empty()) return hash_of(samples[index].group);
    return facts[index].hash.value_or(hash_of(samples[index].name));
  };

  std::vector<Group> groups;
  std::vector<std::size_t> group_of(facts.size());
  for (std::size_t index = 0; index < facts.size(); ++index) {
    const std::size_t first = sets.find(index);
    if (first == index) {
      group_of[index] = groups.size();
      groups.emplace_back();
    }
    Group& group = groups[group_of[first]];
    group.members.push_back(index);
    for (const std::string& name : facts[index].classes) ++group.classes[name];
    group.identity = std::min(group.identity, identity_of(index));
  }
  for (Group& group : groups) group.random_value = RandomKey{seed}.with("split").with(group.identity).uniform();
  return groups;
}

void assign_at_random(std::span<Group> groups, const PerSplit& fractions) {
  for (Group& group : groups) {
    double rest = group.random_value;
    for (std::size_t split = 0; split < split_count && rest >= 0; rest -= fractions.at(split++))
      if (fractions.at(split) > 0) group.split = split;
  }
}

// Iterative stratification: the rarest class is assigned first, each group to the split with the largest deficit of it.
class Stratifier {
 public:
  Stratifier(std::span<Group> groups, const PerSplit& fractions) : groups_(groups), fractions_(fractions) {
    std::ranges::sort(groups, {}, [](const Group& group) {
      return std::tuple{-std::ssize(group.members), group.random_value, group.members.front()};
    });
    for (Group& group : groups) {
      add(image_deficit_, std::ssize(group.members));
      for (const auto& [name, count] : group.classes) {
        add(classes_[name].deficit, count);
        classes_[name].images += count;
        classes_[name].groups.push_back(&group);
      }
    }
  }

  void assign(bool has_image_classes) {
    std::vector<Class*> rarest_first;
    rarest_first.reserve(classes_.size());
    for (auto& [name, one] : classes_) rarest_first.push_back(&one);
    std::ranges::stable_sort(rarest_first, {}, &Class::images);
    for (const Class* one : rarest_first) {
      // What rounding has cost a split so far goes with this class, or many small classes would all round one way.
      PerSplit rounding_error = rounding_error_;
      for (double& images : rounding_error) images = std::clamp(images, -0.499, 0.499);
      for (Group* group : one->groups) {
        // A model cannot learn a class that train lacks, so the first group of each class goes there.
        const bool is_first = fractions_.front() > 0 && one->groups_in.front() == 0;
        if (!group->split) give(*group, is_first ? 0 : largest_deficit(one->deficit, rounding_error));
      }
    }
    for (Group& group : groups_)
      if (!group.split) give(group, largest_deficit(image_deficit_, {}));
    fill_empty_splits();
    for (std::size_t split = 0; split < (has_image_classes ? split_count : 1); ++split)
      if (fractions_.at(split) > 0) fill_missing_classes(rarest_first, split);
  }

 private:
  struct Class {
    std::int64_t images = 0;
    PerSplit deficit{};
    std::vector<Group*> groups;
    std::array<int, split_count> groups_in{};
  };

  void add(PerSplit& quotas, std::int64_t images) const {
    for (std::size_t split = 0; split < split_count; ++split)
      quotas.at(split) += fractions_.at(split) * static_cast<double>(images);
  }

  // Among those that are not yet full.
  [[nodiscard]] std::size_t largest_deficit(const PerSplit& deficit, const PerSplit& rounding_error) const {
    constexpr std::array<std::size_t, split_count> splits{0, 1, 2};
    return std::ranges::max(splits, {}, [&](std::size_t split) {
      return std::tuple{fractions_.at(split) > 0, image_deficit_.at(split) > 1e-9,
                        deficit.at(split) + rounding_error.at(split), image_deficit_.at(split)};
    });
  }

  void move(Group& group, std::size_t split) {
    for (const auto& [name, count] : group.classes) {
      if (group.split) --classes_[name].groups_in.at(*group.split);
      ++classes_[name].groups_in.at(split);
    }
    group.split = split;
  }

  // Whether its split has another group of each of its classes.
  [[nodiscard]] bool is_spare(const Group& group) const {
    return !group.classes.empty() && std::ranges::all_of(group.classes, [&](const auto& entry) {
      return classes_.at(entry.first).groups_in.at(group.split.value()) > 1;
    });
  }

  // A classifier needs each class in each split. A spare group goes the other way, so that the fractions hold.
  void fill_missing_classes(std::span<Class* const> classes, std::size_t split) {
    int unreturned = 2;  // So few extra groups hardly change the fractions.
    auto returned = groups_.rbegin();
    for (const Class* one : classes) {
      if (one->groups_in.at(split) > 0) continue;
      const auto smallest = std::ranges::find_if(one->groups.rbegin(), one->groups.rend(),
                                                 [&](const Group* group) { return is_spare(*group); });
      if (smallest == one->groups.rend()) continue;
      returned = std::find_if(returned, groups_.rend(),
                              [&](const Group& group) { return group.split == split && is_spare(group); });
      if (returned != groups_.rend())
        move(*returned, (*smallest)->split.value());
      else if (unreturned-- <= 0)
        return;
      move(**smallest, split);
    }
  }

  void give(Group& group, std::size_t split) {
    move(group, split);
    const auto images = static_cast<double>(group.members.size());
    image_deficit_.at(split) -= images;
    add(rounding_error_, std::ssize(group.members));
    rounding_error_.at(split) -= images;
    for (const auto& [name, count] : group.classes) classes_[name].deficit.at(split) -= count;
  }

  // With a few large groups, the smallest split may never have the largest deficit.
  void fill_empty_splits() {
    const auto groups_in = [&](std::size_t split) { return std::ranges::count(groups_, split, &Group::split); };
    for (std::size_t split = 0; split < split_count; ++split) {
      const std::size_t fullest = std::ranges::max({0, 1, 2}, {}, groups_in);
      if (fractions_.at(split) <= 0 || groups_in(split) > 0 || groups_in(fullest) <= 1) continue;
      const auto fitness = [&](const Group& group) { return std::pair{group.split == fullest, is_spare(group)}; };
      move(*std::ranges::max_element(groups_.rbegin(), groups_.rend(), {}, fitness), split);
    }
  }

  std::span<Group> groups_;  // The largest first.
  PerSplit fractions_, image_deficit_{}, rounding_error_{};
  std::map<std::string_view, Class> classes_;
};

// Refuses an empty split, and says what the groups did to the fractions.
void check_split_sizes(Dataset& dataset, std::span<const Group> groups, const PerSplit& fractions, bool is_stratified) {
  const std::span<const Sample> samples = dataset.samples;
  std::string largest;
  std::size_t most_members = 1;
  const char* hint =
      "If images that look alike may be in different splits, add \"near_duplicates\": false to the split. Split a "
      "dataset before it is tiled or mixed, or in the same run.";
  if (groups.size() < samples.size()) {
    const auto& members =
        std::ranges::max_element(groups, {}, [](const Group& one) { return one.members.size(); })->members;
    most_members = members.size();
    largest = fmt::format("the largest group has {} of the {} images, from {} to {}", members.size(), samples.size(),
                          samples[members.front()].name, samples[members.back()].name);
    const auto single = std::ranges::count_if(groups, [](const Group& one) { return one.members.size() == 1; });
    const auto shared = std::ssize(groups) - single;
    dataset.notices.push_back(fmt::format("the split keeps {} related images together, in {} group{}",
                                          std::ssize(samples) - single, shared, shared == 1 ? "" : "s"));
  }
  std::string uneven;
  for (std::size_t index = 0; index < split_count; ++index) {
    const auto split = static_cast<Split>(index);
    const auto count = std::ranges::count(samples, split, &Sample::split);
    if (fractions.at(index) > 0 && count == 0) {
      const std::string message = fmt::format("the recipe: /split: {} would be empty", name_of(split));
      if (!largest.empty())
        throw UsageError{Diagnostic{
            .message = fmt::format("{}, because related images stay together; {}", message, largest), .hint = hint}};
      throw UsageError{
          Diagnostic{.message = fmt::format("{}, because there are too few images: {}", message, samples.size()),
                     .hint = fmt::format(
                         "Add images, or remove {} from the split. With \"stratify\": false, another seed may fill it.",
                         name_of(split))}};
    }
    const double share = static_cast<double>(count) / static_cast<double>(samples.size());
    if (std::abs(share - fractions.at(index)) > 0.1)
      uneven = fmt::format("{} has {:.0f}% of the images, not {:.0f}%", name_of(split), 100 * share,
                           100 * fractions.at(index));
  }
  constexpr std::size_t least_images = 20;  // With fewer, rounding alone can miss a fraction by that much.
  // A pair moves a split by one image at most, which is no more than rounding does.
  const bool blames_groups = most_members > (samples.size() < least_images ? 2U : 1U);
  if (!uneven.empty() && blames_groups)
    dataset.warnings.push_back(fmt::format("{}, because related images stay together; {}", uneven, largest));
  else if (!uneven.empty() && is_stratified && samples.size() >= least_images)
    dataset.warnings.push_back(uneven + ", because train gets an image of every class");
}

}  // namespace

void split_samples(Dataset& dataset, std::span<const SampleFacts> facts, const SplitRules& rules, std::uint64_t seed,
                   int jobs) {
  const double sum = rules.train + rules.val + rules.test;
  if (!(sum > 0)) throw UsageError{"the fractions of a split must sum to 1"};
  const PerSplit fractions{rules.train / sum, rules.val / sum, rules.test / sum};
  std::vector<Group> groups = find_groups(dataset, facts, rules, seed, jobs);
  if (rules.stratify)
    Stratifier{groups, fractions}.assign(
        std::ranges::any_of(dataset.samples, [](const Sample& one) { return !one.classes.empty(); }));
  else
    assign_at_random(groups, fractions);
  for (const Group& group : groups)
    for (const std::size_t member : group.members)
      dataset.samples[member].split = static_cast<Split>(group.split.value());
  check_split_sizes(dataset, groups, fractions, rules.stratify);
}

}  // namespace augmill
