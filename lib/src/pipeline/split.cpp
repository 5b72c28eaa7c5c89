#include "pipeline/split.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <regex>
#include <tuple>
#include <unordered_map>

#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "plan/random.hpp"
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
  std::map<std::string_view, int> classes;  // The images that have each.
  double lot = 1;                           // From 0 to 1, and no other group changes it.
  std::optional<std::size_t> split;
};

// What `group` captures in each path: its groups, or the whole match if it has none.
std::vector<std::optional<std::string>> captures_of(std::span<const Sample> samples, const std::string& pattern,
                                                    std::vector<std::string>& warnings) {
  std::vector<std::optional<std::string>> captures(samples.size());
  if (pattern.empty()) return captures;
  const std::regex regex{pattern};
  std::vector<std::string_view> unmatched;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (std::smatch match; std::regex_search(samples[index].name, match, regex))
      captures[index] =
          join(std::span{match}.subspan(match.size() > 1 ? 1 : 0), "\n", [](const auto& part) { return part.str(); });
    else
      unmatched.push_back(samples[index].name);
  }
  if (unmatched.size() == samples.size())
    throw UsageError{fmt::format("the recipe: /split/group: matches no path, such as {}", unmatched.front())};
  if (!unmatched.empty())
    warnings.push_back(fmt::format("the split's group does not match {} paths, such as {}; each is dealt alone",
                                   unmatched.size(), unmatched.front()));
  return captures;
}

// The lot comes from the capture, or else from the bytes, so that a duplicate that is added later moves nothing.
std::vector<Group> find_groups(std::span<const SurveyedSample> surveyed,
                               std::span<const std::optional<std::string>> captures, std::uint64_t seed) {
  DisjointSets sets{surveyed.size()};
  std::unordered_map<std::uint64_t, std::size_t> by_bytes;
  std::unordered_map<std::string_view, std::size_t> by_capture;
  for (std::size_t index = 0; index < surveyed.size(); ++index) {
    sets.join(index, by_bytes.try_emplace(surveyed[index].hash, index).first->second);
    if (captures[index]) sets.join(index, by_capture.try_emplace(*captures[index], index).first->second);
  }

  std::vector<Group> groups;
  std::vector<std::size_t> group_of(surveyed.size());
  for (std::size_t index = 0; index < surveyed.size(); ++index) {
    const std::size_t first = sets.find(index);
    if (first == index) {
      group_of[index] = groups.size();
      groups.emplace_back();
    }
    Group& group = groups[group_of[first]];
    group.members.push_back(index);
    for (const std::string& name : surveyed[index].classes) ++group.classes[name];
    const std::uint64_t identity = captures[index] ? hash_of(*captures[index]) : surveyed[index].hash;
    group.lot = std::min(group.lot, RandomKey{seed}.with("split").with(identity).uniform());
  }
  return groups;
}

void deal_by_lot(std::span<Group> groups, const PerSplit& fractions) {
  for (Group& group : groups) {
    double rest = group.lot;
    for (std::size_t split = 0; split < split_count && rest >= 0; rest -= fractions.at(split++))
      if (fractions.at(split) > 0) group.split = split;
  }
}

// Iterative stratification: the rarest class is dealt first, each group to the split that most lacks that class.
class Stratifier {
 public:
  Stratifier(std::span<Group> groups, const PerSplit& fractions) : groups_(groups), fractions_(fractions) {
    std::ranges::sort(groups, {}, [](const Group& group) {
      return std::tuple{-std::ssize(group.members), group.lot, group.members.front()};
    });
    for (Group& group : groups) {
      add(lacking_images_, std::ssize(group.members));
      for (const auto& [name, count] : group.classes) {
        add(classes_[name].lacking, count);
        classes_[name].images += count;
        classes_[name].groups.push_back(&group);
      }
    }
  }

  void deal() {
    std::vector<Class*> rarest_first;
    rarest_first.reserve(classes_.size());
    for (auto& [name, one] : classes_) rarest_first.push_back(&one);
    std::ranges::stable_sort(rarest_first, {}, &Class::images);
    for (const Class* one : rarest_first) {
      // What rounding has cost a split so far goes with this class, or many small classes would all round one way.
      PerSplit owed = owed_;
      for (double& images : owed) images = std::clamp(images, -0.499, 0.499);
      for (Group* group : one->groups)
        if (!group->split) give(*group, neediest(one->lacking, owed));
    }
    for (Group& group : groups_)
      if (!group.split) give(group, neediest(lacking_images_, {}));
    fill_empty_splits();
  }

 private:
  struct Class {
    std::int64_t images = 0;
    PerSplit lacking{};
    std::vector<Group*> groups;
  };

  void add(PerSplit& quotas, std::int64_t images) const {
    for (std::size_t split = 0; split < split_count; ++split)
      quotas.at(split) += fractions_.at(split) * static_cast<double>(images);
  }

  // Among those that are not yet full.
  [[nodiscard]] std::size_t neediest(const PerSplit& lacking, const PerSplit& owed) const {
    constexpr std::array<std::size_t, split_count> splits{0, 1, 2};
    return std::ranges::max(splits, {}, [&](std::size_t split) {
      return std::tuple{fractions_.at(split) > 0, lacking_images_.at(split) > 1e-9, lacking.at(split) + owed.at(split),
                        lacking_images_.at(split)};
    });
  }

  void give(Group& group, std::size_t split) {
    group.split = split;
    const auto images = static_cast<double>(group.members.size());
    lacking_images_.at(split) -= images;
    add(owed_, std::ssize(group.members));
    owed_.at(split) -= images;
    for (const auto& [name, count] : group.classes) classes_[name].lacking.at(split) -= count;
  }

  // With a few large groups, the smallest split may never be the neediest.
  void fill_empty_splits() {
    const auto groups_in = [&](std::size_t split) { return std::ranges::count(groups_, split, &Group::split); };
    for (std::size_t split = 0; split < split_count; ++split) {
      const std::size_t fullest = std::ranges::max({0, 1, 2}, {}, groups_in);
      if (fractions_.at(split) > 0 && groups_in(split) == 0 && groups_in(fullest) > 1)
        std::ranges::find(groups_.rbegin(), groups_.rend(), fullest, &Group::split)->split = split;
    }
  }

  std::span<Group> groups_;  // The largest first.
  PerSplit fractions_, lacking_images_{}, owed_{};
  std::map<std::string_view, Class> classes_;
};

void warn_of_result(std::span<const Sample> samples, const PerSplit& fractions, std::vector<std::string>& warnings) {
  for (std::size_t split = 0; split < split_count; ++split) {
    if (fractions.at(split) > 0 && std::ranges::count(samples, static_cast<Split>(split), &Sample::split) == 0)
      warnings.push_back(fmt::format("the split leaves {} empty: there are too few images, or too few groups of them",
                                     name_of(static_cast<Split>(split))));
  }
  std::unordered_map<std::string_view, const Sample*> sources;
  for (const Sample& sample : samples)
    if (const std::string_view source = roboflow_source(sample.name); !source.empty())
      if (const Sample* twin = sources.try_emplace(source, &sample).first->second; twin->split != sample.split) {
        warnings.push_back(fmt::format(R"({} and {} are in two splits, but seem to be Roboflow's copies of one image)"
                                       "\n"
                                       R"(  "group": "([^/]*)[.]rf[.]" in the split keeps such copies together)",
                                       twin->name, sample.name));
        return;
      }
}

}  // namespace

std::vector<std::string> split_samples(std::span<Sample> samples, std::span<const SurveyedSample> surveyed,
                                       const SplitRules& rules, std::uint64_t seed) {
  const double sum = rules.train + rules.val + rules.test;
  if (!(sum > 0)) throw UsageError{"the fractions of a split must sum to 1"};
  const PerSplit fractions{rules.train / sum, rules.val / sum, rules.test / sum};
  std::vector<std::string> warnings;
  std::vector<Group> groups = find_groups(surveyed, captures_of(samples, rules.group, warnings), seed);
  if (rules.stratify)
    Stratifier{groups, fractions}.deal();
  else
    deal_by_lot(groups, fractions);
  for (const Group& group : groups)
    for (const std::size_t member : group.members) samples[member].split = static_cast<Split>(group.split.value());
  warn_of_result(samples, fractions, warnings);
  return warnings;
}

std::string_view roboflow_source(std::string_view name) {
  const std::string_view file = last_part(name);
  const std::size_t mark = file.rfind(".rf.");
  return file.substr(0, mark == std::string_view::npos ? 0 : mark);
}

}  // namespace augmill
